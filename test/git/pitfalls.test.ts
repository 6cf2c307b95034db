import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { gateOf, runRoundIn } from "../helpers/engine.ts";
import { makeMachine } from "../helpers/machine.ts";
import { BUGGY, makeProject, Project } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";
import { reviewer } from "../helpers/reviewers.ts";

async function dryRun(project: Project) {
  const { folder, round } = await runRoundIn(project, { dryRun: true });
  return { round, packet: project.packet(folder), workspace: `${folder}/workspace` };
}

function cloneOf(origin: Project, ...options: string[]): Project {
  const clone = new Project(origin.machine, "clone");
  clone.git("clone", "--quiet", ...options, `file://${origin.root}`, ".");
  return clone;
}

test("files with Korean names, quotes and bytes that are not UTF-8 are shown, copied and citable", async () => {
  const project = makeProject({ change: { "새 폴더/결제.js": "// BUG: one\n", 'q"t.js': "// BUG: two\n" } });
  if (process.platform === "linux")
    fs.writeFileSync(Buffer.from(`${project.root}/caf\xe9.js`, "latin1"), "// BUG: three\n");
  project.commit();
  const { findings, folder } = await runRoundIn(project);
  expect(findings.map(({ path }) => path)).toEqual([
    ...(process.platform === "linux" ? ["caf%E9.js"] : []),
    'q"t.js',
    "새 폴더/결제.js",
  ]);
  expect(findings.every((finding) => finding.class === "defect" && !finding.location_unreadable)).toBe(true);
  expect(project.packet(folder)).toContain("b/새 폴더/결제.js");
});

test("no git setting, attribute, replace ref or uncommitted edit changes the packet", async () => {
  const project = makeProject({
    base: { "long.js": "function outer() {\n1\n2\n3\n4\n5\n}\n" },
    change: { ...BUGGY, "long.js": "function outer() {\n1\n2\n3\n4\n6\n}\n" },
  });
  const plain = await dryRun(project);
  const settings = {
    "diff.external": "true",
    "diff.noprefix": "true",
    "color.ui": "always",
    "diff.context": "0",
    "diff.suppressBlankEmpty": "true",
    "diff.x.textconv": "true",
    "diff.x.xfuncname": "^1",
    "core.abbrev": "20",
    "diff.orderFile": "order",
  };
  for (const [key, value] of Object.entries(settings)) project.git("config", "--global", key, value);
  project.git("replace", project.git("rev-parse", "HEAD:app.js"), project.git("rev-parse", "main:app.js"));
  project.write({ ".git/info/attributes": "app.js -diff\nlong.js diff=x\n", order: "long.js\n", "app.js": "edited\n" });
  Object.assign(project.env, { GIT_EXTERNAL_DIFF: "true", GIT_DIFF_OPTS: "-u0" });
  const configured = await dryRun(project);
  expect(configured.packet).toBe(plain.packet);
  expect(project.read(`${configured.workspace}/head/app.js`)).toBe(BUGGY["app.js"]);
});

test("the workspace is the blobs, whatever .gitattributes says, and a symlink is a plain file", async () => {
  const project = makeProject({
    base: { "tests/a.js": "$Id$\n", "run.sh": "" },
    change: { ...BUGGY, ".gitattributes": "tests export-ignore\n*.js -diff ident text eol=crlf\n" },
  });
  fs.symlinkSync("/etc/hostname", project.path("link"));
  fs.rmSync(project.path("run.sh"));
  fs.symlinkSync("app.js", project.path("run.sh"));
  project.commit();
  const { packet, workspace } = await dryRun(project);
  expect(packet).toContain(`+${BUGGY["app.js"]}`);
  expect(project.read(`${workspace}/head/tests/a.js`)).toBe("$Id$\n");
  expect(project.read(`${workspace}/head/link`)).toBe("/etc/hostname");
  expect(fs.readdirSync(workspace)).toEqual(["base", "head"]);
  const [head, base] = ["head", "base"].map((side) => fs.lstatSync(`${workspace}/${side}/tests/a.js`));
  expect([head?.ino, (head?.mode ?? 0) & 0o222]).toEqual([base?.ino, 0]);
});

test.each(["..", ".git", ".GIT", ".g\u200Cit"])("a tree with a folder named %s is refused", async (name) => {
  const project = makeProject();
  const input = Buffer.concat([
    Buffer.from(`40000 ${name}\0`),
    Buffer.from(project.git("rev-parse", "HEAD^{tree}"), "hex"),
  ]);
  const tree = execFileSync("git", ["hash-object", "-w", "-t", "tree", "--literally", "--stdin"], {
    cwd: project.root,
    env: project.env,
    input,
  })
    .toString()
    .trim();
  await expect(
    runRoundIn(project, { head: project.git("commit-tree", "-p", "main", "-m", "x", tree) }),
  ).rejects.toThrow("unsafe path");
  expect(project.exists("docs")).toBe(false);
});

test.skipIf(process.platform !== "linux")("names that collide on a case-insensitive disk are reported", async () => {
  const project = makeProject({ change: { Makefile: "a", makefile: "b" } });
  expect((await project.ok("run")).stderr).toContain(
    '"Makefile" and "makefile" are one file on a case-insensitive disk',
  );
});

