import fc from "fast-check";
import { expect, test } from "vitest";
import { redactorFor } from "../../src/ledger/sharing/machine-paths.ts";
import { mergeRecords } from "../../src/ledger/sharing/merge.ts";
import { NO_RECORDS } from "../../src/ledger/sharing/records.ts";

test("whoever writes, pulls and pushes in whatever order, all end with every line once, in the ref's order", async () => {
  const step = fc.record({
    machine: fc.nat(2),
    action: fc.constantFrom("write", "pull", "push"),
    second: fc.nat(9),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 25 }), async (steps) => {
      const machines = [0, 1, 2].map((index) => ({ home: `/home/user${index}`, records: NO_RECORDS }));
      const finish = ["push", "pull"].flatMap((action) => [0, 1, 2].map((machine) => ({ machine, action, second: 0 })));
      let ref = NO_RECORDS;
      const written: number[] = [];
      for (const { machine: index, action, second } of [...steps, ...finish]) {
        const machine = machines[index] ?? expect.unreachable();
        if (action === "write") {
          const by = written.push(written.length + 1);
          const text = { user_quote: "/home/user0/a, /home/user1/b", recorded_at: `2026-01-01T00:00:0${second}Z` };
          const extensions = [...machine.records.extensions, { stage: "plan" as const, by, ...text }];
          machine.records = { ...machine.records, extensions };
          continue;
        }
        const { local, shared } = mergeRecords(machine.records, ref, await redactorFor([], machine));
        expect(shared.extensions.slice(0, ref.extensions.length)).toEqual(ref.extensions);
        machine.records = local;
        if (action === "push") ref = shared;
      }
      const order = ref.extensions.map(({ by }) => by);
      expect(order.toSorted((a, b) => a - b)).toEqual(written);
      for (const { records } of machines) expect(records.extensions.map(({ by }) => by)).toEqual(order);
    }),
    { seed: 6, numRuns: 100 },
  );
});

test.each([
  ["claim", "/app/src/a.js:3 and /root/.ssh/id", "./src/a.js:3 and ~/.ssh/id"],
  ["claim", "src/app/a.js, /application, [id]/app/x and /etc/passwd", undefined],
  ["claim", "**/var/tmp/spar-tmp-12-ab-Xy/a/head/x.js**", "**…/a/head/x.js**"],
  [
    "reason",
    "spawn /opt/my-tools/bin/x ENOENT; see https://example.com/a/b or /login",
    "spawn …/x ENOENT; see https://example.com/a/b or /login",
  ],
  ["output", "at f (file:///srv/build/t.js:1:2)", "at f (…/t.js:1:2)"],
  ["failed_before", "/opt/venv/bin/pytest tests/a.py exited 1", "…/pytest tests/a.py exited 1"],
  ["check_paths", "**/app/**", undefined],
])("machine paths in a %s: %s", async (key, text, expected = text) => {
  const redact = await redactorFor([], { root: "/app", home: "/root" });
  expect(redact({ [key]: [text] })).toEqual({ [key]: [expected] });
  expect(redact({ [key]: expected })).toEqual({ [key]: expected });
});

test("a reviewer with the name of a glob key has its paths taken out too", async () => {
  const redact = await redactorFor([], { home: "/root" });
  expect(redact({ exclude: { reason: "/root/x" } })).toEqual({ exclude: { reason: "~/x" } });
});
