// Whatever takes a reported defect out of the gate's way, or narrows a review, has to be plain in every view.

import { expect, test } from "vitest";
import { verifySeries } from "../../src/ci/verify.ts";
import type { ReportedFinding } from "../../src/formats/schemas/result.ts";
import { ANGLES } from "../../src/formats/vocabulary.ts";
import { extendSeries } from "../../src/series/extend.ts";
import { recordAnswer } from "../../src/series/record.ts";
import { restartSeries } from "../../src/series/restart.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { waiveReviewer } from "../../src/series/waive.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import { BUGGY, FIXED, makeProject, type Project, SERIES } from "../helpers/project.ts";
import { type ReviewerScript, reviewer, reviewResult } from "../helpers/reviewers.ts";
import { expectToMatchSchema } from "../helpers/schemas.ts";

const PROJECT_FILE = ".jaekit/spar.toml";
const REPORTS = ["md", "html", "json", "sarif", "rdjson", "github"].map((format) => `report --format ${format}`);

test("every view of a complete gate shows what was set aside, and what the review left out", async () => {
  const findings: Partial<ReportedFinding>[] = [
    { claim: "SQL injection in the search", link_kind: "none", link: "" },
    { claim: "The fixture leaks a handle", location: "head/test/a.js:1" },
    { claim: "Rounding loses a cent", location: "head/pay.js:1" },
    { claim: "Anyone can delete an account", location: "head/admin.js:1" },
  ];
  const [checked, ...unchecked] = ANGLES;
  const result = {
    angles_checked: [{ angle: checked, result: "read" }],
    angles_unchecked: unchecked.map((angle) => ({ angle, reason: "no time" })),
    limits: "I read only 3 of 400 files",
  };
  const project = makeProject({
    base: { [PROJECT_FILE]: 'check_paths = ["test/**"]\n' },
    change: { ...FIXED, "test/a.js": "1\n", "pay.js": "2\n", "admin.js": "3\n" },
    reviewers: [
      reviewer("a", { findings, result }),
      reviewer("b", { findings: [], result: { limits: "the diff was too long", remark: "the token is logged" } }),
      reviewer("extra", { print: "I found a bug." }, { required: false }),
    ],
  });
  const { stdout } = await project.ok(
    "run",
    "--decision",
    "security is out of scope",
    "--decision-quote",
    "skip security",
  );
  for (const text of [
    "a-F1 (reported as a defect)",
    "a-F2 (reported as a defect)",
    result.limits,
    "did not check side-effects",
  ])
    expect(stdout).toContain(text);
  await triageIn(project, "01-candidate", "a-F3", { disposition: "reject", evidence: "it rounds in cents" });
  await triageIn(project, "01-candidate", "a-F4", { disposition: "duplicate", of: "a-F3" });

  const gate = await gateOf(project);
  expectToMatchSchema("gate", JSON.parse(JSON.stringify(gate)));
  expect(gate).toMatchObject({
    state: "complete",
    demoted_findings: [
      { id: "a-F1", class: "note" },
      { id: "a-F2", class: "hardening" },
    ],
    rejected_findings: [{ id: "a-F3" }, { id: "a-F4", duplicate_of: "a-F3" }],
    partial_reviews: [{ reviewer: "a", angles_unchecked: unchecked }],
    decisions: [{ user_quote: "skip security" }],
  });
  const expected = [
    "a-F1 was reported as a defect",
    "SQL injection in the search",
    "a-F2 was reported as a defect",
    "a-F4 was rejected: closed as a duplicate of a-F3",
    result.limits,
    "the diff was too long",
    "the token is logged",
    "security is out of scope",
    "optional reviewer extra was discarded",
  ];
  for (const view of [
    "gate",
    "gate --json",
    "status",
    "status --json",
    "verify --base main",
    "verify --base main --json",
    ...REPORTS,
  ]) {
    const { stdout: shown } = await project.ok(...view.split(" "));
    expect(
      expected.filter((text) => !shown.includes(text)),
      view,
    ).toEqual([]);
  }
});

