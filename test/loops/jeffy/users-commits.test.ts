import { expect, test } from "vitest";
import type { Project } from "../../helpers/project.ts";
import { shellReviewer } from "../../helpers/reviewers.ts";
import {
  audit,
  finding,
  fix,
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
async function converge(project: Project, moves: Move[]): Promise<string> {
  const packet = project.outside("packet.md");
  project.write({ [packet]: "" });
  script(project, moves, [shellReviewer("a", `cp "$PROMPT" ${packet}; review`, { sandbox: "off" })]);
  expect((await runLoop(project)).ending).toEqual({ reason: "converged", isUnevaluated: false });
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
