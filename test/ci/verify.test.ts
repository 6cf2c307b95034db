import fs from "node:fs";
import { describe, expect, test } from "vitest";
import type { Round } from "../../src/formats/schemas/round.ts";
import { writeGate } from "../../src/series/gate.ts";
import { triageFinding } from "../../src/series/triage.ts";
import { waiveReviewer } from "../../src/series/waive.ts";
import { BUGGY, FIXED, type Files, SERIES } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { editJson, makeTeam, pull, push, reject, review, verify } from "./team.ts";

const CONFIG = ".jaekit/spar.toml";

function blockedBy(...reasons: (string | RegExp)[]) {
  return { state: "blocked", passed: false, reasons: reasons.map((reason) => expect.stringMatching(reason)) };
}

describe("is blocked by", () => {
  test("having no records", async () => {
    const ci = makeTeam().checkout();
    expect(await pull(ci)).toMatchObject({ tip: null });
    expect(await verify(ci)).toMatchObject(blockedBy("no round is recorded"));
    expect(ci.exists("docs")).toBe(false);
  });

  test("an open defect, whatever gate.json says", async () => {
    const { author } = makeTeam({ change: BUGGY });
    await review(author);
    const { file } = await writeGate({}, author.host);
    editJson<object>(author, file, (gate) => Object.assign(gate, { state: "complete", reasons: [] }));
    expect(await verify(author)).toMatchObject(blockedBy("defect a-F1 is open"));
  });

  test("a review of only the last commit, also if --base is the head or contains it", async () => {
    const { author } = makeTeam();
    author.commit({ "readme.txt": "harmless\n" });
    await review(author, { base: "HEAD~1" });
    expect(await verify(author)).toMatchObject(blockedBy("the merge base with origin/main"));
    expect(await verify(author, { base: "HEAD" })).toMatchObject(blockedBy("HEAD already contains the head"));
    author.commit();
    expect(await verify(author, { base: "HEAD", head: "HEAD~1" })).toMatchObject(blockedBy("already contains"));
  });

  test("records that the pull request has committed, in place or behind a link", async () => {
    const { author, checkout } = makeTeam();
    await review(author);
    author.git("add", "--force", "docs/reviews");
    author.commit();
    author.git("push", "--quiet", "origin", "feature");
    const ci = checkout();
    await expect(pull(ci)).rejects.toThrow("holds files that git tracks");
    expect(await verify(ci)).toMatchObject(blockedBy("the records are tracked files", "is not reviewed"));

    author.git("mv", "docs/reviews", "elsewhere");
    fs.mkdirSync(author.path("docs"), { recursive: true });
    fs.symlinkSync("../elsewhere", author.path("docs/reviews"));
    author.commit();
    expect((await verify(author)).reasons[0]).toContain("the records are tracked files");
  });

  test("tree ids that are not those of the commits", async () => {
    const { author } = makeTeam();
    await review(author);
    editJson<Round>(author, `${SERIES}/01-candidate/round.json`, (round) => {
      round.head_tree = round.base_tree;
    });
    expect(await verify(author)).toMatchObject(blockedBy("its head_tree is not the tree of the commit"));
  });

  test.each([undefined, "origin/main"])("--check-path '**' (--policy-from %s)", async (policyFrom) => {
    const { author } = makeTeam({ change: BUGGY });
    await review(author, { checkPaths: ["**"], policyFrom });
    expect((await writeGate({}, author.host)).gate.state).toBe("complete");
    expect(await verify(author)).toMatchObject(
      blockedBy(/the extra check path \*\*.*spar run --policy-from origin\/main$/),
    );
    expect((await review(author, { policyFrom: "origin/main" })).name).toBe("02-candidate");
    expect(await verify(author)).toMatchObject(blockedBy("02-candidate: defect a-F1 is open"));
  });
});

