import { expect, test } from "vitest";
import { nextMidnight } from "../../../src/loops/watch/daily-budget.ts";
import { makeDesk, numberedLines } from "./desk.ts";

test("at the daily limit a review stays due until the next day, and the status line says why", async () => {
  const desk = makeDesk({}, "debounce=0 daily-calls=1");
  // Far from midnight, whenever the test runs.
  desk.advance(nextMidnight(desk.now()) + 8 * 3600 - desk.now());
  desk.project.write({ "a.js": numberedLines(1) });
  expect(await desk.tick()).toMatchObject({ action: "reviewed", spent_today: { calls: 1, calls_of_unknown_cost: 1 } });

  desk.project.write({ "a.js": numberedLines(2) });
  const refused = await desk.tick();
  expect(refused).toMatchObject({
    action: "failed",
    notes: [expect.any(String), expect.stringContaining("daily-calls")],
  });
  expect(refused.next_wake_seconds).toBeGreaterThan(14 * 3600);
  expect(desk.packets).toHaveLength(1);
  expect((await desk.jarvis("statusline")).stdout).toMatch(/daily limit reached.*today 1 of 1 call, cost unknown/);

  desk.advance(refused.next_wake_seconds);
  expect(await desk.tick({ isResident: true })).toMatchObject({ action: "reviewed", spent_today: { calls: 1 } });
  expect(desk.shown).toEqual(["+export const line1 = 1;"]);
});

test("once and plan are held to the saved limit too, and a higher one lets them go on", async () => {
  const desk = makeDesk({ "spec.md": "Build a cart.\n" });
  desk.project.write({ "a.js": numberedLines(1) });
  await desk.jarvis("tick", "debounce=0 daily-calls=1");

  for (const args of [["once"], ["plan", "spec.md"]])
    expect(await desk.jarvis(...args)).toMatchObject({ exitCode: 65, stderr: expect.stringContaining("daily limit") });
  expect(desk.packets).toHaveLength(1);

  expect((await desk.jarvis("once", "daily-calls=2")).exitCode).toBe(0);
  expect((await desk.jarvis("status")).stdout).toContain("Spent today: 2 of 1 call, cost unknown");
});

test("other settings leave a daily limit in force, until it is turned off", async () => {
  const desk = makeDesk();
  desk.project.write({ "a.js": numberedLines(1) });
  await desk.jarvis("tick", "debounce=0 daily-calls=1 threshold=high");

  await desk.jarvis("tick", "strength=low");
  const { stdout } = await desk.jarvis("status");
  expect(stdout).toContain("daily-calls=1 strength=low");
  expect(stdout).not.toContain("threshold=high");
  expect((await desk.jarvis("once")).exitCode).toBe(65);

  await desk.jarvis("tick", "daily-calls=off");
  expect((await desk.jarvis("once")).exitCode).toBe(0);
});
