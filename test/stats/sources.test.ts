import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import type { Stats } from "../../src/formats/schemas/stats.ts";
import { readStats } from "../../src/report/stats/read-stats.ts";
import { amend } from "../carry/scene.ts";
import { makeTeam, push, REF, reject, review, TWO_BUGS } from "../ci/team.ts";
import { cloneFrozenRemote, frozenPath } from "../helpers/frozen.ts";
import { BUGGY, makeProject, Project, SERIES } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { expectToMatchSchema } from "../helpers/schemas.ts";

const ORIGINAL = fileURLToPath(new URL("../../../shared/data/original-series/series", import.meta.url));
const statsOf = (project: Project) => readStats({}, project.host);

test("a series counts once, however many names and copies it has, and nothing is changed", async () => {
  const reviewers = [reviewer("a"), reviewer("b", { rechecks: "present" })];
  const { author, clone } = makeTeam({ change: TWO_BUGS, reviewers });
  await review(author);
  // The ref has these lines without the machine's path.
  await reject(author, "a-F1", `see ${author.path("app.js")}`);
  await reject(author, "a-F2");
  await author.spar("appeal");
  await push(author);
  author.git("branch", "--move", "renamed");
  await push(author);
  const expected = {
    series: 1,
    rounds: 1,
    calls: 3,
    appeal_calls: 1,
    defects: { found: 2, judged_real: 2 },
    left_out: [],
  };

  const before = author.fingerprint();
  const stats = await author.json<Stats>("stats");
  expect(author.fingerprint()).toEqual(before);
  expectToMatchSchema("stats", stats);
  expect(stats).toMatchObject(expected);
  expect((await author.ok("stats")).stdout.replace(/ +\d+s\b/g, " TIME")).toMatchInlineSnapshot(`
    "1 round in 1 series

    Changes  1 reviewed, 1 blocked by a finding (100%), 0 with a defect fixed
    Defects  2 found: 0 fixed, 0 rejected, 0 deferred, 2 open
             On appeal, judges found 2 real and 0 mistaken
    Calls    3, including 0 that failed and 1 appeal
    Cost     unknown (no cost is on record for 3 of 3 calls)
    Time TIME of waiting, TIME for an average round
    Carried  no reused review is on record

    Reviewer  Calls  Failed  Time     Cost
    a             1       0 TIME  unknown
    b             2       0 TIME  unknown

    Reviewer  Defects  Fixed  Rejected  Judged real  Compared  Alone  Alone, fixed
    a               2      0         0            2         1      0             0
    b               2      0         0            0         1      0             0

    Judged real: the author rejected the defect, and a judge found it real on appeal.
    Compared: its rounds that another reviewer completed too.
    Alone: defects in those rounds that no other reviewer reported. The fixed ones
    are what you risk missing without it.
    "
  `);

  const stranger = clone("--no-local");
  expect(await statsOf(stranger)).toMatchObject(expected);
  expect([stranger.git("for-each-ref", "refs/spar"), stranger.exists("docs")]).toEqual(["", false]);
});

test("a deleted branch counts after a clean, and so does a series in another working tree", async () => {
  const project = makeProject({ change: BUGGY });
  await review(project);
  project.git("switch", "--quiet", "main");
  project.git("branch", "-D", "feature");
  project.git("clean", "-fdxq");
  const other = new Project(project.machine, "other");
  project.git("worktree", "add", "--quiet", "-b", "fix/login", other.root);
  other.commit({ "login.js": "export {};\n" });
  await review(other);
  const expected = { remote: null, series: 2, changes: { reviewed: 2, blocked: 1 } };
  expect(await statsOf(project)).toMatchObject(expected);
  fs.rmSync(project.path(".git/spar/series/fix+login"), { recursive: true });
  expect(await statsOf(project)).toMatchObject(expected);
});

test("a reviewer or a judge that could not be started is no call", async () => {
  const project = makeProject({ change: BUGGY });
  project.configure({ reviewers: [reviewer("a"), reviewer("b", {}, { argv: [project.path("app.js")] })] });
  await review(project);
  await reject(project, "a-F1");
  await project.spar("appeal");
  expect(project.read(`${SERIES}/01-candidate/ledger.jsonl`)).toContain("cannot be executed");
  expect(await statsOf(project)).toMatchObject({ calls: 1, calls_of_unknown_cost: 1, reviewers: [{ name: "a" }] });
});

