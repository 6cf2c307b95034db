import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { openRepository } from "../../src/git/repository.ts";
import { buildWorkspaces } from "../../src/workspace/build.ts";
import { findAltered } from "../../src/workspace/check.ts";
import { layOutWorkspace, readTrees } from "../../src/workspace/layout.ts";
import { makeProject, type Project } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";

/** A commit of `width ** depth` copies of a file, or else of a submodule, which git lists fastest, made of a handful of objects. */
function commitCopies(project: Project, file: string | undefined, width: number, depth: number): string {
  let entry = file ? `100644 blob ${project.git("rev-parse", `HEAD:${file}`)}` : `160000 commit ${"1".repeat(40)}`;
  for (let level = 0; level < depth; level++) {
    const input = Array.from({ length: width }, (_, index) => `${entry}\t${index}\n`).join("");
    entry = `040000 tree ${execFileSync("git", ["mktree"], { cwd: project.root, env: project.env, input }).toString().trim()}`;
  }
  return project.git("commit-tree", "-p", "main", "-m", "Copies", entry.slice("040000 tree ".length));
}

test("a workspace or packet over a limit is refused before anything is written", async () => {
  const project = makeProject({ change: { big: `${"x".repeat(999)}\n`.repeat(1000) } });
  project.env.NODE_OPTIONS = "--max-old-space-size=100";
  await expectRefusal(
    project,
    ["run", "--head", commitCopies(project, undefined, 1000, 4)],
    65,
    "limit is 1000000 files",
  );
  await expectRefusal(
    project,
    ["run", "--head", commitCopies(project, "big", 100, 2)],
    65,
    "10 GB. The limit is 1000000 files or 8 GB",
  );
  await expectRefusal(project, ["run", "--head", commitCopies(project, "big", 40, 1)], 65, "over the limit of 32 MB");
});

test("codex's own limit in characters is kept too", async () => {
  const project = makeProject({
    change: { big: `${"x".repeat(999)}\n`.repeat(1100) },
    reviewers: [{ preset: "codex", max_packet_bytes: 2_000_000 }],
  });
  expect((await project.ok("run", "--dry-run")).stderr).toContain("codex gets 2 parts");
});

test("a large workspace is removed like a small one", async () => {
  const project = makeProject({ change: { empty: "" } });
  expect((await project.run("--head", commitCopies(project, "empty", 35, 2))).reviewers.a?.status).toBe("completed");
  expect(fs.readdirSync(project.outside("tmp"))).toEqual([]);
});

test("a private copy shares no inode, and an edit of the same size is found by content", async () => {
  const project = makeProject({ base: { "same.txt": "one\n" } });
  const repo = await openRepository(project.host);
  const files = layOutWorkspace(await readTrees(repo, { base: "main", head: "HEAD" }));
  const copyOf = (name: string, isPrivate: boolean) => ({ folder: project.outside(name), isPrivate });
  const [shared, view, own] = [copyOf("shared", false), copyOf("view", false), copyOf("own", true)];
  await buildWorkspaces(repo, files, [shared, view, own], project.host.signal);
  expect([shared, view, own].map(({ folder }) => fs.statSync(`${folder}/head/same.txt`).nlink)).toEqual([4, 4, 2]);

  fs.chmodSync(`${own.folder}/base/same.txt`, 0o644);
  fs.writeFileSync(`${own.folder}/base/same.txt`, "two\n");
  expect([shared, view, own].map((copy) => findAltered(copy, files))).toEqual([undefined, undefined, "head/same.txt"]);
});
