import fs from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { collectRounds } from "../../src/ci/collect.ts";
import type { ReviewerEntry } from "../../src/formats/schemas/config-files.ts";
import { listGroups } from "../../src/ledger/groups.ts";
import { makeTeam, pull, push, verify } from "../ci/team.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import { filler, SMALL_PACKETS, threeParts } from "../helpers/large-change.ts";
import { makeProject, type Project, SERIES } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";
import { type ReviewerScript, reviewer, shellReviewer } from "../helpers/reviewers.ts";

/** Sets up the reviewer `a`, which is out of quota in `script.inPart` until `mend` is called. */
function useParts(
  project: Project,
  script: ReviewerScript = {},
  entry: Partial<ReviewerEntry> = {},
  others: ReviewerEntry[] = [],
) {
  const [log, failWhile] = [project.outside("calls"), project.outside("no-quota")];
  project.write({ [log]: "", [failWhile]: "" });
  const failing = script.inPart && !script.waitFor ? { failWhile } : {};
  project.configure({
    reviewers: [reviewer("a", { log, ...failing, ...script }, { ...SMALL_PACKETS, ...entry }), ...others],
  });
  return { calls: () => project.read(log).split("\n").length - 1, mend: () => fs.rmSync(failWhile) };
}

async function openIds(project: Project): Promise<string[]> {
  return (await gateOf(project)).open_findings.map(({ round, id }) => `${round}/${id}`);
}

test("5 MB in 2,000 files: a failed part degrades, the rerun calls only it, and a bug in the last blocks", async () => {
  const files = Array.from({ length: 2000 }, (_, n) => [`src/${100 + (n % 50)}/f${n}.js`, filler(2520)]);
  const project = makeProject({ change: Object.fromEntries(files) });
  const { calls, mend } = useParts(project, { inPart: 2 }, { max_packet_bytes: 1_200_000 });
  const { stderr } = await project.spar("run");
  expect(stderr).toContain("a gets 6 parts. That takes 6 calls.");
  expect(await gateOf(project)).toMatchObject({
    state: "degraded",
    reasons: expect.arrayContaining([expect.stringContaining("(part 2 of 6)")]),
  });

  mend();
  expect((await project.ok("run")).stdout).toContain("completed in 6 parts (5 in an earlier round, with 0 findings)");
  expect([(await gateOf(project)).state, calls()]).toEqual(["complete", 7]);
  expect(project.round("02-candidate")).toMatchObject({
    counted: false,
    packet_sha256: project.round("01-candidate").packet_sha256,
  });

  project.commit({ "src/149/f1999.js": `${filler(2520)}// BUG: the last one is wrong\n` });
  const { round } = await runRoundIn(project, { stage: "candidate" });
  expect(round.reviewers.a?.parts?.map(({ findings }) => findings)).toEqual([0, 0, 0, 0, 0, 1]);
  expect([(await gateOf(project)).state, await openIds(project)]).toEqual(["blocked", ["03-candidate/a-F1"]]);
});

test("findings of completed parts block, and a rerun in another clone neither repeats nor drops them", async () => {
  const { author, clone } = makeTeam({ change: threeParts({ b: "// BUG: in b\n", c: "// BUG: in c\n" }) });
  const { calls, mend } = useParts(author, { inPart: 2 });
  await runRoundIn(author);
  expect(await openIds(author)).toEqual(["01-candidate/a-F1"]);
  await push(author);

  mend();
  const other = clone();
  await pull(other);
  expect((await runRoundIn(other)).findings).toMatchObject([{ id: "a-F2", claim: "in b" }]);
  expect([await openIds(other), calls()]).toEqual([["01-candidate/a-F1", "02-candidate/a-F2"], 4]);
  await triageIn(other, "02-candidate", "a-F2", { disposition: "reject", evidence: "it is meant so" });
  expect((await verify(other)).state).toBe("blocked");

  // The rerun alone is no review of the whole, so it cannot be used to leave the first round's defect behind.
  fs.rmSync(other.path(`${SERIES}/01-candidate`), { recursive: true });
  other.dropBackups();
  other.git("remote", "remove", "origin");
  expect((await gateOf(other)).state).not.toBe("complete");
  expect((await runRoundIn(other)).findings).toMatchObject([{ claim: "in c" }]);
});

test.each(["SIGINT", "SIGKILL"] as const)("completed parts outlast %s", async (signal) => {
  const project = makeProject({ change: threeParts({ a: "// BUG: in a\n" }) });
  const waitFor = project.outside("go");
  const { calls } = useParts(project, { inPart: 3, waitFor });
  const { child, finished } = project.start(["run"]);
  const statuses = () => project.round("01-candidate").reviewers.a?.parts?.map(({ status }) => status);
  await vi.waitFor(() => expect([statuses(), calls()]).toEqual([["completed", "completed", "failed"], 3]), 30_000);
  child.kill(signal);
  await finished;
  project.write({ [waitFor]: "" });
  expect((await runRoundIn(project)).round.reviewers.a?.status).toBe("completed");
  expect([await openIds(project), calls()]).toEqual([["01-candidate/a-F1"], 4]);
});