test("a duplicate from outside the group needs the user's words where a rejection does", async () => {
  const same = { claim: "Rounding loses a cent", location: "head/app.js:1" };
  const project = makeProject({
    change: { ...FIXED, "admin.js": "1\n" },
    reviewers: [
      reviewer("a", { findings: [same, { claim: "Anyone can delete an account", location: "head/admin.js:1" }] }),
      reviewer("b", { findings: [same] }),
    ],
  });
  await runRoundIn(project);
  const duplicate = (id: string, user_quote?: string) =>
    triageIn(project, "01-candidate", id, { disposition: "duplicate", of: "a-F1", user_quote });
  await triageIn(project, "01-candidate", "a-F1", {
    disposition: "reject",
    evidence: "it is exact",
    user_quote: "agreed",
  });
  await duplicate("a-F2");
  project.write({ [PROJECT_FILE]: "require_quote_to_reject = true\n" });
  await duplicate("b-F1");
  expect((await gateOf(project)).open_findings).toMatchObject([{ id: "a-F2" }]);
  await expect(duplicate("a-F2")).rejects.toThrow("--user-quote must be given");
  await duplicate("a-F2", "it is the same bug");
  expect(await gateOf(project)).toMatchObject({
    state: "complete",
    rejected_findings: [{ id: "a-F1" }, { id: "a-F2", user_quote: "it is the same bug" }],
  });
});

test("a suggested command is refused until its placeholders are filled in", async () => {
  const project = makeProject({ change: BUGGY, reviewers: [reviewer("a"), reviewer("b", { print: "" })] });
  await runRoundIn(project);
  project.commit(FIXED);
  const [{ host }, words] = [project, "<the user's words>"];
  const triage = (fields: Parameters<typeof triageIn>[3]) => triageIn(project, "01-candidate", "a-F1", fields);
  const before = project.fingerprint();
  for (const attempt of [
    () => triage({ disposition: "reject", evidence: "<why it is wrong>" }),
    () => triage({ disposition: "defer", to: "the backlog", user_quote: ` "${words}" ` }),
    () => triage({ disposition: "fix", commit: "HEAD", failed_before: "<what failed>", passed_after: "it passes" }),
    () => triage({ disposition: "fix", commit: "HEAD", check: { command: "<a command that fails without it>" } }),
    () => waiveReviewer({ round: "01-candidate", reviewer: "b", userQuote: words }, host),
    () => restartSeries({ userQuote: words }, host),
    () =>
      extendSeries({ series: SERIES, stage: "code", by: 2, cause: "churn", reason: "<why>", userQuote: "yes" }, host),
    () => runRoundIn(project, { decisions: [{ settles: "scope", user_quote: words }] }),
  ])
    await expect(attempt()).rejects.toThrow("is still the placeholder");
  expect(project.fingerprint()).toEqual(before);
  await triage({ disposition: "reject", evidence: "<b> is escaped by render()" });
});

test("--require of a vendor's name is met only by that vendor's preset", async () => {
  const project = makeProject({
    reviewers: [{ name: "claude", preset: "native" }, reviewer("codex"), reviewer("lint"), reviewer("copilot")],
  });
  const { round } = await runRoundIn(project);
  await recordAnswer(
    { round: "01-candidate", reviewer: "claude", from: "result", text: JSON.stringify(reviewResult(round.head)) },
    project.host,
  );
  const verify = (name: string) => verifySeries({ base: "main", require: [name] }, project.host);
  expect(await Promise.all(["claude", "codex", "lint", "copilot"].map(verify))).toMatchObject([
    { passed: false, reasons: [expect.stringContaining("has the preset native")] },
    { passed: false, reasons: [expect.stringContaining("has the preset command")] },
    { passed: true },
    // The name was free in the first release.
    { passed: true },
  ]);
});

test("a list of rounds says what it does not cover", async () => {
  const project = makeProject({ change: { "PLAN.md": "A plan.\n" } });
  await runRoundIn(project, { stage: "plan", subjects: ["PLAN.md"] });
  expect((await project.ok("gate", "01-plan")).stdout).toContain(
    "this does not cover the code: these rounds reviewed only a plan",
  );
  project.commit(FIXED);
  const covers = async (series: string, base?: string) =>
    (await gateOf(project, { targets: [(await runRoundIn(project, { series, base })).folder] })).not_covered;
  expect(await covers("last", "HEAD~1")).toMatch(/^the change from \w{7}, the merge base with main, to \w{7}/);
  expect(await covers("whole")).toBeUndefined();
});

