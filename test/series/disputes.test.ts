import { expect, test } from "vitest";
import { verifySeries } from "../../src/ci/verify.ts";
import { holdAppeals } from "../../src/series/appeal/hold.ts";
import { closeSeenFixed } from "../../src/series/close-fixed.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import { BUGGY, FIXED, makeProject, type Project, SERIES } from "../helpers/project.ts";
import { reviewer, reviewResult } from "../helpers/reviewers.ts";

// A reviewer says `present`, and the author says that the defect is fixed.

const STRICT = { ".jaekit/spar.toml": "require_appeal = true\n" };
const FIX = { disposition: "fix", commit: "HEAD", failed_before: "x", passed_after: "y" } as const;
const openIds = async (project: Project) => (await gateOf(project)).open_findings.map(({ id }) => id);
const saying = (name: string, verdicts: Record<string, "fixed" | "present">) => {
  const rechecks = Object.entries(verdicts).map(([finding, verdict]) => ({ finding, verdict, reason: "I looked" }));
  return reviewer(name, { findings: [], result: { rechecks } });
};

/** a-F1 and b-F1 are one group, and the head is meant to fix them. */
async function fixedBranch(base = {}): Promise<Project> {
  const project = makeProject({ base, change: BUGGY, reviewers: [reviewer("a"), reviewer("b")] });
  await runRoundIn(project);
  project.commit(FIXED);
  return project;
}

test.each([
  ["a-F1", { "a-F1": "fixed", "b-F1": "present" }],
  ["b-F1", { "a-F1": "present", "b-F1": "fixed" }],
] as const)("the same commit cannot close a reopened group through %s", async (id, verdicts) => {
  const project = await fixedBranch();
  await triageIn(project, "01-candidate", "a-F1", { ...FIX, group: true });
  project.configure({ reviewers: [saying("a", verdicts), saying("b", {})] });
  const { stdout } = await project.ok("run");
  await expect(triageIn(project, "01-candidate", id, { ...FIX, group: true })).rejects.toThrow("found it still there");
  expect(await openIds(project)).toEqual(["a-F1", "b-F1"]);
  expect(stdout.match(/\w-F1 \([\w ]+, reopened\)/g)).toHaveLength(2);
});

test("a defect that is still there cannot become the duplicate of one that is fixed", async () => {
  const project = await fixedBranch();
  project.configure({ reviewers: [saying("a", { "a-F1": "fixed", "b-F1": "present" }), saying("b", {})] });
  await runRoundIn(project);
  await closeSeenFixed({}, project.host);
  await expect(triageIn(project, "01-candidate", "b-F1", { disposition: "duplicate", of: "a-F1" })).rejects.toThrow(
    "found it still there",
  );
  expect(await openIds(project)).toEqual(["b-F1"]);
});

test.each([
  ["HEAD~2", ["a-F1", "b-F1"]],
  ["HEAD", []],
])("a fix in %s that a clone records before it has pulled the recheck leaves open: %j", async (commit, open) => {
  const project = await fixedBranch();
  project.commit({ "notes.txt": "more\n" });
  project.configure({ reviewers: [saying("a", { "a-F1": "present" }), saying("b", {})] });
  await runRoundIn(project);
  project.commit({ "app.js": "// right at last\n" });
  project.configure({ reviewers: [saying("a", {}), saying("b", {})] });
  await runRoundIn(project);
  const line = { auto: false, recorded_at: new Date().toISOString() };
  const lines = [
    { ...line, ...FIX, finding: "a-F1", commit: project.git("rev-parse", commit).trim() },
    { ...line, finding: "b-F1", disposition: "duplicate", of: "a-F1" },
  ];
  project.write({ [`${SERIES}/01-candidate/ledger.jsonl`]: lines.map((each) => `${JSON.stringify(each)}\n`).join("") });
  const { passed } = await verifySeries({ base: "main" }, project.host);
  expect([await openIds(project), passed]).toEqual([open, open.length === 0]);
});

