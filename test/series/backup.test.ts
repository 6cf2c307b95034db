import fs from "node:fs";
import { expect, test, vi } from "vitest";
import { closeSeenFixed } from "../../src/series/close-fixed.ts";
import { writeGate } from "../../src/series/gate.ts";
import { locateFinding } from "../../src/series/locate-finding.ts";
import { restartSeries } from "../../src/series/restart.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { removeTree } from "../../src/support/files.ts";
import { makeTeam, pull, push, reject, review, seriesOf, TWO_BUGS, verify } from "../ci/team.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import { BUGGY, FIXED, makeProject, Project, SERIES } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";

const OPEN = ["01-candidate: defect a-F1 is open"];
const BACKUP = ".git/spar/series/feature";
const ELSEWHERE = `../worktree/${SERIES}`;

function addWorktree(project: Project): Project {
  const worktree = new Project(project.machine, "worktree");
  project.git("worktree", "add", "--quiet", "--force", worktree.root, "feature");
  return worktree;
}

test("after git clean a defect still blocks, a closed one stays closed, and nothing is paid again", async () => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  project.git("clean", "-xfdq");
  expect(await project.gate()).toMatchObject({ state: "blocked", reasons: OPEN });
  project.git("clean", "-xfdq");
  await reject(project, "a-F1");
  project.git("clean", "-xfdq");
  expect((await runRound({}, project.host)).isNew).toBe(false);
  expect((await gateOf(project)).state).toBe("complete");
  expect(project.git("status", "--porcelain")).toBe("");
});

test("records outlive their worktree, and only a restart leaves the defect behind", async () => {
  const project = makeProject({ change: BUGGY });
  const worktree = addWorktree(project);
  await runRoundIn(worktree);
  project.git("worktree", "remove", worktree.root);
  expect((await runRound({}, project.host)).isNew).toBe(false);
  removeTree(project.path(`${SERIES}/01-candidate`));
  expect((await gateOf(project)).reasons).toEqual(OPEN);
  await restartSeries({ userQuote: "start again" }, project.host);
  project.git("clean", "-xfdq");
  expect(await gateOf(project)).toMatchObject({ open_findings: [], restarts: [{ open_findings: 1 }] });
});

test("two worktrees that write apart keep each other's lines", async () => {
  const project = makeProject({ change: TWO_BUGS });
  const worktree = addWorktree(project);
  await runRoundIn(project);
  await gateOf(worktree);
  await reject(project, "a-F1");
  await reject(worktree, "a-F2");
  for (const each of [project, worktree]) {
    expect((await gateOf(each)).state).toBe("complete");
    expect(seriesOf(each).rounds[0]?.ledger.map(({ finding }) => finding)).toEqual(["a-F1", "a-F2"]);
  }
});

test("a series without a backup, as 0.1.0 wrote it, gets one at the gate, and verify makes none", async () => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  project.dropBackups();
  const before = project.fingerprint();
  await verify(project, { base: "main" });
  expect(project.fingerprint()).toEqual(before);
  await writeGate({}, project.host);
  project.git("clean", "-xfdq");
  expect((await gateOf(project)).reasons).toEqual(OPEN);
});

test("verify writes nothing after a pull, and a round that the pull renamed keeps its new name", async () => {
  const { author, clone } = makeTeam({ change: BUGGY });
  const other = clone();
  await review(other);
  await review(author);
  await push(author);
  await pull(other);
  const names = () => seriesOf(other).rounds.map(({ name }) => name);
  const [pulled, before] = [names(), other.fingerprint()];
  await verify(other);
  expect(other.fingerprint()).toEqual(before);
  other.git("clean", "-xfdq");
  expect((await gateOf(other)).open_findings).toHaveLength(2);
  expect(names()).toEqual(pulled);
});

test("damage blocks, whether it is in the series or in all that is left of it", async () => {
  const project = makeProject();
  await runRoundIn(project);
  const damaged = expect.arrayContaining([expect.stringContaining("findings.json cannot be read")]);
  project.write({ [`${SERIES}/01-candidate/findings.json`]: "{" });
  expect((await writeGate({}, project.host)).gate.reasons).toEqual(damaged);
  project.git("clean", "-xfdq");
  expect((await gateOf(project)).state).toBe("complete");
  project.write({ [`${BACKUP}/01-candidate/findings.json`]: "{" });
  expect((await writeGate({}, project.host)).gate.state).toBe("complete");
  expect(project.read(`${BACKUP}/01-candidate/findings.json`)).toBe("[]\n");
  project.write({ [`${BACKUP}/01-candidate/findings.json`]: "{" });
  project.git("clean", "-xfdq");
  expect((await gateOf(project)).reasons).toEqual(damaged);
});