test("GIT_DIR from another repository's hook is ignored, and a linked worktree has its own head and series", async () => {
  const project = makeProject();
  const linked = new Project(project.machine, "linked");
  project.git("worktree", "add", "--quiet", "-b", "fix/login", linked.root, "main");
  const head = linked.commit(BUGGY);
  Object.assign(linked.env, {
    GIT_DIR: project.path(".git"),
    GIT_INDEX_FILE: project.path(".git/index"),
    GIT_WORK_TREE: project.root,
  });
  expect(await runRoundIn(linked)).toMatchObject({
    folder: linked.path("docs/reviews/fix+login/01-candidate"),
    round: { head },
  });
});

test("a shallow clone without the merge base is refused, and the fetch that it names helps", async () => {
  const clone = cloneOf(makeProject(), "--depth=1");
  const message = await expectRefusal(clone, ["run"], 65, "git fetch --unshallow");
  execFileSync("sh", ["-c", /git fetch.*/.exec(message)?.[0] ?? ""], {
    cwd: clone.root,
    env: clone.env,
    stdio: "ignore",
  });
  await runRoundIn(clone);
  expect((await gateOf(clone)).state).toBe("complete");
});

test("a shallow clone of one branch cannot pass by taking that branch for the default", async () => {
  const origin = makeProject({ change: BUGGY });
  origin.commit({ "more.js": "" });
  const clone = cloneOf(origin, "--depth=2");
  clone.configure({ reviewers: [reviewer("a", { findings: [] })] });
  await runRoundIn(clone, { base: "HEAD~" });
  expect((await gateOf(clone)).reasons).toEqual([expect.stringContaining("git fetch --unshallow")]);
});

test("a repository around this one has to ignore the records too, but an empty .git folder is none", async () => {
  const project = makeProject();
  project.write({ ".git/info/exclude": "/private/\n" });
  fs.mkdirSync(project.outside(".git"));
  await runRoundIn(project, { out: "private/01" });
  project.git("init", "--quiet", "..");
  await expect(runRoundIn(project, { out: "private/02" })).rejects.toMatchObject({
    hint: expect.stringContaining("/repo/private/"),
  });
});

test("a partial clone fetches what the diff needs", async () => {
  const origin = makeProject({ change: BUGGY });
  origin.git("config", "uploadpack.allowFilter", "true");
  expect((await dryRun(cloneOf(origin, "--filter=blob:none"))).packet).toContain("-export {};");
});

test.each(["main", "origin/main"])("only the branch's own change is reviewed when %s is behind", async (stale) => {
  const project = makeProject({ change: null });
  const old = project.git("rev-parse", "HEAD");
  const fork = project.commit({ "theirs.js": "" });
  project.git("update-ref", "refs/remotes/origin/main", stale === "main" ? fork : old);
  project.git("switch", "--quiet", "--create", "feature");
  project.commit(BUGGY);
  if (stale === "main") project.git("branch", "--force", "main", old);
  expect((await dryRun(project)).round.base).toBe(fork);
});

test("submodules, binaries, lock files and excludes are named, and the bug beside them is shown", async () => {
  const project = makeProject({
    base: { ".jaekit/spar.toml": 'exclude = ["dist/**"]\n', "moved.js": "a\nb\nc\nd\ne\nf\n" },
    change: {
      ...BUGGY,
      "package-lock.json": "a line of a lock file\n".repeat(30_000),
      "logo.png": Buffer.from([0, 1]),
      "dist/out.js": "minified\n",
      "moved.js": null,
      "dist/moved.js": "a\nb\nc\nd\ne\nsmuggled\n",
    },
  });
  project.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},vendor`);
  project.git("commit", "--quiet", "--message", "Point the submodule elsewhere");
  const { folder } = await runRoundIn(project);
  expect(project.packet(folder)).toMatch(
    /package-lock.json \(lock-file\)[\s\S]*add subtracts[\s\S]*smuggled[\s\S]*Subproject commit/,
  );
  expect(project.packet(folder)).not.toMatch(/a line of a lock file|minified/);
  expect((await gateOf(project)).not_reviewed).toEqual([
    { path: "dist/out.js", reason: "excluded" },
    { path: "logo.png", reason: "binary" },
    { path: "package-lock.json", reason: "lock-file" },
    { path: "vendor", reason: "submodule" },
  ]);
});

test("a lock file is shown if nothing else changed", async () => {
  const { packet, round } = await dryRun(makeProject({ change: { "yarn.lock": "left-pad 2\n" } }));
  expect([packet.includes("+left-pad 2"), round.omitted]).toEqual([true, []]);
});

test("lines are counted by line feeds only, and a defect far from the change blocks", async () => {
  const contract = (link: string) => ({ location: "head/long.js:200", link_kind: "contract", link }) as const;
  const project = makeProject({
    base: { "api.md": "one\rstill one\ntwo", "long.js": "//\n".repeat(300) },
    reviewers: [reviewer("a", { findings: [contract("api.md:2"), contract("api.md:3")] })],
  });
  expect((await runRoundIn(project)).findings.map(({ link }) => link)).toEqual(["api.md:2", ""]);
  expect((await project.ok("summary")).stdout).toMatch(/head\/long.js:200.*api.md:3 \(not confirmed\)/s);
});

test("a revision that is all digits is text", async () => {
  const project = makeProject();
  project.git("tag", "0012e30", "main");
  expect(project.round((await project.run("--base", "0012e30")).round).base).toBe(project.git("rev-parse", "main"));
});

test("a SHA-256 repository works", async () => {
  const project = new Project(makeMachine(), "repo");
  project.configure({ reviewers: [reviewer("a")] });
  project.git("init", "--quiet", "--object-format=sha256");
  project.commit({ "app.js": "" });
  project.commit(BUGGY);
  expect((await runRoundIn(project, { base: "HEAD~" })).findings).toHaveLength(1);
});