test("triage --fixed is neither suggested nor accepted for code in which a reviewer found the defect", async () => {
  const project = await fixedBranch();
  await triageIn(project, "01-candidate", "a-F1", { ...FIX, group: true });
  project.configure({ reviewers: [saying("a", { "a-F1": "present" }), saying("b", {})] });
  await runRoundIn(project);
  project.configure({ reviewers: [saying("a", { "a-F1": "fixed" }), saying("b", {})] });
  await runRoundIn(project, { stage: "candidate" });
  expect((await project.status()).next.flatMap(({ argv }) => argv)).not.toContain("--fixed");
  await expect(closeSeenFixed({}, project.host)).rejects.toThrow("in the same code");
});

test.each(["a-F1", "b-F1"])("a wrong present on %s is appealed at the head that it was about", async (id) => {
  const project = await fixedBranch(STRICT);
  await triageIn(project, "01-candidate", "a-F1", { ...FIX, group: true });
  project.configure({ reviewers: [saying("a", { [id]: "present" }), saying("b", {})] });
  const { head } = (await runRoundIn(project)).round;
  await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "the head fixes it" });
  project.configure({ reviewers: [saying("a", {}), saying("b", { "a-F1": "fixed" })] });
  await holdAppeals({}, project.host);
  expect(project.read(`${SERIES}/01-candidate/.appeal-b/packet.md`)).toMatch(
    new RegExp(`Head commit: ${head}.*since then: .*I looked`, "s"),
  );
  expect(await verifySeries({ base: "main" }, project.host)).toMatchObject({
    passed: true,
    rejected_findings: [{ appeal: { verdict: "fixed", head } }],
  });
});

/** Round 2 has said `present` of these, and a-F1, rejected with its duplicate if grouped, is upheld as fixed. */
async function upheldAsFixed(verdicts: Record<string, "fixed" | "present">, group = true): Promise<Project> {
  const project = await fixedBranch(STRICT);
  project.configure({ reviewers: [saying("a", verdicts), saying("b", {})] });
  await runRoundIn(project);
  await winAsFixed(project, group);
  return project;
}

async function winAsFixed(project: Project, group = false): Promise<void> {
  await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "the head fixes it", group });
  project.configure({ reviewers: [saying("a", {}), saying("b", { "a-F1": "fixed" })] });
  await holdAppeals({}, project.host);
}

test.each(["a-F1", "b-F1"])("an appeal that was won as fixed yields to present on %s in later code", async (id) => {
  const project = await upheldAsFixed({ "a-F1": "present" });
  project.commit({ "app.js": "// wrong again\n" });
  project.configure({ reviewers: [saying("a", { [id]: "present" }), saying("b", {})] });
  await runRoundIn(project);
  expect(await openIds(project)).toEqual(["a-F1", "b-F1"]);
  await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "this head is right too" });
  project.configure({ reviewers: [saying("a", {}), saying("b", { "a-F1": "fixed" })] });
  await holdAppeals({}, project.host);
  expect(await openIds(project)).toEqual([]);
});

test("the judge is told which duplicate was found still there, and has to clear it too", async () => {
  const project = await upheldAsFixed({ "a-F1": "fixed", "b-F1": "present" });
  expect(project.read(`${SERIES}/01-candidate/.appeal-b/packet.md`)).toMatch(
    /as do the scenarios.*a found b-F1 still there: I looked.*b-F1 is said to be the same defect/s,
  );
});

test("a defect that is still there cannot join an appeal that was won without it", async () => {
  const project = await upheldAsFixed({ "a-F1": "present", "b-F1": "present" }, false);
  await expect(triageIn(project, "01-candidate", "b-F1", { disposition: "duplicate", of: "a-F1" })).rejects.toThrow(
    "found it still there",
  );
  expect(await openIds(project)).toEqual(["b-F1"]);
});

