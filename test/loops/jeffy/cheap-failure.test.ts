import { expect, test } from "vitest";
import {
  ADD_BROKEN,
  audit,
  finding,
  fix,
  jeffy,
  journalled,
  LOST_SIGN,
  makeCalculator,
  NEGATE_FIXED,
  prompts,
  runLoop,
  script,
  sweep,
} from "./helpers.ts";

test("a verify command that cannot be run is found before any agent is called", async () => {
  const project = makeCalculator({ "PLAN.md": "Command: pytset\n" });
  script(project, [audit()]);
  expect(await jeffy(project, "--yes")).toMatchObject({
    exitCode: 5,
    stdout: expect.stringMatching(/^Stopped: the verify command needs you.*pytset: .*not found.*"Command:" line/),
  });
  expect(prompts(project)).toEqual([]);

  project.commit({ "PLAN.md": "Command: sh test.sh\n" });
  expect((await runLoop(project, { budget: 1 })).reason).toBe("budget");
});

test("tests that are red from the start are named first, and the agent can say that the command is wrong", async () => {
  const project = makeCalculator({ "PLAN.md": "Command: ls tset.sh\n" });
  script(project, [audit(), { answer: { outcome: "wrong_command", summary: "the file is test.sh" } }]);
  const { exitCode, stdout, stderr } = await jeffy(project, "--yes");
  expect(stderr).toMatch(/red before any work: ls tset\.sh failed.*Next: audit/s);
  expect(exitCode).toBe(5);
  expect(stdout).toMatch(/says that it is wrong \(the file is test\.sh\).*Open: 1\n/s);
  expect(prompts(project)).toHaveLength(2);
});

test("the agent is told to run the command, and after a revert gets another try with all that it printed", async () => {
  const noisy = `. ./calc.sh\n[ "$(add 1 2)" = 3 ] || { echo FAIL; printf "%0500d\\n" 0; echo "the last line"; exit 1; }\n`;
  const project = makeCalculator({ "test.sh": noisy });
  script(project, [audit([LOST_SIGN]), fix(ADD_BROKEN), fix(NEGATE_FIXED)]);
  await runLoop(project, { budget: 3 });
  const [, first, second] = prompts(project);
  expect(first).toMatch(/run the verify command.*\n\n```sh\nsh test\.sh\n/);
  expect(second).toMatch(/This task gets one more try.*\n0{500}\nthe last line/s);
  expect(journalled(project).slice(1, 3)).toEqual(["H1 blocked", "H1 done"]);
});

test("a task that the runner does not know stops a resumption before any call, and the run stays paused", async () => {
  const project = makeCalculator();
  script(project, [audit([LOST_SIGN]), fix(NEGATE_FIXED)]);
  await runLoop(project, { limits: { max_calls: 1 } });
  const tests = project.read("test.sh");
  project.commit({ "test.sh": `echo 'npm error Missing script: "tset"'; exit 1\n` });
  expect(await runLoop(project, { limits: { max_calls: 2 } })).toMatchObject({
    reason: "command",
    text: expect.stringMatching(/Missing script.*go on with this run/s),
  });
  expect(prompts(project)).toHaveLength(1);

  project.commit({ "test.sh": tests });
  expect((await runLoop(project)).text).toMatch(/spending limit.*Closed: 1.*2 of 2 calls/s);
});

test("a run that paused before its first iteration keeps its limits when the command stops its resumption", async () => {
  const project = makeCalculator({ "PLAN.md": "Command: sh test.sh\n" });
  script(project, [{ shell: "echo 'You have hit your usage limit.' >&2; exit 1" }]);
  await runLoop(project, { limits: { max_calls: 2 } });
  const tests = project.read("test.sh");
  project.commit({ "test.sh": `echo 'npm error Missing script: "tset"'; exit 1\n` });
  expect((await runLoop(project)).reason).toBe("command");

  project.commit({ "test.sh": tests });
  script(project, [audit([LOST_SIGN]), fix(NEGATE_FIXED)]);
  expect((await runLoop(project)).text).toMatch(/spending limit.*2 of 2 calls/s);
});

test("the failing output waits for its own task, past another task and into the next run", async () => {
  const project = makeCalculator();
  const answer = { outcome: "fixed" as const, summary: "Done.", findings: [finding("High", "rude")] };
  const moves = [audit([finding("Medium", "slow")]), sweep("calc"), { write: ADD_BROKEN, answer }];
  script(project, [...moves, fix({ "greet.sh": "echo Hi\n" })]);
  await runLoop(project, { budget: 4 });
  expect(prompts(project)[3]).not.toContain("one more try");

  script(project, [fix(NEGATE_FIXED)]);
  await runLoop(project, { budget: 1 });
  expect(prompts(project)[0]).toMatch(/M1 .*one more try.*FAIL: add 1 2/s);
});
