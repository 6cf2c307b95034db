import { expect, test } from "vitest";
import { onStop } from "../../../src/loops/jeffy/hook.ts";
import { launch } from "../../../src/loops/jeffy/launch/launch.ts";
import { openProject } from "../../../src/loops/jeffy/project.ts";
import { reviewer } from "../../helpers/reviewers.ts";
import {
  audit,
  fix,
  jeffy,
  journalled,
  LOST_SIGN,
  makeCalculator,
  NEGATE_FIXED,
  prompts,
  REQUEST,
  runLoop,
  script,
  sweep,
} from "./helpers.ts";

const MOVES = [audit([LOST_SIGN]), fix(NEGATE_FIXED), sweep("calc"), audit()];

test("a run stops before the call that would pass its limit, and the next launch goes on with it", async () => {
  const project = makeCalculator();
  const log = project.outside("reviews");
  script(project, MOVES, [reviewer("a", { log }), reviewer("b", { log })]);

  const stopped = await jeffy(project, "20", "--max-calls", "2", "--max-cost", "5");
  expect(stopped).toMatchObject({ exitCode: 4, stdout: expect.stringContaining("It needs --max-calls <more>.") });
  expect(stopped.stderr).toContain("The cost limit counts only reported costs");
  expect((await jeffy(project, "status")).stdout).toContain("Cost: 2 of 2 calls, cost unknown (limit USD 5.00)");
  expect((await jeffy(project)).exitCode).toBe(4);
  expect(prompts(project)).toHaveLength(2);

  // That leaves room for only one of the two evaluators.
  expect((await jeffy(project, "--max-calls", "5")).stdout).toMatch(/takes 2 calls.*Iterations: 4 of 20/s);
  expect(project.exists(log)).toBe(false);

  const done = await jeffy(project, "--max-calls", "6");
  expect(done).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("Cost: 6 of 6 calls") });
  expect(prompts(project)).toHaveLength(4);
});

test("a paused run is dropped by jeffy cancel, and passed over by a launch with another focus", async () => {
  const project = makeCalculator();
  script(project, MOVES);
  const limits = { max_calls: 1 };
  await runLoop(project, { limits });
  expect((await jeffy(project, "cancel")).stdout).toContain("Dropped the paused run.");
  await runLoop(project, { limits });
  await runLoop(project, { limits, focus: "signs" });
  expect(prompts(project)).toHaveLength(3);
});

test("an implementer that cannot start stops the run at once with its words, and costs no iteration", async () => {
  const project = makeCalculator();
  const broken = { shell: "echo 'There is no model nope.' >&2; exit 1" };
  script(project, [audit(), broken, sweep("calc")]);

  const stopped = await runLoop(project);
  expect(stopped).toMatchObject({ reason: "implementer", text: expect.stringContaining("There is no model nope.") });

  expect((await runLoop(project)).reason).toBe("converged");
  expect(journalled(project)).toEqual(["AUDIT audit", "WRAPUP blocked", "SWEEP done", "WRAPUP converged"]);
});

test("an evaluator out of quota stops the run at once, and only that one is asked when it goes on", async () => {
  const project = makeCalculator();
  const [logA, logB, failWhile] = [project.outside("a"), project.outside("b"), project.outside("quota")];
  project.write({ [failWhile]: "" });
  script(project, MOVES, [reviewer("a", { log: logA }), reviewer("b", { log: logB, failWhile })]);

  // More often than a run may evaluate.
  for (let launches = 0; launches < 3; launches++)
    expect(await runLoop(project)).toMatchObject({
      reason: "reviewer",
      text: expect.stringContaining("b unavailable"),
    });
  project.write({ [failWhile]: null });

  expect((await runLoop(project)).ending).toEqual({ reason: "converged", isUnevaluated: false });
  expect(prompts(project)).toHaveLength(4);
  expect([logA, logB].map((log) => project.read(log).trim().split("\n").length)).toEqual([1, 4]);
});

test("what one evaluator found is open while the run waits for another", async () => {
  const project = makeCalculator();
  const failWhile = project.outside("quota");
  project.write({ [failWhile]: "" });
  const findings = [{ location: "head/calc.sh:2", claim: "negate 0 prints -0", link_kind: "none" as const, link: "" }];
  const result = { criteria_verdicts: [{ criterion: "AC-1", verdict: "pass", reason: "the sign flips" }] };
  script(project, MOVES, [reviewer("a", { findings, result }), reviewer("b", { failWhile })]);
  expect((await runLoop(project)).text).toMatch(/evaluator is unavailable.*Open: 1\n {2}L1 .*negate 0 prints -0/s);
  expect(project.git("show", "HEAD:BACKLOG.md")).toContain("negate 0 prints -0");
});

test("status shows a run that paused before its first iteration, but only on its own branch", async () => {
  const project = makeCalculator();
  script(project, [audit(), sweep("calc")]);
  await runLoop(project);
  project.git("branch", "converged");
  project.commit({ "greet.sh": "echo Mine\n" });
  script(project, [{ shell: "echo 'You have hit your usage limit.' >&2; exit 1" }]);
  await runLoop(project, { budget: 7 });
  expect((await jeffy(project, "status")).stdout).toMatch(/did not close.*Iterations: 0 of 7.*go on with this run/s);
  project.git("switch", "--quiet", "converged");
  expect((await jeffy(project, "status")).stdout).toContain("ended as converged");
});

test("a launch says which limits of the last run it does not keep", async () => {
  const project = makeCalculator();
  script(project, MOVES);
  await runLoop(project, { limits: { max_calls: 1, max_cost: 10 } });
  expect((await jeffy(project, "2", "--max-calls", "5")).stderr).not.toContain("no longer applies");
  const { stderr } = await jeffy(project, "1", "--max-calls", "5");
  expect(stderr.match(/--\S+ \d+ no longer applies/g)).toEqual(["--max-cost 10 no longer applies"]);
});

test("each step that a chat is given counts as a call", async () => {
  const project = makeCalculator();
  script(project, []);
  const host = { ...project.host, env: { ...project.host.env, CLAUDE_CODE_SESSION_ID: "chat" } };
  await launch(await openProject(host), { ...REQUEST, isHookDriven: true, limits: { max_calls: 1 } }, host);
  const endTurn = (lastMessage: string) => onStop({ sessionId: "chat", lastMessage, transcriptPath: "" }, host);

  expect(await endTurn("Ready.")).toMatchObject({ decision: "block" });
  expect(await endTurn(JSON.stringify(audit([LOST_SIGN]).answer))).toEqual({
    systemMessage: expect.stringMatching(/spending limit.*Cost: 1 of 1 call, cost unknown/s),
  });
});
