import { expect, test } from "vitest";
import type { LaunchRequest } from "../../../src/loops/jeffy/launch/launch.ts";
import type { Project } from "../../helpers/project.ts";
import { shellReviewer } from "../../helpers/reviewers.ts";
import {
  audit,
  finding,
  fix,
  jeffy,
  LOST_SIGN,
  type Move,
  makeCalculator,
  NEGATE_FIXED,
  runLoop,
  script,
  sweep,
} from "./helpers.ts";

const OWN_WORK = { "mine.txt": "a line of the user's\n".repeat(80_000), "greet.sh": "echo Mine\n" };
const FIX_SIGN = [audit([LOST_SIGN]), fix(NEGATE_FIXED)];
const CLOSE = [sweep("calc"), audit()];

/** Runs to a convergence, and returns what the evaluator was shown. */
async function converge(project: Project, moves: Move[], request: Partial<LaunchRequest> = {}): Promise<string> {
  const packet = project.outside("packet.md");
  project.write({ [packet]: "" });
  script(project, moves, [shellReviewer("a", `cp "$PROMPT" ${packet}; review`, { sandbox: "off" })]);
  expect((await runLoop(project, request)).ending).toEqual({ reason: "converged", isUnevaluated: false });
  return project.read(packet);
}

/** A project with a fix that no evaluator has seen. */
async function stopShort(): Promise<Project> {
  const project = makeCalculator();
  script(project, FIX_SIGN);
  await runLoop(project, { budget: 2 });
  return project;
}

test.each(["commits", "rebases onto"])(
  "after a convergence the user %s 1.6 MB, and it is not reviewed",
  async (how) => {
    const project = makeCalculator();
    const start = project.git("rev-parse", "HEAD");
    await converge(project, [...FIX_SIGN, ...CLOSE]);
    if (how !== "commits") project.git("switch", "--quiet", "--create", "upstream", start);
    project.commit(OWN_WORK);
    if (how !== "commits") project.git("rebase", "--quiet", "upstream", "main");
    const packet = await converge(project, [
      audit([finding("High", "rude")]),
      fix({ "greet.sh": "echo Hi\n" }),
      audit(),
    ]);
    expect(packet).toContain("-echo Mine\n+echo Hi");
    expect(packet).not.toMatch(/mine\.txt|negate/);
  },
);

test("work that an earlier run left unevaluated is reviewed, even in a file that the user has since edited", async () => {
  const project = await stopShort();
  project.commit({ ...OWN_WORK, "calc.sh": `${NEGATE_FIXED["calc.sh"]}# mine\n` });
  const packet = await converge(project, CLOSE);
  expect(packet).toContain("+negate() { echo $((-$1)); }");
  expect(packet).not.toMatch(/mine\.txt|echo Mine/);
});

test("unevaluated work does not become the user's by being squashed", async () => {
  const project = await stopShort();
  project.git("reset", "--soft", "HEAD~3");
  project.commit({ "greet.sh": "echo Mine\n" });
  expect(await converge(project, CLOSE)).toContain("+negate() { echo $((-$1)); }");
});

test.each([
  ["goes on", false],
  ["pauses again, and a new run follows", true],
])("what the user commits during a pause is not reviewed when the run %s", async (_, isDropped) => {
  const project = makeCalculator();
  script(project, FIX_SIGN);
  await runLoop(project, { limits: { max_calls: 2 } });
  project.commit(OWN_WORK);
  if (isDropped) {
    await runLoop(project);
    await jeffy(project, "cancel");
    // Its metrics are all that the last run has to go by.
    script(project, CLOSE);
    await runLoop(project, { budget: 1 });
  }
  const packet = await converge(project, isDropped ? [audit()] : CLOSE, { limits: { max_calls: 9 } });
  expect(packet).toContain("+negate() { echo $((-$1)); }");
  expect(packet).not.toMatch(/mine\.txt|echo Mine/);
});