test("collect keeps the parts of a job that was run again", async () => {
  const { author, clone } = makeTeam({ change: threeParts({ a: "// BUG: in a\n" }) });
  const { mend } = useParts(author, { inPart: 2 });
  await runRoundIn(author);
  mend();
  await runRoundIn(author);
  const collector = clone();
  const collect = () => collectRounds({ folders: [author.path(SERIES)], require: ["a"] }, collector.host);
  expect((await collect())?.round).toMatchObject({ counted: false, reviewers: { a: { status: "completed" } } });
  expect(await openIds(collector)).toEqual(["01-candidate/a-F1"]);
  expect(await collect()).toBeUndefined();
});

test("a part that finds a fixed defect still there opens it again, although another part failed", async () => {
  const project = makeProject({ change: { "app.js": "// BUG: add subtracts\n" } });
  await runRoundIn(project);
  project.commit(threeParts());
  await triageIn(project, "01-candidate", "a-F1");
  useParts(project, { inPart: 2, rechecks: true });
  await runRoundIn(project);
  expect(await openIds(project)).toEqual(["01-candidate/a-F1"]);
});

test("an appeal calls only the part in which its defect lies", async () => {
  const project = makeProject({ change: threeParts({ c: "// BUG: in c\n" }) });
  const { calls } = useParts(project, { rechecks: "mistaken" });
  await runRoundIn(project);
  await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "it is meant so" });
  expect(await project.json("appeal")).toMatchObject({ appeals: [{ status: "completed", verdict: "mistaken" }] });
  expect([calls(), project.exists(`${SERIES}/01-candidate/.appeal-a/a/part-3/input.md`)]).toEqual([4, true]);
});

test("an appeal is lost where a part finds the defect present, although another part failed", async () => {
  const project = makeProject({ change: threeParts({ a: "// BUG: in a\n", c: "// BUG: in c\n" }) });
  useParts(project);
  await runRoundIn(project);
  for (const id of ["a-F1", "a-F2"])
    await triageIn(project, "01-candidate", id, { disposition: "reject", evidence: "it is meant so" });
  const rechecks = ["present", "mistaken"].map((verdict, at) => ({
    finding: `01-candidate/a-F${at + 1}`,
    verdict,
    reason: "it read the file",
  }));
  useParts(project, { inPart: 3, findings: [], result: { rechecks } });
  expect(JSON.parse((await project.spar("appeal", "--json")).stdout).appeals).toMatchObject([
    { finding: "a-F1", status: "completed", verdict: "present" },
    { finding: "a-F2", status: "unavailable", verdict: "unknown" },
  ]);
  expect(await openIds(project)).toEqual(["01-candidate/a-F1"]);
});

test("one bug that several parts report is one group", async () => {
  const project = makeProject({ change: threeParts() });
  const finding = { location: "head/a/f.js:1", claim: "The caller passes cents where euros are expected." };
  useParts(project, { findings: [finding, finding] });
  const { findings } = await runRoundIn(project);
  expect(findings.map(({ part }) => part)).toEqual([1, 1, 2, 2, 3, 3]);
  expect(listGroups(findings).map(({ members }) => members.map(({ part }) => part))).toEqual([
    [1, 2, 3],
    [1, 2, 3],
  ]);
});

test("collecting a job's first try after its rerun spends no second round", async () => {
  const { author, clone } = makeTeam({ change: threeParts() });
  const { mend } = useParts(author, { inPart: 2 });
  await runRoundIn(author);
  mend();
  await runRoundIn(author);
  const collector = clone();
  const collect = (round: string) =>
    collectRounds({ folders: [author.path(`${SERIES}/${round}`)], require: ["a"] }, collector.host);
  await collect("02-candidate");
  expect((await collect("01-candidate"))?.round.counted).toBe(false);
  expect((await gateOf(collector)).state).toBe("complete");
  collector.commit({ "d.js": "more\n" });
  expect((await runRoundIn(collector)).round.stage).toBe("fixes");
});

test("dropping another reviewer repeats no completed part", async () => {
  const project = makeProject({ change: threeParts({ a: "// BUG: in a\n" }) });
  useParts(project, { inPart: 2 }, {}, [reviewer("b", { exitCode: 1, print: "" })]);
  await runRoundIn(project);
  const { calls } = useParts(project);
  expect((await runRoundIn(project)).round.counted).toBe(false);
  expect([await openIds(project), calls()]).toEqual([["01-candidate/a-F1"], 1]);
  await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "it is meant so" });
  await project.ok("waive", "01-candidate", "b", "--user-quote", "Go on without b.");
  expect((await gateOf(project)).state).toBe("complete");
});

test("a reviewer that is replaced after some parts is no longer required", async () => {
  const project = makeProject({ change: threeParts() });
  useParts(project, { inPart: 2 });
  await runRoundIn(project);
  project.configure({ reviewers: [reviewer("b")] });
  await runRoundIn(project);
  expect((await gateOf(project)).state).toBe("complete");
});

