import fs from "node:fs";
import { expect, test } from "vitest";
import { npmAddressOf, parseGitSource } from "../../src/setup/ci/source/git-source.ts";
import { findInstalledSource } from "../../src/setup/ci/source/installed-source.ts";
import { TARBALL } from "../../src/setup/ci/source/tarball.ts";
import { makeProject, Project } from "../helpers/project.ts";
import { initCi, pack, SOURCE } from "./helpers.ts";

const CHECK = ".github/workflows/spar.yml";

test.each([
  ["acme/spar@release/1.0", "git+https://github.com/acme/spar.git#release/1.0"],
  ["git@github.com:acme/spar.git#v1", "git+https://github.com/acme/spar.git#v1"],
  ["git+ssh://git@example.org:2222/a/b/spar.git#v1", "git+https://example.org/a/b/spar.git#v1"],
  ["https://me:p%40ss@example.org:8443/a/spar/?token=x#v1", "git+https://example.org:8443/a/spar.git#v1"],
  ["acme/spar", undefined],
  ["spar-review@0.1.0", undefined],
  ["https://example.org/a/spar.git", undefined],
  ["http://example.org/a/spar.git#v1", undefined],
  ["git+file:///srv/spar#v1", undefined],
  ["work:acme/spar#v1", undefined],
  ["acme/spar@$(id)", undefined],
  ["acme/spar@v1 # x", undefined],
])("the source %s", (text, expected) => {
  const source = parseGitSource(text);
  expect(source && npmAddressOf(source)).toBe(expected);
});

test("a clone pins its remote and commit, without the password, and only a commit that the remote has", async () => {
  const project = makeProject({ change: null });
  const clone = new Project(project.machine, "spar");
  clone.git("clone", "--quiet", project.root, ".");
  clone.git("remote", "set-url", "origin", "https://me:hunter2@github.com/acme/spar.git");
  await initCi(project, { packageRoot: clone.root });
  expect(project.read(CHECK)).toContain(`uses: acme/spar@${clone.git("rev-parse", "HEAD")} `);
  expect(project.read(CHECK)).not.toContain("hunter2");

  clone.write({ "lib/node_modules/spar-review/package.json": "{}" });
  expect(await findInstalledSource(clone.path("lib/node_modules/spar-review"), project.host)).toBeUndefined();
  clone.commit();
  expect(await findInstalledSource(clone.root, project.host)).toBeUndefined();
});

test("npm's record of a git install is a source, for GitHub only if it lies there", async () => {
  const project = makeProject({ change: null });
  const packages = { "node_modules/spar-review": { resolved: "git+ssh://git@example.org/a/spar.git#193c1e1" } };
  project.write({ [project.outside("node_modules/.package-lock.json")]: JSON.stringify({ packages }) });
  const packageRoot = project.outside("node_modules/spar-review");
  await expect(initCi(project, { packageRoot })).rejects.toThrow("no published commit");
  await initCi(project, { packageRoot, forge: "gitlab" });
  expect(project.read(".gitlab/spar.yml")).toContain(" git+https://example.org/a/spar.git#193c1e1)");
});

test("without a usable source it writes nothing and names the flag; on a terminal it asks", async () => {
  const project = makeProject({ change: null });
  const old = pack(project, ["bin/spar.cjs"]);
  project.write({ "text.tgz": "text" });
  const before = project.fingerprint();
  const hint = expect.stringContaining("--source OWNER/REPO@REF");
  await expect(initCi(project, {})).rejects.toMatchObject({ hint });
  await expect(initCi(project, { ask: async () => undefined })).rejects.toMatchObject({ hint });
  await expect(initCi(project, { source: "https://me:hunter2@example.org/a/b#v1" })).rejects.toThrow(
    /^The source is not a repository on GitHub\.$/,
  );
  await expect(initCi(project, { forge: "gitlab", source: SOURCE })).rejects.toThrow("names no host");
  for (const source of [old, "text.tgz"]) await expect(initCi(project, { source })).rejects.toThrow("not a package");
  await expect(initCi(project, { source: "missing.tgz" })).rejects.toThrow("does not exist");
  expect(project.fingerprint()).toEqual(before);
  await initCi(project, { ask: async () => SOURCE });
  expect(project.read(CHECK)).toContain(`uses: ${SOURCE} `);
});

test("a tarball is copied, added although git ignores it, and is the source from then on", async () => {
  const project = makeProject({ base: { ".gitignore": "*.tgz\n" }, change: null });
  const source = pack(project);
  const { steps } = await initCi(project, { source });
  expect(fs.readFileSync(project.path(TARBALL))).toEqual(fs.readFileSync(source));
  for (const [, ...args] of steps[0]?.commands ?? []) project.git(...args);
  expect(project.git("ls-tree", "-r", "--name-only", "add-spar")).toContain(TARBALL);
  expect((await initCi(project, {})).files.map(({ state }) => state)).toEqual(["ready", "ready", "ready", "ready"]);
});
