import { expect, test } from "vitest";
import { checkClose } from "../../../src/loops/jeffy/inspect.ts";
import { readPlan } from "../../../src/loops/jeffy/state/plan.ts";
import { reviewer } from "../../helpers/reviewers.ts";
import {
  audit,
  fix,
  jeffy,
  LOST_SIGN,
  makeCalculator,
  NEGATE_FIXED,
  prompts,
  runLoop,
  script,
  sweep,
} from "./helpers.ts";

const HEADLINE = /^Stopped: what is left needs you\. It has not /;

test("a blocked High is no convergence, costs nothing to hear of again, and is the user's to drop", async () => {
  const project = makeCalculator();
  script(project, [audit([LOST_SIGN]), fix({}, "blocked"), sweep("calc"), audit()]);
  expect(await jeffy(project)).toMatchObject({ exitCode: 5, stdout: expect.stringMatching(HEADLINE) });
  expect(project.read("BACKLOG.md")).not.toContain("\nConverged:");
  expect(await jeffy(project, "check")).toMatchObject({
    exitCode: 4,
    stdout: expect.stringContaining("H1 in BACKLOG"),
  });
  expect((await jeffy(project, "status")).stdout).toContain("The last one ended as blocked.");

  script(project, [audit()]);
  expect((await runLoop(project)).reason).toBe("unsettled");
  project.write({ "BACKLOG.md": project.read("BACKLOG.md").replace(/^- \[b\] H1.*\n/m, "") });
  expect(await jeffy(project)).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^Converged at once/) });
  expect(prompts(project)).toEqual([]);
});

test("a hunt that leaves a blocked High has not hunted", async () => {
  const project = makeCalculator();
  script(project, [audit([LOST_SIGN]), fix({}, "blocked"), audit()]);
  expect((await runLoop(project, { mode: "High-hunt" })).text).toMatch(HEADLINE);
  expect(project.read("BACKLOG.md")).not.toContain("\nHunted:");
});

test("a run that could reach no row has not converged", async () => {
  const project = makeCalculator();
  const rows = [{ name: "calc", result: "unreachable" as const, evidence: "needs Windows" }];
  script(project, [audit(), { answer: { summary: "", findings: [], rows } }]);
  expect((await runLoop(project)).text).toMatch(/^Stopped: .*nothing was swept/);
  expect(await checkClose(project.host)).toEqual([expect.stringContaining("nothing was swept")]);
});

test("source files that the inventory leaves out get rows, which have to be swept", async () => {
  const numbered = (folder: string, count: number) => Array.from({ length: count }, (_, at) => `${folder}/m${at}.py`);
  const files = [...numbered("src/core", 3), ...numbered("src/net", 9), "src/a.py", "src/b.py"];
  const others = [...numbered("tests", 5), "src/a_test.py", "vite.config.ts", "README.md"];
  const project = makeCalculator(Object.fromEntries([...files, ...others].map((file) => [file, ""])));
  const inventory = [{ name: "calc", paths: ["calc.sh", "src/core"] }];
  script(project, [audit([], { inventory }), sweep("calc")]);
  expect((await runLoop(project, { budget: 2 })).reason).toBe("budget");
  const added = readPlan(project.read("PLAN.md")).rows.slice(1);
  expect(added.map(({ scope }) => scope)).toEqual(["app.js, greet.sh", "src/a.py, src/b.py, src/net"]);

  script(project, [sweep(...added.map(({ name }) => name)), audit()]);
  expect((await runLoop(project)).reason).toBe("converged");
  // As a plan that 0.1.0 converged on.
  project.commit({ "PLAN.md": project.read("PLAN.md").replace(/^.* more files?: .*\n/gm, "") });
  expect(await checkClose(project.host)).toEqual([expect.stringContaining("rows are not swept: app.js and")]);
});

test("a few source files in no row are named in the report", async () => {
  const project = makeCalculator();
  script(project, [audit(), sweep("calc")]);
  expect((await runLoop(project)).text).toMatch(/^Converged.*\nIn no row, and so not swept: app\.js, greet\.sh\n/s);
});

test("a hunt keeps and shows a High that has no consequence", async () => {
  const project = makeCalculator();
  script(project, [audit([{ ...LOST_SIGN, class: "build-ci", title: "the wheel is empty" }])]);
  const { text } = await runLoop(project, { mode: "High-hunt" });
  expect(text).toContain("Open: 1\n  L1 (Low) the wheel is empty (reported as High)\n");
});

test.each([
  ["has no link", {}, { link_kind: "none", link: "" }],
  ["is below block_on", { ".jaekit/spar.toml": 'block_on = "critical"\n' }, { severity: "major" }],
] as const)("an evaluator's defect that %s does not block, and is reported as open", async (_, files, fields) => {
  const project = makeCalculator(files);
  const findings = [{ location: "head/calc.sh:2", claim: "negate 0 prints -0", ...fields }];
  const result = { criteria_verdicts: [{ criterion: "AC-1", verdict: "pass", reason: "the sign flips" }] };
  script(
    project,
    [audit([LOST_SIGN]), fix(NEGATE_FIXED), sweep("calc"), audit()],
    [reviewer("a", { findings, result })],
  );
  expect((await runLoop(project)).text).toMatch(
    /^Converged.*Open: 1\n {2}L1 \(Low\) calc\.sh:2: negate 0 prints -0\n/s,
  );
});