test("tracked records never enter the backup", async () => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  project.dropBackups();
  project.git("add", "--force", SERIES);
  await writeGate({}, project.host);
  await reject(project, "a-F1");
  expect(project.exists(BACKUP)).toBe(false);
});

test("a read-only git directory costs a notice, and no review", async () => {
  const project = makeProject();
  const mkdir = fs.mkdirSync;
  const readOnly = vi.spyOn(fs, "mkdirSync").mockImplementation((folder, options) => {
    if (String(folder).includes("/.git/")) throw Object.assign(new Error("read-only"), { code: "EROFS" });
    return mkdir(folder, options);
  });
  const notify = vi.fn();
  await runRound({}, { ...project.host, notify }).finally(() => readOnly.mockRestore());
  expect(notify).toHaveBeenCalledWith(expect.stringContaining("backup in the git directory is not up to date"));
  expect((await gateOf(project)).state).toBe("complete");
});

test.each([{ round: `${ELSEWHERE}/01-candidate` }, { series: ELSEWHERE }])(
  "a decision in another worktree's stale copy comes after the earlier one: %o",
  async (where) => {
    const project = makeProject({ change: BUGGY });
    await runRoundIn(project);
    await gateOf(addWorktree(project));
    await reject(project, "a-F1", "earlier");
    const { recorded } = await locateFinding({ ...where, finding: "a-F1" }, project.host);
    await triageIn(project, recorded.folder, "a-F1", { disposition: "reject", evidence: "later" });
    await gateOf(project);
    expect(recorded.ledger).toHaveLength(1);
    expect(seriesOf(project).rounds[0]?.ledger).toMatchObject([{ evidence: "earlier" }, { evidence: "later" }]);
  },
);

/** The worktree's copy has the first of two rounds, each with a defect. */
async function withStaleWorktree(): Promise<Project> {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  await gateOf(addWorktree(project));
  project.commit({ "more.js": "// BUG: more is less\n" });
  await runRoundIn(project);
  return project;
}

test.each([".", ".."])("a restart in another worktree's stale copy leaves every round behind, from %s", async (cwd) => {
  const project = await withStaleWorktree();
  const request = { series: project.path(ELSEWHERE), userQuote: "start again" };
  expect((await restartSeries(request, { ...project.host, cwd: project.path(cwd) })).rounds).toHaveLength(2);
  expect((await gateOf(project)).open_findings).toEqual([]);
});

test("a defect that was closed since is not closed again in another worktree's stale copy", async () => {
  const project = makeProject({ change: BUGGY, reviewers: [reviewer("a", { rechecks: true })] });
  await runRoundIn(project);
  project.commit(FIXED);
  await runRoundIn(project);
  await gateOf(addWorktree(project));
  await closeSeenFixed({}, project.host);
  await expect(closeSeenFixed({ series: ELSEWHERE }, project.host)).rejects.toThrow("no unclosed defect");
});

test.each([{ round: "02-fixes", series: ELSEWHERE }, { round: `${ELSEWHERE}/02-fixes` }])(
  "a round that another worktree's copy lacks is found: %o",
  async (where) => {
    const project = await withStaleWorktree();
    const { recorded } = await locateFinding({ ...where, finding: "a-F1" }, project.host);
    expect(recorded.folder).toBe(project.path(`${ELSEWHERE}/02-fixes`));
  },
);

test.each([
  { round: `${SERIES}/01-candidate` },
  { round: "01-candidate" },
  { round: "feature/01-candidate" },
  { round: "01-candidate", series: "feature" },
])("a name that the restore gives to another round is refused: %o", async (where) => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  // As if both had run at once: the worktree saw no backup, and wrote it last.
  project.dropBackups();
  await runRoundIn(addWorktree(project));
  await expect(locateFinding({ ...where, finding: "a-F1" }, project.host)).rejects.toThrow("has become another round");
  expect((await gateOf(project)).open_findings).toHaveLength(2);
});