test("a review that the gate carried whole counts once, beside one that was carried in part", async () => {
  const project = makeProject({ change: { "a.js": "1\n", "b.js": "1\n" } });
  const carriedAfterGate = async () => {
    await project.spar("gate");
    return (await statsOf(project)).carried;
  };
  await review(project);
  amend(project, { "a.js": "2\n" });
  expect(await carriedAfterGate()).toEqual({ whole: 0, rounds: 0, files: 0 });
  await review(project);
  expect(await carriedAfterGate()).toEqual({ whole: 0, rounds: 1, files: 1 });
  project.git("commit", "--quiet", "--amend", "--message", "Reworded");
  expect(await carriedAfterGate()).toEqual({ whole: 1, rounds: 1, files: 1 });
  fs.cpSync(project.path(SERIES), project.path(`${SERIES}-copy`), { recursive: true });
  expect((await project.ok("stats")).stdout).toContain(
    "Carried  at least 2 reviews reused for new commits: 1 whole, 1 in part (1 file)\n",
  );
  expect((await readStats({ since: new Date("2999-01-01") }, project.host)).carried.whole).toBe(0);
  project.write({ [`${SERIES}/gate.json`]: "{", [`${SERIES}-copy/gate.json`]: null });
  expect(await statsOf(project)).toMatchObject({ series: 1, carried: { whole: 0 }, left_out: [] });
});

test("offline it says so, and counts the refs that it has", async () => {
  const { author, remote } = makeTeam();
  await review(author);
  await push(author);
  author.dropBackups();
  for (const folder of [remote.root, author.path(SERIES)]) fs.rmSync(folder, { recursive: true });
  const { stdout, stderr } = await author.ok("stats", "--json");
  expect(JSON.parse(stdout)).toMatchObject({ series: 1, remote: { name: "origin", problem: expect.any(String) } });
  expect(stderr).toContain("Could not fetch from origin, so only this clone's records are counted.");
});

test("malformed refs are named, and the others count, in a partial clone too", async () => {
  const { author, remote } = makeTeam();
  await review(author);
  await push(author);
  const commit = (ref: string, files: Record<string, string>) => {
    const scratch = new Project(author.machine, ref);
    scratch.git("init", "--quiet", "--template=");
    scratch.commit(files);
    scratch.git("push", "--quiet", remote.root, `HEAD:refs/spar/${ref}`);
  };
  const format = (version: number) => ({ "format.json": `{"schema":"spar-shared-ref/v${version}"}` });
  commit("broken", { ...format(1), "01-candidate/round.json": "{" });
  commit("deep", { ...format(1), "01-candidate/round.json/x": "" });
  commit("later", format(2));
  remote.git("update-ref", "refs/spar/blob", remote.git("rev-parse", `${REF}:format.json`));
  remote.git("config", "uploadpack.allowFilter", "true");
  const clone = new Project(author.machine, "partial");
  clone.git("clone", "--quiet", "--template=", "--filter=blob:none", `file://${remote.root}`, ".");
  const countPacks = () =>
    fs.readdirSync(clone.path(".git/objects/pack")).filter((name) => name.endsWith(".pack")).length;
  const earlier = countPacks();
  expect(await statsOf(clone)).toMatchObject({
    series: 1,
    left_out: [
      { source: "refs/spar/blob on origin", problem: "it does not point to a commit" },
      { source: "refs/spar/broken on origin", problem: "01-candidate/round.json: it is not valid JSON" },
      { source: "refs/spar/deep on origin", problem: '"01-candidate/round.json" is not a record file' },
      { source: "refs/spar/later on origin", problem: expect.stringContaining("Upgrade spar") },
    ],
  });
  // git makes a pack for each object that it has to fetch afterwards.
  expect(countPacks()).toBeLessThanOrEqual(earlier + 1);
});

test("a damaged series is named and left out, and so is a damaged round that a restart left behind", async () => {
  const project = makeProject();
  await review(project);
  project.write({ [`${SERIES}/01-candidate/findings.json`]: "[" });
  const problem = "01-candidate/findings.json: it is not valid JSON";
  expect((await project.ok("stats")).stdout).toBe(`No round is recorded.\n\nLeft out ${SERIES}: ${problem}\n`);
  project.dropBackups();
  await project.ok("restart", "--user-quote", "start again");
  expect((await statsOf(project)).left_out).toEqual([{ source: `${SERIES}/01-candidate`, problem }]);
});

test("the folder and the ref that 0.1 wrote are read, and a restart begins another change", async () => {
  const project = makeProject();
  fs.cpSync(frozenPath("v0.1", "series/feature"), project.path(SERIES), { recursive: true });
  const clone = cloneFrozenRemote("v0.1");
  for (const each of [project, clone])
    expect(await statsOf(each)).toMatchObject({
      series: 1,
      rounds: 3,
      changes: { reviewed: 2, blocked: 2 },
      left_out: [],
    });
});

test.skipIf(!fs.existsSync(ORIGINAL))("a series of the original spar is read", async () => {
  const project = makeProject();
  fs.cpSync(ORIGINAL, project.path("docs/reviews/legacy"), { recursive: true });
  expect(await statsOf(project)).toMatchObject({
    rounds: 5,
    changes: { reviewed: 1, blocked: 1 },
    cost_usd: null,
    reviewers: [{ name: "host", calls: 5, alone: null }],
    left_out: [],
  });
});
