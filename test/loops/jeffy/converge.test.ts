import fs from "node:fs";
import { expect, test } from "vitest";
import type { ReviewerEntry } from "../../../src/formats/schemas/config-files.ts";
import { SMALL_PACKETS, threeParts } from "../../helpers/large-change.ts";
import type { Project } from "../../helpers/project.ts";
import { reviewer, shellReviewer } from "../../helpers/reviewers.ts";
import {
  ADD_BROKEN,
  audit,
  checkpoints,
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

/** The shortest way to the evaluator: a change that is salvaged, a clean audit and a sweep. */
function makeUnevaluated(reviewers: ReviewerEntry[]): Project {
  const project = makeCalculator();
  project.write(NEGATE_FIXED);
  script(project, [audit(), sweep("calc")], reviewers);
  return project;
}

test("a run audits, fixes, sweeps, passes the evaluator and converges, and the next one ratchets", async () => {
  const project = makeCalculator();
  const inventory = [
    { name: "calc", paths: ["calc.sh"] },
    { name: "greeting", paths: ["greet.sh"] },
  ];
  const packet = project.outside("packet.md");
  script(
    project,
    [
      audit([finding("Medium", "the greeting is misspelt"), LOST_SIGN], {
        inventory,
        proposals: ["Add multiply?"],
        lessons: ["It is POSIX sh."],
      }),
      fix(NEGATE_FIXED),
      sweep("calc", "greeting"),
      fix({ "greet.sh": "echo Hello\n" }),
      sweep("greeting"),
      audit(),
    ],
    [{ ...shellReviewer("a", `cp "$PROMPT" ${packet}; review`), sandbox: "off" }],
  );
  const first = await jeffy(project, "arithmetic", "edge\ncases");
  expect(first).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^Converged: /) });
  expect(checkpoints(project)).toEqual([
    "jeffy: iter 1/10 AUDIT audit",
    "jeffy: iter 2/10 H1 done",
    "jeffy: iter 3/10 SWEEP done",
    "jeffy: iter 4/10 M1 done",
    "jeffy: iter 5/10 SWEEP done",
    "jeffy: iter 6/10 AUDIT audit",
    "jeffy: iter 7/10 EVALUATOR done",
    "jeffy: iter 7/10 WRAPUP converged",
  ]);
  expect(first.stderr).toMatch(
    /^jeffy \S+: Improvement, budget 10, focus: arithmetic edge cases\nRoot .*, head \w{7}\nRun 1 of/,
  );
  expect(first.stderr).toMatch(/Iteration 2\/10, \d+s elapsed/);
  for (const fact of [
    "Iterations: 7 of 10",
    "Closed: 2",
    "Open: 0",
    "Blocked: 0",
    "Rows swept: 2 of 2",
    "Changes: 2 files, +2 -2",
    "  1. Add multiply?",
    "Verify: sh test.sh passed",
    "Cost: ",
  ])
    expect(first.stdout).toContain(fact);
  expect(project.read("PLAN.md")).toMatch(
    /- Whole numbers only\.\n.*- \[x\] calc: swept at \w{10} - 4 known answers \(files: calc\.sh\)\n.*Command: `sh test\.sh`\nVerify duration: \d+s measured \d{4}-.*- It is POSIX sh\./s,
  );
  expect(project.read("BACKLOG.md")).toContain(`Converged: ${project.git("rev-parse", "HEAD~")} - `);
  expect(project.read("JOURNAL.md")).toMatch(
    /\| H1 \| done\n\nTask: negate keeps the sign.*\nChanged: calc\.sh\nCheckpoint: .*\nVerification: sh test\.sh passed.*\nLearnings: none\nNext: M1\n/,
  );
  expect(fs.readdirSync(project.path(".jeffy/evaluator"))).toHaveLength(1);
  expect(project.git("status", "--porcelain", "--ignored")).toBe("");
  expect(prompts(project)[0]).toContain("arithmetic edge cases");
  expect(project.read(packet)).toMatch(
    /AC-1\*\* This is fixed: H1 .*AC-2\*\* This is fixed: M1 .*sh test\.sh passed.*\+echo Hello/s,
  );
  expect(project.read(packet)).not.toContain("JOURNAL.md");
  expect(await jeffy(project, "check")).toMatchObject({ exitCode: 0 });
  expect((await jeffy(project, "status")).stdout).toContain("The last one ended as converged.\nIterations: 7 of 10");

  script(project, [audit()]);
  const second = await project.spar("jeffy");
  expect(second).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^Converged at once/) });
  expect(second.stderr).toContain("Run 2 of this project; the last had a budget of 10");
  expect(prompts(project)).toEqual([]);
  expect(checkpoints(project).at(-1)).toBe("jeffy: iter 1/10 RATCHET converged");

  project.commit({ "greet.sh": "echo Hi\n" });
  const before = project.fingerprint();
  expect(await jeffy(project, "check")).toMatchObject({
    exitCode: 4,
    stdout: expect.stringMatching(/after their sweep: greeting.*no full audit/s),
  });
  expect(project.fingerprint()).toEqual(before);
  script(project, [sweep("greeting"), audit()]);
  expect((await runLoop(project)).reason).toBe("converged");
  expect(journalled(project).slice(-3)).toEqual(["SWEEP done", "AUDIT audit", "WRAPUP converged"]);
});

