import { expect, test } from "vitest";
import { findForkPoint } from "../../src/git/fork-point.ts";
import { openRepository } from "../../src/git/repository.ts";
import { makeTeam, pull, push } from "../ci/team.ts";
import { runRoundIn } from "../helpers/engine.ts";
import { makeProject, Project } from "../helpers/project.ts";

type Point = "old" | "theirs" | "own" | "head";

/** The history is old, theirs, own, head. The local main is at old, and each remote's main where the case puts it. */
test.each<[string, Record<string, Point>, Point, string?]>([
  ["a fork that is behind its upstream", { origin: "old", upstream: "theirs" }, "theirs"],
  ["an upstream that is behind", { origin: "theirs", upstream: "old" }, "theirs"],
  ["an upstream that the local main pulls from", { origin: "old", company: "theirs" }, "theirs", "company"],
  ["an only remote with another name", { github: "theirs" }, "theirs"],
  ["a contributor's remote", { origin: "theirs", contributor: "own" }, "theirs"],
  ["several remotes, none of them origin", { one: "own", two: "own" }, "old"],
  ["an upstream that has the head already", { origin: "old", upstream: "head" }, "old"],
])("where the change starts with %s", async (_, remotes, expected, tracked) => {
  const project = makeProject({ change: null });
  const old = project.commit();
  project.git("switch", "--quiet", "--create", "feature");
  const ids = { old, theirs: project.commit(), own: project.commit(), head: project.commit() };
  for (const [name, point] of Object.entries(remotes)) {
    project.git("remote", "add", name, project.outside(name));
    project.write({ [`.git/refs/remotes/${name}/main`]: `${ids[point]}\n` });
  }
  if (tracked) project.git("branch", "--set-upstream-to", `${tracked}/main`, "main");
  const fork = await findForkPoint(await openRepository(project.host), ids.head);
  expect(fork).toMatchObject({ commit: ids[expected], isOnBranch: false });
});

test("merging the upstream into a fork that has work of its own is the branch's change", async () => {
  const project = makeProject();
  project.git("update-ref", "refs/remotes/upstream/main", "feature");
  project.git("switch", "--quiet", "main");
  const ours = project.commit({ "ours.js": "" });
  project.git("update-ref", "refs/remotes/origin/main", ours);
  project.git("switch", "--quiet", "--create", "sync");
  project.git("merge", "--quiet", "--no-edit", "upstream/main");
  expect((await runRoundIn(project, { dryRun: true })).round.base).toBe(ours);
});

test("push and pull use the only remote, whatever its name", async () => {
  const { author, clone } = makeTeam();
  const other = clone();
  for (const project of [author, other]) project.git("remote", "rename", "origin", "github");
  await runRoundIn(author);
  await push(author);
  expect((await pull(other)).received.rounds).toBe(1);
});

test.each(["blob:none", "tree:0"])("a sparse %s clone gets all missing content in one fetch", async (filter) => {
  const files = Object.fromEntries(Array.from({ length: 600 }, (_, index) => [`far/${index}`, `${index}\n`]));
  const origin = makeProject({ base: files });
  origin.git("config", "uploadpack.allowFilter", "true");
  const clone = new Project(origin.machine, "clone");
  clone.git("clone", "--quiet", "--sparse", "--origin=github", `--filter=${filter}`, `file://${origin.root}`, ".");
  clone.git("rev-parse", "github/main^{tree}^{tree}");
  const log = clone.outside("fetches");
  clone.git("config", "remote.github.uploadpack", `echo >>'${log}'; git upload-pack`);
  const { folder } = await runRoundIn(clone, { dryRun: true, base: "github/main" });
  expect([clone.read(log), clone.read(`${folder}/workspace/base/far/599`)]).toEqual(["\n", "599\n"]);
});