test("a defect that is still there is not cleared by a native appeal that it joined while that was pending", async () => {
  const project = await fixedBranch(STRICT);
  project.configure({ reviewers: [saying("a", { "a-F1": "present", "b-F1": "present" }), saying("b", {})] });
  const { head } = (await runRoundIn(project)).round;
  await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "the head fixes it" });
  project.configure({ reviewers: [{ preset: "native" }] });
  await holdAppeals({}, project.host);
  await triageIn(project, "01-candidate", "b-F1", { disposition: "duplicate", of: "a-F1" });
  const rechecks = [{ finding: "a-F1", verdict: "fixed", reason: "it adds" }];
  const input = JSON.stringify({ ...reviewResult(head), rechecks });
  await project.start(["record", "01-candidate", "native", "--result", "-"], { input }).finished;
  expect(await openIds(project)).toEqual(["a-F1", "b-F1"]);
  await triageIn(project, "01-candidate", "b-F1", { disposition: "reject", evidence: "this too" });
  expect(await openIds(project)).toEqual(["b-F1"]);
});

test("a defect that is still there cannot join a won appeal by way of another duplicate", async () => {
  const project = makeProject({
    base: STRICT,
    change: BUGGY,
    reviewers: ["a", "b", "c"].map((name) => reviewer(name)),
  });
  await runRoundIn(project);
  project.commit(FIXED);
  project.configure({ reviewers: [saying("a", { "a-F1": "present", "c-F1": "present" }), saying("b", {})] });
  await runRoundIn(project);
  await triageIn(project, "01-candidate", "c-F1", { disposition: "duplicate", of: "b-F1" });
  await winAsFixed(project);
  await expect(triageIn(project, "01-candidate", "b-F1", { disposition: "duplicate", of: "a-F1" })).rejects.toThrow(
    "found it still there",
  );
  expect(await openIds(project)).toEqual(["b-F1", "c-F1"]);
});

test("an appeal that was won as fixed holds against the same present after a reword", async () => {
  const project = await upheldAsFixed({ "a-F1": "present" });
  project.git("commit", "--quiet", "--amend", "--message", "Other words");
  project.configure({ reviewers: [saying("a", { "a-F1": "present" }), saying("b", {})] });
  expect((await runRoundIn(project, { stage: "candidate" })).name).toBe("03-candidate");
  expect(await openIds(project)).toEqual([]);
});

test("an appeal that was won as fixed holds against a present of older code", async () => {
  const project = await fixedBranch(STRICT);
  project.configure({ reviewers: [saying("a", { "a-F1": "present" }), saying("b", {})] });
  await runRoundIn(project);
  project.commit({ "app.js": "// right at last\n" });
  project.configure({ reviewers: [saying("a", { "a-F1": "fixed", "b-F1": "present" }), saying("b", {})] });
  await runRoundIn(project);
  await winAsFixed(project, true);
  await triageIn(project, "01-candidate", "b-F1", { disposition: "reject", evidence: "this too" });
  expect(await openIds(project)).toEqual(["b-F1"]);
});

test("a defect that a new base has fixed is appealed on that base, and reopens if a later one breaks it", async () => {
  const project = await fixedBranch({ ".jaekit/spar.toml": "require_appeal = true\ncaps.code = 4\n" });
  project.configure({ reviewers: [saying("a", { "a-F1": "present" }), saying("b", {})] });
  await runRoundIn(project);
  async function reviewOnNewBase(verdict: "fixed" | "present"): Promise<string> {
    project.git("switch", "--quiet", "main");
    project.commit({ "helper.js": `// ${verdict}\n` });
    project.git("rebase", "--quiet", "main", "feature");
    project.configure({ reviewers: [saying("a", { "a-F1": verdict }), saying("b", {})] });
    return (await runRoundIn(project, { stage: "candidate" })).round.head;
  }
  const head = await reviewOnNewBase("fixed");
  await winAsFixed(project, true);
  expect(project.read(`${SERIES}/01-candidate/.appeal-b/packet.md`)).toMatch(
    new RegExp(`Head commit: ${head}.*In 02-fixes, a found a-F1 still there`, "s"),
  );
  expect(await verifySeries({ base: "main" }, project.host)).toMatchObject({ passed: true });
  await reviewOnNewBase("present");
  expect(await openIds(project)).toEqual(["a-F1", "b-F1"]);
});

