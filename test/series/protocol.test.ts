import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { readCapReport } from "../../src/series/cap-report.ts";
import { extendSeries } from "../../src/series/extend.ts";
import { waiveReviewer } from "../../src/series/waive.ts";
import { sha256 } from "../../src/support/hash.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import { BUGGY, FIXED, makeProject, SERIES } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";

const SPEC = { "SPEC.md": "- AC-1 add adds.\n" };

describe("reruns", () => {
  test("a second run on one head makes no round and starts nobody", async () => {
    const project = makeProject();
    project.configure({ reviewers: [reviewer("a", { log: project.outside("starts") })] });
    await runRoundIn(project);
    expect((await project.ok("run", "--stage", "candidate")).stderr).toContain("nothing was spent");
    expect(fs.readdirSync(project.path(SERIES))).toEqual(["01-candidate"]);
    expect(project.read("../starts").trim().split("\n")).toHaveLength(1);
  });

  test("a bare rerun gets the same packet, whatever was triaged since, and asks only who is missing", async () => {
    const project = makeProject({ base: { ...SPEC, "RULES.md": "Be exact.\n" }, change: BUGGY });
    const failWhile = project.outside("no-quota");
    project.configure({ reviewers: [reviewer("a"), reviewer("b", { failWhile })] });
    await runRoundIn(project);
    project.commit(FIXED);
    project.write({ [failWhile]: "" });
    await project.ok(
      ...["run", "--criteria", "SPEC.md", "--rules", "RULES.md", "--question", "Overflow?", "--check-path", "test/**"],
      ...["--standpoint", "b=negative numbers", "--decision", "no floats", "--decision-quote", "integers only"],
    );
    expect((await gateOf(project)).uncovered_standpoints).toEqual([
      { reviewer: "b", text: "negative numbers", rounds: [{ series: "feature", round: "02-fixes" }] },
    ]);
    for (const id of ["a-F1", "b-F1"]) await triageIn(project, "01-candidate", id);
    project.write({ [failWhile]: null });

    const { round } = await runRoundIn(project);

    expect(project.packet("03-fixes")).toBe(project.packet("02-fixes"));
    expect(round).toMatchObject({
      counted: false,
      rerun_of: ["02-fixes"],
      requested_reviewers: ["b"],
      standpoints_uncovered: [],
    });
    expect(await gateOf(project)).toMatchObject({
      state: "complete",
      uncovered_standpoints: [],
      growth: { added_lines: { check: 0, other: 1 } },
    });
    expect((await project.ok("gate")).stdout).toContain('b checked its standpoint "negative numbers": tried it');
  });

  test("a changed document, or --out with a reviewer that is done, makes a counted round", async () => {
    const project = makeProject({ base: SPEC });
    await runRoundIn(project, { criteria: ["SPEC.md"] });
    project.write({ "SPEC.md": "- AC-1 add adds, even strings.\n" });
    expect((await runRoundIn(project)).round).toMatchObject({ counted: true, rerun_of: [] });
    expect((await runRoundIn(project, { out: `${SERIES}/again` })).round).toMatchObject({ counted: true, sequence: 3 });
    await expect(runRoundIn(project, { out: `${SERIES}/more` })).rejects.toThrow("3 of 3 rounds");
    await extendSeries({ series: SERIES, stage: "code", by: 1, cause: "churn", userQuote: "one more" }, project.host);
    await runRoundIn(project, { out: `${SERIES}/more` });
    expect((await gateOf(project)).state).toBe("complete");
    project.write({ [`${SERIES}/extensions.jsonl`]: null });
    project.dropBackups();
    expect((await gateOf(project)).reasons).toEqual(["4 code rounds are counted, and 3 are allowed"]);
  });
});

