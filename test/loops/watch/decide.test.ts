import fc from "fast-check";
import { expect, test } from "vitest";
import { decide, nextWake, retryTime, type TickFacts } from "../../../src/loops/watch/decide.ts";
import { parseResetTime } from "../../../src/loops/watch/reset-time.ts";
import type { Baseline } from "../../../src/loops/watch/state/baseline.ts";

const NOW = 1_000_000;
const TIMING = { active: 240, idle: 1500, debounce: 90, warmup: 3 };
const BASELINE: Baseline = {
  lines: 0,
  risk: 0,
  head: "",
  deferred: false,
  boot: 3,
  mirrored: false,
  seen: "",
  edited: 0,
  due: 0,
  reviewed: 0,
  failures: 0,
  failed: "",
  retry: 0,
};
const SITUATION: TickFacts = { now: NOW, isResident: false, hasNewCommits: false, isWholePlanDue: false, chatAt: 0 };

test.each<[string, Partial<Baseline>, Partial<TickFacts>, string]>([
  ["nothing new", {}, {}, "quiet"],
  ["quiet edits", { edited: NOW - 90 }, { newContent: "edit" }, "edit"],
  ["fresh edits", { edited: NOW - 89 }, { newContent: "edit" }, "edit waits 1 for edits"],
  ["edits that go on", { edited: NOW, due: NOW - 440 }, { newContent: "edit" }, "edit waits 10 for edits"],
  ["edits past the longest wait", { edited: NOW, due: NOW - 450 }, { newContent: "edit" }, "edit"],
  ["fresh risk", { edited: NOW - 4 }, { newContent: "risk" }, "risk waits 6 for edits"],
  ["risk in a chat", {}, { newContent: "risk", chatAt: NOW - 30 }, "risk waits 60 for chat"],
  ["a commit amid edits", { edited: NOW }, { hasNewCommits: true, newContent: "edit" }, "commit"],
  ["a commit in a chat", {}, { hasNewCommits: true, chatAt: NOW }, "commit waits 90 for chat"],
  ["a tick just after a review", { reviewed: NOW - 1 }, { newContent: "edit" }, "edit"],
  [
    "a watcher just after one",
    { reviewed: NOW - 1 },
    { newContent: "edit", isResident: true },
    "edit waits 239 for spacing",
  ],
  ["risk just after one", { reviewed: NOW - 1 }, { newContent: "risk", isResident: true }, "risk waits 59 for spacing"],
  ["a commit just after one", { reviewed: NOW - 1 }, { hasNewCommits: true, isResident: true }, "commit"],
  ["a tick after a failure", { retry: NOW + 500 }, { hasNewCommits: true }, "commit"],
  [
    "a watcher after one",
    { retry: NOW + 500 },
    { hasNewCommits: true, isResident: true },
    "commit waits 500 for backoff",
  ],
  ["the whole plan", {}, { isWholePlanDue: true }, "plan"],
  [
    "the whole plan amid edits",
    { edited: NOW },
    { isWholePlanDue: true, newContent: "edit" },
    "edit waits 90 for edits",
  ],
  [
    "a clock that was set back",
    { reviewed: NOW + 9000 },
    { newContent: "edit", chatAt: NOW + 9000, isResident: true },
    "edit",
  ],
])("%s", (_, baseline, facts, expected) => {
  const decision = decide({ ...BASELINE, ...baseline }, { ...SITUATION, ...facts }, TIMING);
  const wait = decision.action === "deferred" ? ` waits ${decision.until - NOW} for ${decision.waitsFor}` : "";
  expect(decision.action === "quiet" ? "quiet" : decision.trigger + wait).toBe(expected);
});

test("whatever is due is reviewed at the time that its deferral names, and no sooner", () => {
  const past = fc.integer({ min: NOW - 400, max: NOW });
  const states = fc.record({ edited: past, reviewed: past, retry: fc.integer({ min: NOW - 10, max: NOW + 400 }) });
  const situations = fc.record({
    chatAt: past,
    isResident: fc.boolean(),
    hasNewCommits: fc.boolean(),
    newContent: fc.constantFrom("edit" as const, "risk" as const),
  });
  fc.assert(
    fc.property(states, situations, (state, facts) => {
      const at = (now: number) => decide({ ...BASELINE, ...state }, { ...SITUATION, ...facts, now }, TIMING);
      const first = at(NOW);
      if (first.action === "deferred")
        expect([at(first.until - 1).action, at(first.until).action]).toEqual(["deferred", "review"]);
      else expect(first.action).toBe("review");
    }),
  );
});

test.each([
  ["deferred", false, 3, "debounce 90"],
  ["reviewed", false, 3, "active 240"],
  ["quiet", true, 3, "active 240"],
  ["quiet", false, 2, "active 240"],
  ["quiet", false, 3, "idle 1500"],
] as const)("after %s (dirty: %s, tick %i) the next wake is %s", (action, isDirty, boot, expected) => {
  const wake = nextWake({ action, isDirty, next: { action: "quiet" } }, { ...BASELINE, boot }, SITUATION, TIMING);
  expect(`${wake.interval} ${wake.seconds}`).toBe(expected);
});

test("a resident watcher wakes when the waiting review may start", () => {
  const next = { action: "deferred", trigger: "edit", waitsFor: "edits", until: NOW + 12.5 } as const;
  const wake = nextWake({ action: "reviewed", isDirty: true, next }, BASELINE, { now: NOW, isResident: true }, TIMING);
  expect(wake).toEqual({ interval: "debounce", seconds: 13 });
});

test.each([
  [1, undefined, 480],
  [5000, undefined, 3600],
  [1, NOW + 7200, 7200],
  [1, NOW + 5, 60],
  [1, NOW - 5, 480],
])("failure %i with a reset at %s is tried again after %i s", (failures, resetsAt, seconds) => {
  expect(retryTime(failures, resetsAt, NOW, TIMING) - NOW).toBe(seconds);
});

test.each([
  ["2026-03-10T15:00:00.000Z", new Date("2026-03-10T15:00:00Z")],
  ["in 2 hours 5 minutes", new Date(2026, 2, 10, 14, 5)],
  ["in 1h30m", new Date(2026, 2, 10, 13, 30)],
  ["3pm (UTC)", new Date(2026, 2, 10, 15)],
  ["9:39 AM", new Date(2026, 2, 11, 9, 39)],
  ["12:30am", new Date(2026, 2, 11, 0, 30)],
  ["18:05", new Date(2026, 2, 10, 18, 5)],
  ["Mar 12th, 2026 9:39 AM", new Date(2026, 2, 12, 9, 39)],
  ["Mar 12, 5pm", new Date(2026, 2, 12, 17)],
  ["soon", undefined],
])("a quota that resets %s", (text, expected) => {
  expect(parseResetTime(text, new Date(2026, 2, 10, 12).getTime() / 1000)).toBe(expected && expected.getTime() / 1000);
});