test("a hunt fixes only Highs, keeps the rest, and closes at the first audit that finds none", async () => {
  const project = makeCalculator();
  script(project, [
    audit([LOST_SIGN, finding("Medium", "a typo")]),
    fix(NEGATE_FIXED),
    audit([finding("Low", "a nit")]),
  ]);
  expect(await jeffy(project, "--highs")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^Hunted.*3 of 5/s),
  });
  expect(journalled(project)).toEqual(["AUDIT audit", "H1 done", "AUDIT audit", "WRAPUP hunted"]);
  expect(project.read("BACKLOG.md")).toMatch(
    /## Now\n\s*## Next.*a typo.*a nit.*\nHunted: \w{40} - [\d-]{10} - 1 Highs closed\n$/s,
  );
});

test("a fix that breaks the tests is reverted, new files included, and the close asks the user about its task", async () => {
  const project = makeCalculator({ ".gitignore": "local.txt\n", "local.txt": "mine" });
  const broken = {
    ...fix({ ...ADD_BROKEN, "helper.sh": "new\n", ".gitignore": "hidden.sh\n", "hidden.sh": "" }),
    shell: "rm greet.sh; git add helper.sh; git commit -qm mine",
  };
  script(project, [audit([LOST_SIGN]), broken, broken, sweep("calc"), audit([LOST_SIGN])]);
  const { exitCode, stdout } = await jeffy(project);
  expect({ exitCode, stdout }).toMatchObject({
    exitCode: 5,
    stdout: expect.stringContaining("H1 in BACKLOG.md could not be settled"),
  });
  expect(project.git("diff", "--name-only", "main@{8}", "--", "*.sh")).toBe("");
  expect(["helper.sh", "hidden.sh", "local.txt"].map((file) => project.exists(file))).toEqual([false, false, true]);
  const [, attempt = ""] =
    /^- \[b\] H1 .*Blocked: it broke .*git show ([\w/-]+).*FAIL: add 1 2/m.exec(project.read("BACKLOG.md")) ?? [];
  expect(project.git("show", `${attempt}:helper.sh`)).toBe("new");
  expect(journalled(project)).toEqual([
    "AUDIT audit",
    "H1 blocked",
    "H1 blocked",
    "SWEEP done",
    "AUDIT audit",
    "WRAPUP blocked",
  ]);
});

test("the evaluator's defects become tasks, and it judges the product again once they are fixed", async () => {
  const project = makeCalculator();
  const sloppy = fix({ ...NEGATE_FIXED, "greet.sh": "echo # BUG: the greeting is gone\n" });
  script(project, [audit([LOST_SIGN]), sloppy, sweep("calc"), audit(), fix({ "greet.sh": "echo Hello\n" })]);
  expect((await runLoop(project)).reason).toBe("converged");
  expect(journalled(project).slice(4)).toEqual(["EVALUATOR blocked", "M1 done", "EVALUATOR done", "WRAPUP converged"]);
  expect(prompts(project)[4]).toContain("M1 (Medium, runtime, evaluator): greet.sh:1: the greeting is gone");
});

test.each([
  ["crashes", reviewer("b", { print: "", exitCode: 1 }), "evaluator", 2],
  ["is not installed", reviewer("b", {}, { argv: ["no-such-reviewer"] }), "reviewer", 0],
])("there is no pass while a required reviewer %s", async (_, absent, reason, tries) => {
  const project = makeUnevaluated([reviewer("a"), absent]);
  expect((await runLoop(project, { budget: 6 })).reason).toBe(reason);
  expect(journalled(project).slice(3)).toEqual([...Array(tries).fill("EVALUATOR blocked"), "WRAPUP blocked"]);
  expect(project.read("BACKLOG.md")).not.toContain("\nConverged:");
});

test("a convergence without an evaluator exits 3, and is evaluated once there is one", async () => {
  const project = makeUnevaluated([]);
  expect(await jeffy(project, "--yes")).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining("There was no evaluator"),
  });
  expect((await runLoop(project)).ending).toEqual({ reason: "ratchet", isUnevaluated: true });
  script(project, [audit()]);
  expect((await runLoop(project)).ending).toEqual({ reason: "converged", isUnevaluated: false });
  expect(journalled(project).slice(-3)).toEqual(["AUDIT audit", "EVALUATOR done", "WRAPUP converged"]);
});

test.each([
  ["passed", [reviewer("a")], false],
  ["never saw", [], true],
])(
  "when history is squashed, changes that the evaluator %s are still known as such",
  async (_, reviewers, isUnevaluated) => {
    const project = makeUnevaluated(reviewers);
    await runLoop(project);
    project.git("reset", "--soft", project.git("commit-tree", "-m", "Squashed", "HEAD^{tree}"));
    project.git("reflog", "expire", "--expire=now", "--all");
    project.git("prune");
    script(project, [sweep("calc"), audit()]);
    expect((await runLoop(project)).ending).toEqual({ reason: "converged", isUnevaluated });
  },
);