test("plan, plan-delta and candidate: each sees what it should, and a plan alone does not pass", async () => {
  const question = { proposed_class: "requirement-question", location: "PLAN.md:1", claim: "Which rounding?" } as const;
  const project = makeProject({ base: SPEC, reviewers: [reviewer("a", { findings: [question] })] });
  project.write({ "../PLAN.md": "Use floats.\n" });
  const plan = await runRoundIn(project, { stage: "plan", subjects: ["../PLAN.md"], criteria: ["SPEC.md"] });
  expect(plan.findings).toMatchObject([{ class: "requirement-question", path: "PLAN.md" }]);
  expect(plan.round.rules).toEqual([]);
  await triageIn(project, "01-plan", "a-F1", { disposition: "answer", user_quote: "half up" });
  expect((await gateOf(project)).reasons).toEqual(["no candidate round has reviewed the code"]);

  project.configure({ reviewers: [reviewer("a")] });
  project.write({ "../PLAN.md": "Use integers, and round half up.\n" });
  await expect(runRoundIn(project, { stage: "plan" })).rejects.toThrow("plan cap is spent");
  expect((await runRoundIn(project, { stage: "plan-delta" })).round).toMatchObject({
    prior: ["01-plan"],
    base: plan.round.head,
  });
  expect(project.packet("02-plan-delta")).toMatch(/Use integers[\s\S]*## Earlier findings[\s\S]*Which rounding/);

  const { round } = await runRoundIn(project);
  expect(round).toMatchObject({
    stage: "candidate",
    criteria: [{ name: "SPEC.md" }],
    decisions: [{ settles: "Which rounding?", user_quote: "half up" }],
  });
  expect(project.packet("03-candidate")).not.toContain("## Earlier findings");
  expect((await gateOf(project)).state).toBe("complete");
});

describe("the gate", () => {
  test("a review of only the last commit passes as a list, but not as a series", async () => {
    const project = makeProject({ change: { "first.js": "" } });
    project.commit({ "second.js": "" });
    await runRoundIn(project, { base: "HEAD~" });
    expect((await gateOf(project)).reasons).toEqual([expect.stringContaining("the merge base with main")]);
    expect((await gateOf(project, { targets: ["01-candidate"] })).state).toBe("complete");
  });

  test("a list blocks on a round left off, a dry run, a missing round and a missing commit", async () => {
    const project = makeProject();
    await runRoundIn(project);
    project.commit({ "more.js": "" });
    await runRoundIn(project);
    await runRoundIn(project, { dryRun: true });
    const reasons = async (...targets: string[]) => (await gateOf(project, { targets })).reasons.join("\n");
    expect(await reasons("01-candidate", "02-fixes")).toBe("");
    expect(await reasons("02-fixes")).toMatch(
      /its base .* is not the head[\s\S]*01-candidate: this round of the series is not in the list/,
    );
    expect(await reasons("01-candidate", "02-fixes", "03-fixes")).toContain("a dry run is no review");
    expect(await reasons("01-candidate", "02-fixes", "09-fixes")).toContain("does not exist");
    expect((await gateOf(project, { expectHead: "f".repeat(40) })).reasons[0]).toContain(
      "not a commit of this repository",
    );
  });

  test("--reviewers never shrinks it, and waivers never replace every review", async () => {
    const project = makeProject({ reviewers: [reviewer("a"), reviewer("b"), reviewer("c", {}, { required: false })] });
    const waive = (name: string) =>
      waiveReviewer({ round: "01-candidate", reviewer: name, userQuote: "skip it" }, project.host);
    await runRoundIn(project, { reviewers: [" c "] });
    await waive("a");
    await waive("b");
    expect(await gateOf(project)).toMatchObject({
      state: "degraded",
      reasons: ["01-candidate: no required reviewer completed this round"],
    });
    await runRoundIn(project, { reviewers: ["a"] });
    const gate = await gateOf(project);
    expect(gate.reasons).toEqual(["02-candidate: required reviewer b did not complete (not run)"]);
    expect(gate.rounds[0]).toMatchObject({
      completed_required: 1,
      waived_reviewers: [{ name: "b", status: "not_run", user_quote: "skip it" }],
    });
  });

  test("is written with no rounds too, and names the file that it replaces", async () => {
    const project = makeProject();
    expect(await project.gate()).toMatchObject({
      state: "blocked",
      reasons: ["no round is recorded"],
      previous_gate_digest: null,
    });
    const digest = sha256(project.read(`${SERIES}/gate.json`));
    expect((await project.gate()).previous_gate_digest).toBe(digest);
  });

  test.each<[string, string | null]>([
    ["findings.json", "[]"],
    ["findings.json", null],
    ["round.json", null],
    ["ledger.jsonl", null],
    ["ledger.jsonl", '{"finding":"a-F1","disposition":"reject","auto":false,"recorded_at":"2026-01-01T00:00:00Z"}\n'],
    [
      "ledger.jsonl",
      '{"finding":"a-F1","disposition":"defer","auto":true,"to":"x","recorded_at":"2026-01-01T00:00:00Z"}\n',
    ],
  ])("a superseded round's defect does not vanish when %s becomes %s", async (file, content) => {
    const project = makeProject({ change: BUGGY });
    await runRoundIn(project);
    project.commit(FIXED);
    await runRoundIn(project, { stage: "candidate" });
    project.write({ [`${SERIES}/01-candidate/${file}`]: content });
    expect((await gateOf(project)).state).toBe("blocked");
  });
});

test("the cap report's signals leave out what was rejected", async () => {
  const project = makeProject({
    base: { "old.js": "", ".jaekit/spar.toml": 'check_paths = ["test/**"]\n' },
    change: BUGGY,
  });
  await runRoundIn(project);
  project.commit({ ...FIXED, "test/a.js": "one\ntwo\nthree\n" });
  const findings = [
    {},
    { location: "old.js", link: "AC-2", introduced_by_change: "no" },
    { link: "AC-3", introduced_by_change: "no" },
  ] as const;
  project.configure({ reviewers: [reviewer("a", { findings: [...findings] })] });
  await runRoundIn(project);
  await triageIn(project, "02-fixes", "a-F3", { disposition: "reject", evidence: "it cannot happen" });
  expect(await readCapReport({}, project.host)).toMatchObject({
    cap: { allowed: 3, counted: 2 },
    churn: [{ round: "02-fixes", findings: ["a-F1"] }],
    recurring: [{ link_kind: "criterion", link: "AC-1", rounds: ["01-candidate", "02-fixes"] }],
    unrelated: [{ round: "02-fixes", finding: "a-F2" }],
    check_growth: { check: 3, other: 1, over_hardening: true },
  });
});

test("--staged and --worktree review a snapshot, leave git alone, and count for no gate", async () => {
  const project = makeProject({ base: { ".gitignore": "secret\n", "gone.js": "" } });
  project.write({ "staged.js": "// BUG: staged\n" });
  project.git("add", "staged.js");
  project.write({ "new.js": "// BUG: untracked\n", secret: "// BUG: ignored\n", "gone.js": null, "nested/x": "" });
  project.git("init", "--quiet", "nested");
  fs.symlinkSync("nowhere", project.path("dangling"));
  const gitState = () => [project.read(".git/index"), project.git("for-each-ref"), project.git("stash", "list")];
  const before = gitState();

  expect((await project.run("--staged")).findings.map(({ claim }) => claim)).toEqual(["staged"]);
  const { round, findings } = await project.run("--worktree");

  expect(findings.map(({ claim }) => claim)).toEqual(["untracked", "staged"]);
  expect(project.packet(round)).toMatch(/dangling[\s\S]*gone.js\ndeleted/);
  expect(gitState()).toEqual(before);
  expect((await project.run("--worktree")).round).toBe(round);
  expect((await gateOf(project, { targets: [round], expectHead: project.round(round).head })).reasons.join()).toContain(
    "no gate accepts",
  );
  expect((await project.ok("run")).stderr).toContain("Uncommitted changes are left out");
});

test("a chain keeps the policy that it was pinned to, and an edit of the policy is pointed out", async () => {
  const project = makeProject({ change: { ".jaekit/spar.toml": 'check_paths = ["**"]\n' } });
  expect((await project.ok("run", "--dry-run")).stderr).toContain("the terms of its own review");
  await runRoundIn(project, { policyFrom: "main" });
  project.commit(BUGGY);
  expect(await runRoundIn(project)).toMatchObject({
    round: { stage: "fixes", config: { check_paths: [] } },
    findings: [{ class: "defect" }],
  });
});

test("a dry run writes the inputs and a workspace, starts nobody and counts for nothing", async () => {
  const project = makeProject({ reviewers: [reviewer("a"), { preset: "claude" }] });
  const { round, reviewers } = await project.run("--dry-run", "--standpoint", "claude=overflow");
  expect(reviewers).toMatchObject({
    a: { status: "not_run", findings: null, attempts: [] },
    claude: { status: "not_run" },
  });
  expect(project.read(`${round}/workspace/head/app.js`)).toBe(FIXED["app.js"]);
  expect(project.read(`${round}/claude/input.md`)).toMatch(/^You are the reviewer "claude".*\n\n```text\noverflow\n/);
  expect(project.read(`${round}/a/input.md`).endsWith(project.packet(round))).toBe(true);
  expect((await project.status()).caps.at(-1)).toMatchObject({ counted: 0 });
});

test("documents that are taken over follow the project, and never turn into a private file", async () => {
  const project = makeProject({
    base: { ...SPEC, ".gitignore": ".env\n", ".jaekit/spar.toml": 'criteria = ["SPEC.md"]\n' },
  });
  await runRoundIn(project);
  project.commit({
    "SPEC.md": null,
    "docs/spec.md": SPEC["SPEC.md"],
    ".jaekit/spar.toml": 'criteria = ["docs/spec.md"]\n',
  });
  expect((await runRoundIn(project)).round.criteria).toMatchObject([{ name: "docs/spec.md" }]);

  project.write({ ".env": "KEY=dummy\n" });
  const shared = { ...project.round("02-fixes"), criteria: [{ name: ".env", source: "./.env", sha256: "0" }] };
  project.write({ [`${SERIES}/02-fixes/round.json`]: JSON.stringify(shared) });
  await expect(runRoundIn(project)).rejects.toThrow("no file that git tracks");
});