test("no part starts in a workspace that is known to have changed", async () => {
  const project = makeProject({ change: { ...threeParts(), "d/f.js": filler(20_000) } });
  const writer = shellReviewer("a", "chmod u+w . && echo > cache; review", SMALL_PACKETS);
  project.configure({ reviewers: [{ ...writer, sandbox: "off" }] });
  const { a } = (await runRoundIn(project)).round.reviewers;
  expect(a?.parts?.map(({ status }) => status)).toEqual(Array(4).fill("workspace_modified"));
  expect(a?.attempts.map(({ part }) => part).sort()).toEqual([1, 2, 3]);
});

test("a rerun that finds nothing new names the findings of its kept parts", async () => {
  const project = makeProject({ change: threeParts({ a: "// BUG: in a\n" }) });
  const { mend } = useParts(project, { inPart: 2 });
  await runRoundIn(project);
  mend();
  expect((await project.spar("run")).stdout).toContain("(2 in an earlier round, with 1 finding), 0 findings");
  expect(project.read(`${SERIES}/02-candidate/summary.md`)).toContain("an earlier round completed have 1 finding");
});

test("parts follow each reviewer's limit, and a dry run shows them", async () => {
  const reviewers = [reviewer("a", {}, SMALL_PACKETS), reviewer("b")];
  const project = makeProject({ change: threeParts(), reviewers });
  const { stderr } = await project.ok("run", "--dry-run");
  expect(stderr).toMatch(/a gets 3 parts. That takes 4 calls.\n.*a\/part-1 \(.* KB\): a\/f.js\n/);
  expect(project.read(`${SERIES}/01-candidate/a/part-3/input.md`)).toContain("+++ b/c/f.js");
  expect(project.read(`${SERIES}/01-candidate/b/input.md`)).toContain(project.packet("01-candidate"));
  expect(project.round("01-candidate").reviewers.b?.parts).toBeUndefined();
});

test("past max_parts nobody is called, and the user's value wins over the project's", async () => {
  const project = makeProject({ base: { ".jaekit/spar.toml": "max_parts = 2\n" }, change: threeParts() });
  const { calls } = useParts(project);
  await expectRefusal(project, ["run"], 65, /need 3 parts and may have 2.*3 calls[\s\S]*max_parts = 3 in .jaekit/);
  project.write({ ".jaekit/spar.toml": "max_parts = 3\n" });
  project.configure({ max_parts: 1, reviewers: [reviewer("a", {}, SMALL_PACKETS)] });
  await expectRefusal(project, ["run"], 65, /may have 1[\s\S]*max_parts = 3 in your own/);
  expect(calls()).toBe(0);
  project.configure({ max_parts: 1, reviewers: [reviewer("a", {}, { ...SMALL_PACKETS, max_parts: 3 })] });
  expect((await runRoundIn(project)).round.reviewers.a?.status).toBe("completed");
});

test("what cannot be split is refused", async () => {
  const project = makeProject({ change: threeParts(), reviewers: [{ preset: "native", ...SMALL_PACKETS }] });
  await expectRefusal(project, ["run"], 65, /takes no parts[\s\S]*Raise max_packet_bytes for native/);
  useParts(project);
  project.write({ "spec.md": filler(40_000) });
  await expectRefusal(project, ["run", "--criteria", "spec.md"], 65, /too little room[\s\S]*spec.md/);
});

describe("a change of 2 MB in one file reaches complete", () => {
  const policy = (text: string) => ({ ".jaekit/spar.toml": text });
  const large = filler(2_000_000);

  test.each([
    ["a lock file", "", "yarn.lock", large, ["lock-file"], 1],
    ["an excluded file", 'exclude = ["dist/**"]', "dist/app.js", large, ["excluded"], 1],
    ["a required lock file", 'require_reviewed = ["yarn.lock"]', "yarn.lock", large, [], 5],
    ["a source file", "", "app.js", large, [], 5],
    ["a single line", "", "app.js", large.replaceAll("\n", " "), [], 5],
  ])("%s", async (_, toml, file, content, leftOut, count) => {
    const project = makeProject({ base: policy(toml), change: { [file]: content } });
    const { calls } = useParts(project, {}, { max_packet_bytes: 500_000 });
    await runRoundIn(project);
    const { state, not_reviewed = [] } = await gateOf(project);
    expect([state, not_reviewed.map(({ reason }) => reason), calls()]).toEqual(["complete", leftOut, count]);
  });

  test("by way of the hint, which offers exclude only where that helps", async () => {
    const project = makeProject({ change: { "data.csv": large } });
    useParts(project);
    await expectRefusal(project, ["run"], 65, "list generated files under `exclude`");
    project.write(policy('exclude = ["*.csv"]\nrequire_reviewed = ["*.csv"]'));
    await expectRefusal(project, ["run"], 65, "or narrow `require_reviewed`.");
    project.write(policy('exclude = ["*.csv"]'));
    await runRoundIn(project);
    expect((await gateOf(project)).state).toBe("complete");
  });
});