test("outside git it says what is missing, and goes on", async () => {
  const project = makeCalculator();
  fs.rmSync(project.path(".git"), { recursive: true });
  script(project, [
    audit([finding("Medium", "negate keeps the sign")]),
    sweep("calc"),
    fix(NEGATE_FIXED),
    sweep("calc"),
    audit(),
  ]);
  const { exitCode, stderr } = await jeffy(project);
  expect(exitCode).toBe(3);
  expect(stderr.match(/no checkpoints, no reverts and no evaluator/g)).toHaveLength(1);
  expect(journalled(project)).toEqual([
    "AUDIT audit",
    "SWEEP done",
    "M1 done",
    "SWEEP done",
    "AUDIT audit",
    "WRAPUP converged",
  ]);
});

test("a project below the repository's root keeps its state files there, and salvages a dirty tree first", async () => {
  const project = makeCalculator({ "lib/calc.sh": "add() { echo 3; }\n", "lib/test.sh": "[ -s calc.sh ]\n" });
  project.write({ "notes.txt": "unsaved\n" });
  script(project, [audit([LOST_SIGN]), fix({ "calc.sh": "" }), fix(NEGATE_FIXED), sweep("calc"), audit()]);
  expect((await runLoop(project, {}, project.path("lib"))).reason).toBe("converged");
  expect(journalled(project, "lib/JOURNAL.md").slice(0, 3)).toEqual(["SALVAGE salvage", "AUDIT audit", "H1 blocked"]);
  expect(project.git("show", "HEAD:notes.txt")).toBe("unsaved");
  expect(project.git("log", "--format=%s", "--", "lib/.claude")).toBe("");
});

test("tests that fail from the start become a task, which only passing them closes", async () => {
  const project = makeCalculator({ ".gitignore": "installed\n", "test.sh": "ls installed\n" });
  script(project, [audit(), fix({}), fix({ installed: "" }), sweep("calc"), audit()]);
  expect((await runLoop(project)).reason).toBe("converged");
  expect(journalled(project).slice(0, 3)).toEqual(["AUDIT audit", "H1 blocked", "H1 done"]);
  expect(prompts(project)[1]).toContain("No such file");
});

test("files that the tests write do not keep a run from closing", async () => {
  const project = makeCalculator({ "test.sh": "echo $$ > coverage.txt\n" });
  script(project, [audit(), sweep("calc"), audit()]);
  expect((await runLoop(project)).reason).toBe("converged");
});

test("the evaluator gets the project's rules and lessons, and goes by its block_on", async () => {
  const project = makeCalculator({
    "AGENTS.md": "Stay POSIX.\n",
    "REVIEW.md": "Too much.\n".repeat(21_000),
    ".jaekit/lessons.md": "## calc.sh\nOverflow is accepted.\n",
    ".jaekit/spar.toml": 'block_on = "major"\n',
  });
  const packet = project.outside("packet.md");
  const answer = JSON.stringify({ findings: [{ severity: "minor", location: "head/calc.sh:1" }] });
  const evaluator = shellReviewer("a", `cp "$PROMPT" ${packet}; review '${answer}'`, { sandbox: "off" });
  project.write(NEGATE_FIXED);
  script(project, [audit(), sweep("calc")], [evaluator]);
  await runLoop(project);
  expect(project.read(packet)).toMatch(/Stay POSIX.*Overflow is accepted/s);
  expect(journalled(project)).toContain("EVALUATOR done");
  const [summary] = fs.readdirSync(project.path(".jeffy/evaluator"));
  expect(project.read(`.jeffy/evaluator/${summary}`)).toMatch(
    /advisory minor defect.*did not get\s+- REVIEW.md \(found rules/s,
  );
});

test("a change in parts is evaluated, and a bug that every part reports is one task", async () => {
  const project = makeCalculator();
  project.write(threeParts());
  const findings = [{ location: "head/calc.sh:2", claim: "negate keeps the sign of its argument" }];
  const inventory = [{ name: "calc", paths: ["calc.sh", ...Object.keys(threeParts())] }];
  script(project, [audit([], { inventory }), sweep("calc")], [reviewer("a", { findings }, SMALL_PACKETS)]);
  await runLoop(project, { budget: 3 });
  expect(project.read("BACKLOG.md").match(/^- \[ \].*negate keeps the sign/gm)).toHaveLength(1);

  script(project, [fix(NEGATE_FIXED), sweep("calc"), audit()], [reviewer("a", {}, SMALL_PACKETS)]);
  expect((await runLoop(project)).text).toMatch(/^Converged: /);
  expect(project.git("grep", "--no-index", "-h", "a completed in")).toMatch(/^(- a completed in 3 parts.*\n?){2}$/);
});