test.each(["reword", "rebase"])("a %s does not make a fix of the change that was found wanting", async (how) => {
  const project = await fixedBranch({ ".jaekit/spar.toml": "caps.code = 4\n" });
  project.commit({ "notes.txt": "more\n" });
  project.configure({ reviewers: [saying("a", { "a-F1": "present" }), saying("b", {})] });
  await runRoundIn(project);
  if (how === "reword") project.git("commit", "--quiet", "--amend", "--message", "Other words");
  else {
    project.git("switch", "--quiet", "main");
    project.commit({ "other.txt": "elsewhere\n" });
    project.git("rebase", "--quiet", "main", "feature");
  }
  async function expectNoFix(): Promise<void> {
    for (const commit of ["HEAD", "HEAD~"])
      await expect(triageIn(project, "01-candidate", "a-F1", { ...FIX, commit })).rejects.toThrow("still there");
    await expect(closeSeenFixed({}, project.host)).rejects.toThrow("in the same code");
  }
  await expectNoFix();
  project.configure({ reviewers: [saying("a", { "a-F1": "fixed" }), saying("b", {})] });
  expect((await runRoundIn(project, { stage: "candidate" })).name).toBe("03-candidate");
  await expectNoFix();
  project.commit({ "app.js": "// right at last\n" });
  await runRoundIn(project);
  await closeSeenFixed({}, project.host);
  expect(await openIds(project)).toEqual(["b-F1"]);
});

test("a native judge gets the appeals of one round one head at a time", async () => {
  const project = await fixedBranch(STRICT);
  project.configure({ reviewers: [saying("a", { "a-F1": "present" }), saying("b", {})] });
  const { head } = (await runRoundIn(project)).round;
  for (const id of ["a-F1", "b-F1"])
    await triageIn(project, "01-candidate", id, { disposition: "reject", evidence: "no" });
  project.configure({ reviewers: [{ preset: "native" }] });
  expect((await holdAppeals({}, project.host)).pending).toHaveLength(1);
  const rechecks = [{ finding: "a-F1", verdict: "fixed", reason: "it adds" }];
  const input = JSON.stringify({ ...reviewResult(head), rechecks });
  await project.start(["record", "01-candidate", "native", "--result", "-"], { input }).finished;
  expect(await openIds(project)).toEqual(["b-F1"]);
});

test("a run lists each earlier defect once: those still there first, then the worst", async () => {
  const project = makeProject({
    change: {
      "a.js": "// BUG(minor): a typo\n",
      "b.js": "// BUG(major): it rounds\n",
      "c.js": "// BUG(critical): it leaks\n",
    },
  });
  await runRoundIn(project);
  project.commit({ "c.js": "// right\n" });
  await triageIn(project, "01-candidate", "a-F1");
  project.configure({
    reviewers: [reviewer("a", { rechecks: true }), reviewer("b", { rechecks: true }), saying("c", { "a-F2": "fixed" })],
  });
  const { stdout } = await project.ok("run");
  expect(stdout.slice(stdout.indexOf("Earlier defects:"))).toMatchInlineSnapshot(`
    "Earlier defects:
      - 01-candidate/a-F2 (major defect) is present, say a and b: it looked for the mark; fixed, says c: I looked
      - 01-candidate/a-F1 (minor defect, reopened) is present, say a and b: it looked for the mark
      - 01-candidate/a-F3 (critical defect) is fixed, say a and b: it looked for the mark
    "
  `);
});
