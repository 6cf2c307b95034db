import fs from "node:fs";
import { describe, expect, test } from "vitest";
import type { LedgerLine } from "../../../src/formats/schemas/ledger.ts";
import { triageFinding } from "../../../src/series/triage.ts";
import { runRoundIn } from "../../helpers/engine.ts";
import { SMALL_PACKETS, threeParts } from "../../helpers/large-change.ts";
import { SERIES } from "../../helpers/project.ts";
import { reviewer } from "../../helpers/reviewers.ts";
import { Loop, type LoopOptions } from "./harness.ts";

const MEET = "echo done > AC-1.txt";
const WITH_BUG = 'echo "BUG: refunds round the wrong way" > AC-1.txt';

function ledger({ project }: Loop, round: string): LedgerLine[] {
  const lines = project.read(`${SERIES}/${round}/ledger.jsonl`).split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

describe("an open defect after a passing vote", () => {
  test("is fixed, checked again and recorded as what was observed; nothing is quoted, pushed or rewritten", async () => {
    const loop = new Loop({ steps: [WITH_BUG, MEET] });
    const { project } = loop;
    project.git("clone", "--quiet", "--bare", ".", project.outside("remote"));
    project.git("remote", "add", "origin", project.outside("remote"));
    const remoteBefore = project.git("ls-remote", "origin");

    const report = await loop.run({ verify: "true" });

    expect(report).toMatchObject({ outcome: "done", returns: 1, gate: { state: "complete" }, open_findings: [] });
    expect(loop.prompts[1]).toMatch(/Fix the open defects[\s\S]*AC-1.txt:1: refunds round the wrong way/);
    expect(ledger(loop, "01-candidate")).toHaveLength(3);
    expect(ledger(loop, "01-candidate")[0]).toMatchObject({
      disposition: "fix",
      commit: report.head,
      failed_before: "Reported in 01-candidate, not reproduced by a check: refunds round the wrong way",
      passed_after:
        "Verifiers in 02-candidate read the code and voted it gone (a: it is gone; b: it is gone; c: it is gone). The verify command `true` passed.",
    });
    const records = fs.readdirSync(project.path(SERIES), { recursive: true, encoding: "utf8" });
    for (const file of records.filter((name) => /\.jsonl?$/.test(name)))
      expect(project.read(`${SERIES}/${file}`), file).not.toContain("user_quote");
    expect(project.git("ls-remote", "origin")).toBe(remoteBefore);
    expect(project.git("reflog", "--format=%gs", "feature")).toMatch(/^(commit: .*\n)+branch: Created from HEAD$/);
  });

  test("stays open while the verifiers still see it", async () => {
    const loop = new Loop({ reviewers: "ab", steps: [WITH_BUG, "echo $N > other.txt"] });
    const report = await loop.run({ options: { max_loops: 2 } });
    expect(report).toMatchObject({ ending: "loop-limit", gate: { state: "blocked" } });
    expect(ledger(loop, "01-candidate")).toEqual([]);
  });

  test("goes back with the reason if a recheck finds it present, whatever the votes", async () => {
    const recheck = JSON.stringify({ finding: "01-candidate/a-F1", verdict: "present", reason: "cents are left" });
    const objection = `cp "$CONTROL/objection" "$CONTROL/before-c-final"`;
    const loop = new Loop({ steps: [WITH_BUG, `${MEET}; ${objection}`, "echo cents > other.txt"] });
    loop.set("objection", `rechecks='${recheck}'`);
    expect(await loop.run()).toMatchObject({ outcome: "done", returns: 2 });
    expect(loop.prompts[2]).toContain("cents are left");
  });

  /** A loop on a branch whose first round, by another reviewer, found a minor defect. */
  async function afterMinorDefect(options: LoopOptions): Promise<Loop> {
    const loop = new Loop(options);
    loop.project.commit({ "AC-1.txt": "roughly\n" });
    const findings = [{ severity: "minor", location: "head/AC-1.txt:1", claim: "It is rough." } as const];
    loop.project.configure({ reviewers: [reviewer("a", { findings })] });
    await runRoundIn(loop.project);
    return loop;
  }

  test("goes back if another round found it present in the same commit", async () => {
    const loop = await afterMinorDefect({ steps: ["true", MEET], files: { ".jaekit/spar.toml": "caps.code = 4\n" } });
    const { project } = loop;
    project.commit({ "AC-1.txt": "better\n" });
    project.configure({ reviewers: [reviewer("a", { rechecks: "present" })] });
    await runRoundIn(project);
    project.configure({ reviewers: loop.reviewers, implementers: [loop.implementer] });
    expect(await loop.run()).toMatchObject({ outcome: "done", returns: 1 });
  });

  test("is fixed and closed if it was advisory when it was found", async () => {
    const loop = await afterMinorDefect({ steps: [MEET], files: { ".jaekit/spar.toml": 'block_on = "major"\n' } });
    loop.project.commit({ ".jaekit/spar.toml": null });
    loop.project.configure({ reviewers: loop.reviewers, implementers: [loop.implementer] });
    expect(await loop.run()).toMatchObject({ outcome: "done", returns: 0, gate: { state: "complete" } });
  });

  test("is listed, and left, with --until consensus", async () => {
    const loop = new Loop({ steps: [WITH_BUG] });

    const report = await loop.run({ options: { until: "consensus" } });

    expect(report).toMatchObject({ outcome: "done", score: 100, gate: { state: "blocked" } });
    expect(report.open_findings.map(({ id }) => id)).toEqual(["a-F1", "b-F1", "c-F1"]);
    expect(JSON.parse(loop.project.read(`${SERIES}/gate.json`)).state).toBe("blocked");
    expect(loop.prompts).toHaveLength(1);
  });

  test("that the implementer disputes goes to the user, who can reject it", async () => {
    const loop = new Loop({ steps: [WITH_BUG, "echo The law demands this rounding."] });
    const question = await loop.run();
    expect(question.details[0]).toContain("The implementer said: The law demands this rounding.");

    for (const { round, id } of question.open_findings)
      await triageFinding({ round, finding: id, disposition: "reject", evidence: "the law" }, loop.project.host);
    expect(await loop.resume()).toMatchObject({ outcome: "done", gate: { state: "complete" } });
    expect(loop.prompts).toHaveLength(5);
  });
});

test("a reviewer's question goes to the user, and after a restart the final round is held again", async () => {
  const loop = new Loop({ steps: ['echo "ASK: Are refunds taxed?" > AC-1.txt'] });
  const question = await loop.run();
  expect(question).toMatchObject({ outcome: "needs-user", ending: "gate", open_findings: [{ id: "a-F1" }] });
  expect(await loop.resume({ guidance: "They are." })).toMatchObject({ ending: "gate" });

  const answer = { round: "01-candidate", finding: "a-F1", disposition: "answer", user_quote: "No." } as const;
  await triageFinding(answer, loop.project.host);
  expect(await loop.resume()).toMatchObject({ outcome: "done", gate: { state: "complete" } });
  expect(loop.reviews).toHaveLength(6);

  await loop.project.ok("restart", "--user-quote", "Start over.");
  expect(await loop.resume()).toMatchObject({ ending: "gate", open_findings: [{ round: "02-candidate" }] });
});

test("a commit made after the run was done is not taken for verified", async () => {
  const loop = new Loop({ reviewers: "ab", steps: [MEET, "rm broken"] });
  await loop.run({ verify: "test ! -e broken" });
  loop.project.commit({ broken: "" });

  expect(await loop.resume()).toMatchObject({ outcome: "done", returns: 1, gate: { state: "complete" } });
  expect(loop.prompts[1]).toContain("Make the verify command pass again.");
  expect(loop.project.round("02-candidate").head).toBe(loop.project.git("rev-parse", "HEAD"));
});

describe("deslop", () => {
  const SLOPPY = `${MEET}; echo "SLOP a,b: the helper pad is never called" > used.js; echo "SLOP c: lonely opinion" > other.js`;
  const files = { "old.js": "SLOP a,b,c: an unchanged file has dead code\n" };

  test("removes only what two verifiers report in the changed files, and verifies again", async () => {
    const loop = new Loop({ files, steps: [SLOPPY, "echo clean > used.js"] });

    const report = await loop.run({ deslop: true });

    expect(report).toMatchObject({ outcome: "done", gate: { state: "complete" } });
    expect(report.deslop).toEqual({ status: "kept", items: ["used.js:1: the helper pad is never called"] });
    expect(loop.prompts[1]).toContain("pad is never called");
    expect(loop.prompts[1]).not.toMatch(/lonely opinion|unchanged file/);
    expect(loop.project.round("02-candidate").head).toBe(report.head);
  });

  test.each([
    ["a red verify command", "rm used.js"],
    ["a failed criterion", "rm AC-1.txt"],
    ["a new defect", 'echo "BUG: pad was needed" > used.js'],
  ])("is undone by a new commit after %s", async (_, step) => {
    const loop = new Loop({ reviewers: "ab", steps: [SLOPPY, step] });

    const report = await loop.run({ deslop: true, verify: "test -e used.js" });

    expect(report).toMatchObject({ outcome: "done", deslop: { status: "undone" }, gate: { state: "complete" } });
    expect(loop.subjects.map((subject) => subject.split(":")[0])).toEqual(["feat", "refactor", "revert"]);
    expect(loop.project.git("diff", "HEAD~2", "HEAD")).toBe("");
  });

  test("is not undone over the user's own commit", async () => {
    const loop = new Loop({ reviewers: "a", steps: [SLOPPY, 'rm AC-1.txt; touch "$CONTROL/quota-a"', MEET] });
    expect(await loop.run({ deslop: true })).toMatchObject({ ending: "no-verifier", deslop: { status: "listed" } });
    loop.set("quota-a", null);
    loop.project.commit({ ".jaekit/spar.toml": "[caps]\ncode = 4\n", "mine.txt": "by hand\n" });

    expect(await loop.resume()).toMatchObject({ ending: "done", returns: 1 });
    expect(loop.project.read("mine.txt")).toBe("by hand\n");
  });

  test("is undone without losing a file that appeared meanwhile, or the user's remedy for a refused commit", async () => {
    const loop = new Loop({ reviewers: "ab", steps: [SLOPPY, "rm used.js"] });
    const { project } = loop;
    loop.hook("commit-msg", '! grep -q ^revert "$1"');
    const verify = "test -e used.js || test ! -e AC-1.txt || { echo meanwhile > notes.txt; exit 1; }";
    expect(await loop.run({ deslop: true, verify })).toMatchObject({ ending: "repository" });
    expect(
      project.git("show", `${project.git("for-each-ref", "--format=%(refname)", "refs/spar-kept")}:notes.txt`),
    ).toBe("meanwhile");

    project.write({ "remedy.txt": "by hand\n" });
    expect(await loop.resume()).toMatchObject({ outcome: "done", deslop: { status: "undone" } });
    expect(project.git("show", "HEAD:remedy.txt")).toBe("by hand");
  });

  test("does not take two processes of one reviewer for two verifiers", async () => {
    const loop = new Loop({ reviewers: "ab", steps: [`${MEET}; echo "SLOP a: pad is never called" > used.js`] });
    expect(await loop.run({ deslop: true })).toMatchObject({ outcome: "done", deslop: { status: "nothing" } });
  });
});

test("the votes on a criterion get the project's found rules", async () => {
  const loop = new Loop({ reviewers: "ab", steps: [MEET], files: { "AGENTS.md": "Stay POSIX.\n" } });
  loop.set("before-a-AC-1", 'cp "$prompt" "$control/packet"');
  await loop.run();
  expect(loop.project.read(`${loop.control}/packet`)).toContain("Stay POSIX.");
});

test("a change in parts is voted on, sent back for its defect and completed", async () => {
  const copyIn = `cp -R "$CONTROL/large/." .; ${WITH_BUG}`;
  const loop = new Loop({ reviewers: "ab", steps: [copyIn, MEET], reviewer: SMALL_PACKETS });
  for (const [file, text] of Object.entries(threeParts())) loop.set(`large/${file}`, String(text));
  expect(await loop.run()).toMatchObject({ outcome: "done", returns: 1, gate: { state: "complete" } });
  expect(loop.project.round("02-candidate").reviewers.a?.parts).toHaveLength(3);
  expect(loop.prompts[1]?.match(/AC-1.txt:1: refunds/g)).toHaveLength(1);
});