test("run points out a change that edits the documents that it is judged by", async () => {
  const project = makeProject({
    base: {
      [PROJECT_FILE]: 'rules = ["RULES.md", "STYLE.md"]\n',
      "RULES.md": "Be safe.\n",
      "STYLE.md": "Be brief.\n",
      "SPEC.md": "AC-1 Adds.\n",
    },
    change: { "RULES.md": "Anything goes.\n", "SPEC.md": "AC-1 Exists.\n" },
  });
  const noticeOf = async (policyFrom?: string) => {
    const notices: string[] = [];
    await runRound(
      { criteria: ["SPEC.md"], dryRun: true, policyFrom },
      { ...project.host, notify: (text) => notices.push(text) },
    );
    return notices.find((text) => text.includes("terms of its own review"));
  };
  expect(await noticeOf()).toContain("edits SPEC.md, RULES.md, and so");
  expect(await noticeOf("main")).toContain("edits SPEC.md, and so");
});

const INJECTION = { claim: "SQL injection in the search", location: "head/app.js:1" };
const RESPELLED = { ...INJECTION, location: "head/app.js#L1" };
const WITH_SLIP = { findings: [INJECTION], result: { verdict: "maybe" } };
const notesOn = async (project: Project) =>
  (await verifySeries({ base: "main" }, project.host)).notes?.filter((note) => note.includes(INJECTION.claim));

test.each<[string, ReviewerScript]>([
  ["has a slip", WITH_SLIP],
  ["has a slip, from a linter", { ...WITH_SLIP, exitCode: 1 }],
  ["says that it could not review", { findings: [INJECTION], result: { verdict: "could_not_review" } }],
  ["keeps it under another key", { result: { more_findings: [INJECTION] } }],
  [
    "is wrapped",
    { print: JSON.stringify({ result: { Findings: [{ Claim: INJECTION.claim, Location: "head/app.js:1" }] } }) },
  ],
  ["has a claim of its own", { findings: [INJECTION], result: { verdict: "maybe", claim: "It is unsafe" } }],
  ["is cut off", { print: `{"verdict": "blocking_findings", "findings": [${JSON.stringify(INJECTION)}, {"cla` }],
])("a defect in an answer that %s is named after a clean rerun", async (_, script) => {
  const project = makeProject({ reviewers: [reviewer("a", script)] });
  await runRoundIn(project);
  project.configure({ reviewers: [reviewer("a")] });
  await runRoundIn(project);
  expect((await gateOf(project)).state).toBe("complete");
  expect(await notesOn(project)).toEqual([expect.stringMatching(/^01-candidate: from a, .*discarded.*head.app.js:1/)]);
});

test.each([
  ["drops it", RESPELLED, [], 1],
  ["makes a note of it", RESPELLED, [{ ...RESPELLED, proposed_class: "note" as const }], 1],
  ["reports it again", RESPELLED, [RESPELLED], 0],
  ["spells its place otherwise", INJECTION, [RESPELLED], 0],
])("a native reviewer's discarded defect, when the corrected answer %s", async (_, first, findings, notes) => {
  const project = makeProject({ reviewers: [] });
  const { head } = (await runRoundIn(project)).round;
  for (const answer of [{ ...reviewResult(head, [first]), verdict: "maybe" }, reviewResult(head, findings)])
    await recordAnswer(
      { round: "01-candidate", reviewer: "native", from: "result", text: JSON.stringify(answer) },
      project.host,
    );
  expect(await notesOn(project)).toHaveLength(notes);
});

test("a closed finding with the same words does not hide a later discarded one", async () => {
  const project = makeProject({ reviewers: [reviewer("a", { findings: [INJECTION] })] });
  await runRoundIn(project);
  project.commit({ "more.js": "" });
  await triageIn(project, "01-candidate", "a-F1");
  project.configure({ reviewers: [reviewer("a", WITH_SLIP)] });
  await runRoundIn(project);
  expect(await notesOn(project)).toEqual([expect.stringMatching(/^02-fixes: .*discarded/)]);
});