describe("the base's configuration", () => {
  const STRICT: Files = {
    [CONFIG]: 'rules = ["RULES.md"]\ncriteria = ["SPEC.md"]\nrequire_proof = true\nrequire_quote_to_reject = true\n',
    "RULES.md": "Never log a password.\n",
    "SPEC.md": "AC-1 add adds.\n",
  };

  test("judges a pull request that loosens it, until a run takes its policy from there", async () => {
    const loose = 'angles = ["design"]\ncheck_paths = ["x/**"]\nexclude = ["y/**"]\nbaseline_rules = false\n';
    const change = { ...FIXED, [CONFIG]: `criteria = ["SPEC.md"]\n${loose}[caps]\ncode = 9\n`, "SPEC.md": "AC-1 no\n" };
    const { author } = makeTeam({ base: STRICT, change: { ...change, "RULES.md": null } });
    await review(author);
    const { reasons } = await verify(author);
    expect(reasons).toHaveLength(1);
    for (const part of [
      "the extra check path x/**",
      "the extra exclude y/**",
      "no premises angle",
      "the rules RULES.md missing or different",
      "the criteria SPEC.md missing or different",
      "a higher code cap",
      "baseline_rules off",
      "require_proof off",
      "require_quote_to_reject off",
    ])
      expect(reasons[0]).toContain(part);

    expect((await review(author, { policyFrom: "origin/main" })).name).toBe("02-candidate");
    expect(author.packet("02-candidate")).toMatch(/## Criteria[\s\S]*AC-1 add adds[\s\S]*Never log[\s\S]*## .*[Dd]iff/);
    expect((await verify(author)).state).toBe("complete");
    // A rerun keeps the policy, and spends nothing.
    expect((await review(author)).name).toBe("02-candidate");

    author.commit({ "more.js": "export {};\n" });
    expect((await review(author, { policyFrom: "origin/main" })).name).toBe("03-fixes");
    expect((await verify(author)).state).toBe("complete");
  });

  test("is used even if the pull request's cannot be parsed", async () => {
    const { author } = makeTeam({ change: { ...FIXED, [CONFIG]: "= not TOML" } });
    await review(author, { policyFrom: "origin/main" });
    expect((await verify(author)).state).toBe("complete");
  });

  test("also holds for what was closed in a loose round that a strict one has replaced", async () => {
    const bugs = { "app.js": "// BUG: one\n// BUG: two\n" };
    const { author } = makeTeam({ base: STRICT, change: { ...bugs, [CONFIG]: null } });
    const { folder } = await review(author);
    author.commit(FIXED);
    const fix = { commit: "HEAD", failed_before: "it failed", passed_after: "it passes" };
    await triageFinding({ round: folder, finding: "a-F1", disposition: "fix", ...fix }, author.host);
    await reject(author, "a-F2");
    await review(author, { policyFrom: "origin/main" });
    expect(await verify(author)).toMatchObject(blockedBy("a-F1 has an attested fix", "a-F2 is open"));
  });

  test("caps the rounds, even if the last one is a plan round under a higher cap", async () => {
    const { author } = makeTeam({ base: { [CONFIG]: "caps.plan = 0\n" }, change: { [CONFIG]: "caps.plan = 5\n" } });
    await review(author, { policyFrom: "origin/main" });
    await review(author, { stage: "plan", subjects: ["app.js"] });
    expect(await verify(author)).toMatchObject(blockedBy("1 plan rounds are counted, and 0 are allowed"));
  });
});

test("too few reviewers degrade it, and --allow-degraded passes only what someone has reviewed", async () => {
  const reviewers = [reviewer("a"), reviewer("extra", {}, { required: false }), reviewer("b", { print: "no" })];
  const { author } = makeTeam({ reviewers });
  await review(author, { reviewers: ["b"] });
  expect(await verify(author, { allowDegraded: true })).toMatchObject({ state: "degraded", passed: false });

  await review(author, { reviewers: ["a", "extra"] });
  expect(await author.spar("verify", "--base", "main", "--allow-degraded")).toMatchObject({ exitCode: 0 });
  for (const round of ["01-candidate", "02-candidate"])
    await waiveReviewer({ round, reviewer: "b", userQuote: "go on" }, author.host);
  expect((await verify(author, { require: ["a", "extra"], minReviewers: 2 })).state).toBe("complete");
  expect(await author.spar("verify", "--base", "main", "--require", "a,b", "--min-reviewers", "2")).toMatchObject({
    exitCode: 3,
    stdout: expect.stringMatching(
      /^degraded\n.*--require names b, .*\n.*1 required reviewer completed it, and --min-reviewers is 2\n[\s\S]*b was waived/,
    ),
  });
});

test("in a shallow clone it names a fetch that makes it pass", async () => {
  const { author, checkout } = makeTeam();
  await review(author);
  await push(author);
  const ci = checkout("--no-local", "--depth=1");
  await pull(ci);
  const hint = await verify(ci).catch((error) => error.hint);
  expect(hint).toBe("This clone is shallow. Run: git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'");
  ci.git("fetch", "--quiet", "--unshallow", "origin", "+refs/heads/*:refs/remotes/origin/*");
  expect((await verify(ci)).state).toBe("complete");
});

test.each([
  ["only adds to it keeps its review", {}, { passed: true }],
  ["undoes some of it needs a review of that", { "guard.js": null }, { passed: false }],
])(
  "several merge bases block; after a merge of the base, a branch that builds on another and %s",
  async (_, undo, after) => {
    const { author } = makeTeam({ change: { "guard.js": "g\n", "parent.js": "p\n" } });
    const verifyOnMain = () => verify(author, { base: "main" });
    author.git("branch", "parent");
    author.git("switch", "--quiet", "main");
    // Asked for one merge base, git gives the newest.
    author.env.GIT_COMMITTER_DATE = "2090-01-01T00:00:00Z";
    author.commit({ "later.js": "l\n" });
    author.git("switch", "--quiet", "feature");
    author.git("merge", "--quiet", "--no-edit", "main");
    author.commit({ "child.js": "c\n", ...undo });
    await review(author, { base: "main" });
    author.git("switch", "--quiet", "main");
    author.git("merge", "--quiet", "--no-edit", "parent");
    author.git("switch", "--quiet", "feature");
    const { reasons, ...verdict } = await verifyOnMain();
    expect(verdict).toMatchObject({ state: "blocked", passed: false, next: [] });
    expect(reasons[0]).toMatch(/several merge bases with main.*merge main into the branch or rebase/);

    author.git("merge", "--quiet", "--no-edit", "main");
    expect(await verifyOnMain()).toMatchObject(after);
    await review(author, { base: "main" });
    expect(await verifyOnMain()).toMatchObject({ passed: true });
  },
);
