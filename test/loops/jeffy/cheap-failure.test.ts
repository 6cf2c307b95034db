import { expect, test } from "vitest";
import {
  ADD_BROKEN,
  audit,
  fix,
  jeffy,
  journalled,
  LOST_SIGN,
  makeCalculator,
  NEGATE_FIXED,
  prompts,
  runLoop,
  script,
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
  expect(second).toMatch(/H1 gets one more try.*\n0{500}\nthe last line/s);
  expect(journalled(project).slice(1, 3)).toEqual(["H1 blocked", "H1 done"]);
});
