import { expect, test } from "vitest";
import { commitAll, restoreFiles } from "../../src/git/checkpoint.ts";
import { openRepository } from "../../src/git/repository.ts";
import { findWithheldInCommits } from "../../src/git/withheld/in-commits.ts";
import { hasUncommittedWork, screenSnapshot, treeWithWithheld } from "../../src/git/withheld/screen.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { AWS_KEY_ID, FAKE, GITHUB_TOKEN, PRIVATE_KEY } from "../helpers/credentials.ts";
import { makeProject, type Project } from "../helpers/project.ts";
import { shellReviewer } from "../helpers/reviewers.ts";

const EXCLUDING = { ".jaekit/spar.toml": 'exclude = [".env*", "dumps/"]\n' };

async function reasonsIn(project: Project) {
  const { withheld } = await screenSnapshot(await openRepository(project.host), "worktree");
  return Object.fromEntries(withheld.map(({ path, reason }) => [path, reason]));
}

test.each(["worktree", "staged"] as const)(
  "--%s sends the code without credentials, and names the files",
  async (snapshot) => {
    const project = makeProject({ base: EXCLUDING });
    const seen = project.outside("seen");
    project.configure({ reviewers: [shellReviewer("a", `grep -r "" head "$PROMPT" > ${seen}; review`)] });
    const held = { deploy: PRIVATE_KEY, ".env.local": "A=Fake0123", "dumps/users.sql": "Fake0123" };
    project.write({ ...held, "app.js": `login("${GITHUB_TOKEN}"); // BUG: it is pasted in\n` });
    if (snapshot === "staged") project.git("add", "--all");
    const notices: string[] = [];

    const { recorded } = await runRound({ snapshot }, { ...project.host, notify: (text) => notices.push(text) });

    expect(project.read(seen)).toContain('head/app.js:login("[masked]");');
    expect(project.read(seen)).not.toMatch(FAKE);
    expect(recorded.findings).toMatchObject([{ claim: "it is pasted in" }]);
    for (const file of [...Object.keys(held), "app.js"]) expect(notices.join()).toContain(`"${file}"`);
  },
);

test("nobody is paid when all that changed is withheld", async () => {
  const project = makeProject({ base: EXCLUDING });
  project.write({ "dumps/users.sql": "rows" });
  await expect(runRound({ snapshot: "worktree" }, project.host)).rejects.toThrow("There is no uncommitted change");
});

test("samples, and credentials that are committed already, hold nothing back", async () => {
  const fixtures = { "a.js": `"${GITHUB_TOKEN}"\n`, "old.pem": PRIVATE_KEY, "old/.env": "A=1\n" };
  const project = makeProject({ base: { ".gitignore": ".env.*\n", ...fixtures } });
  project.write({
    ".gitignore": ".env.*\n!.env.example\n",
    ".env.example": "KEY=\n",
    "a.js": `"${GITHUB_TOKEN}"; more\n`,
  });
  project.write({ "old.pem": null, "key.js": `\`${PRIVATE_KEY}\``, "old/.env": null, "new/.env": "A=1\n" });
  expect(await reasonsIn(project)).toEqual({});

  project.env.PAY_API_KEY = "pay-0123456789abcdef";
  project.env.CACHE_KEY = "linux-node-twenty";
  project.write({
    "a.js": `"${GITHUB_TOKEN}", "${AWS_KEY_ID}"`,
    "b.js": "pay('pay-0123456789abcdef')",
    "c.yml": "key: linux-node-twenty",
  });
  project.write({ "d.ps1": Buffer.from(`\uFEFF$key = "${AWS_KEY_ID}"`, "utf16le") });
  expect(Object.keys(await reasonsIn(project))).toEqual(["a.js", "b.js", "d.ps1"]);
});

test.each([
  ["overwritten", { ".gitignore": "dist\n" }, ".gitignore"],
  ["deleted", { ".gitignore": null }, ".gitignore"],
  ["overruled from below", { "설정/.gitignore": "!private/\n" }, "설정/.gitignore"],
])("ignored files stay out of every commit when the rules are %s", async (_, edit, rules) => {
  const project = makeProject({ base: { ".gitignore": "private/\n" } });
  const repo = await openRepository(project.host);
  project.write({ "설정/private/notes.txt": "mine", ...edit });
  expect(await reasonsIn(project)).toEqual({ "설정/private/notes.txt": "ignored", [rules]: "ignore-rules" });
  for (const name of ["one.js", "two.js"]) {
    project.write({ [name]: name });
    expect(await commitAll(repo, "Work")).toEqual({});
  }
  expect(project.git("diff", "--name-only", "HEAD~2", "HEAD")).toBe("one.js\ntwo.js");
  expect(await hasUncommittedWork(repo)).toBe(false);
});

test("what an implementer has staged by force is unstaged, also before the first commit", async () => {
  const project = makeProject({ change: null });
  project.git("switch", "--quiet", "--orphan", "new");
  project.write({ ".gitignore": "*.local\n", "db.local": "mine", ".env": "A=1", "a.js": "code" });
  project.git("add", "--force", ".");
  await commitAll(await openRepository(project.host), "Work");
  expect(project.git("ls-files")).toBe(".gitignore\na.js");
});

test("a revert keeps files with credentials, even one that the undone rules had hidden", async () => {
  const project = makeProject();
  const kept = { ".env": "A=1", deploy: PRIVATE_KEY, "app.js": `login("${GITHUB_TOKEN}")` };
  project.write({ ...kept, ".gitignore": ".env\n", "new.js": "code" });
  await restoreFiles(await openRepository(project.host), "HEAD");
  expect(Object.keys(kept).map((file) => project.read(file))).toEqual(Object.values(kept));
  expect([".gitignore", "new.js"].filter((file) => project.exists(file))).toEqual([]);
});

test("an ignored file is held back whatever its name, unless the new rules let it in as a sample", async () => {
  const project = makeProject({ base: { ".gitignore": "data/\nnode_modules/\n.env*\n*.json\n" } });
  const exposed = [".env.defaults", "data/.env.sample", "data/customers_sample.csv", "node_modules/a/schema.js"];
  project.write(Object.fromEntries([...exposed, ".env.example", "app.sample.json"].map((file) => [file, file])));
  project.git("add", "--force", ".env.example", "node_modules");
  expect(await reasonsIn(project)).toEqual({ "node_modules/a/schema.js": "ignored" });

  project.write({ ".gitignore": "!.env.example\n!*.sample.json\n", "data/.gitignore": "!*\n" });
  const reasons = await reasonsIn(project);
  expect(Object.keys(reasons).filter((file) => !file.endsWith(".gitignore"))).toEqual(exposed);
  expect(reasons[".gitignore"]).toBe("ignore-rules");
});

test.each([
  ["UTF-16LE", (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["UTF-16BE", (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
  ["ASCII behind a UTF-16 mark", (text: string) => Buffer.from(`\xFF\xFE${text}`, "latin1")],
])("a token in %s is masked, and the copy has the same encoding", async (_, encode) => {
  const project = makeProject();
  project.write({ "a.ps1": encode(`login "${GITHUB_TOKEN}"\n`), "masked.ps1": encode('login "[masked]"\n') });
  const { tree } = await screenSnapshot(await openRepository(project.host), "worktree");
  expect(project.git("rev-parse", `${tree}:a.ps1`)).toBe(project.git("hash-object", "masked.ps1"));
});

test.each([
  ["!example.env", "example.env"],
  ["!sample.config.json", "sample.config.json"],
  ["!*example.env", "example.env"],
  ["!.env.example*", ".env.example"],
])("the rule %s lets a sample in", async (rule, sample) => {
  const rules = "*.env\n.env*\n*.json\n";
  const project = makeProject({ base: { ".gitignore": rules } });
  project.write({ ".gitignore": `${rules}${rule}\n`, [sample]: "KEY=\n" });
  expect(await reasonsIn(project)).toEqual({});
});

test("a rule that names a sample lets in nothing else that it matches", async () => {
  const project = makeProject({ base: { ".gitignore": "*.json\n" } });
  project.write({ ".gitignore": "*.json\n!default*\n", "defaults.json": "{}", "default-logins.json": "[]" });
  expect(await reasonsIn(project)).toEqual({ ".gitignore": "ignore-rules", "default-logins.json": "ignored" });
});

test("the files of two pulled branches are not blamed, but a new one after them is", async () => {
  const project = makeProject();
  const since = project.git("rev-parse", "HEAD");
  for (const name of ["a", "b"]) {
    project.git("switch", "--quiet", "--detach");
    commitFiles(project, { [`.env.${name}`]: `${name}=1` });
    project.git("update-ref", `refs/remotes/origin/${name}`, "HEAD");
    project.git("switch", "--quiet", "-");
  }
  for (const name of ["a", "b"]) project.git("merge", "--quiet", "--no-edit", `origin/${name}`);
  commitFiles(project, { "a.js": "code" });
  expect(await blamedSince(project, since)).toEqual([]);
  commitFiles(project, { ".env": "A=1" });
  expect(await blamedSince(project, since)).toEqual([".env"]);
});

test.each([
  ["nothing else", {}, {}, []],
  ["an edit of its file", {}, { "lock.json": "edited" }, []],
  ["own commits on both sides", { "a.js": "code" }, { "b.js": "more" }, []],
  ["a new token in its file", {}, { "lock.json": `"${AWS_KEY_ID}"` }, ["lock.json"]],
  ["a new .env", { ".env": "A=1" }, {}, [".env"]],
])("a pull that loosens the rules is not blamed, with %s", async (_, before, after, blamed) => {
  const project = makeProject({ base: { ".gitignore": "lock.json\n" } });
  const since = project.git("rev-parse", "HEAD");
  project.git("switch", "--quiet", "--detach");
  commitFiles(project, { ".gitignore": "dist\n", "lock.json": "{}", ".env.test": "B=2", "t.js": `"${GITHUB_TOKEN}"` });
  project.git("update-ref", "refs/remotes/origin/main", "HEAD");
  project.git("switch", "--quiet", "-");
  commitFiles(project, before);
  project.git("merge", "--quiet", "--no-edit", "origin/main");
  commitFiles(project, after);
  expect(await blamedSince(project, since)).toEqual(blamed);
});

test.each([
  ["exposes only .env", "dist\n", [".env"]],
  ["still ignores .env, unlike the one on disk", ".env\ndist\n", []],
])("a committed .gitignore that %s", async (_, rules, blamed) => {
  const project = makeProject({ base: { ".gitignore": ".env\n" } });
  const since = project.git("rev-parse", "HEAD");
  commitFiles(project, { ".gitignore": rules });
  project.write({ ".gitignore": "dist\n", ".env": "A=1", ".env.local": "B=2" });
  expect(await blamedSince(project, since)).toEqual(blamed);
});

test.each([
  ["keeps what was written to", { ".env": "A=2", deploy: `${PRIVATE_KEY}\n` }],
  ["brings back", { ".env": null, deploy: null }],
])("a revert %s held-back files that the undone step made git ignore", async (_, edits) => {
  const project = makeProject();
  const repo = await openRepository(project.host);
  const held = { ".env": "A=1", deploy: PRIVATE_KEY };
  project.write(held);
  const real = await treeWithWithheld(repo, "HEAD");
  project.write({ ...edits, ".gitignore": ".env\ndeploy\n" });
  await restoreFiles(repo, "HEAD", { real });
  expect([project.read(".env"), project.read("deploy")]).toEqual(Object.values(edits.deploy ? edits : held));
  expect(project.git("status", "--porcelain")).toBe("?? .env\n?? deploy");
});

test.each([
  ["a tracked file that an ignore rule matches", { "config.json": "{}", ".gitignore": "" }, "config.json\n"],
  ["a new file that the undone step made git ignore", { ".gitignore": "" }, ""],
])("a revert brings back the user's token in %s", async (_, base, rules) => {
  const project = makeProject({ base });
  project.commit({ ".gitignore": rules });
  const repo = await openRepository(project.host);
  const mine = `{ "token": "${GITHUB_TOKEN}" }`;
  project.write({ "config.json": mine });
  const { tree } = await screenSnapshot(repo, "worktree");
  const real = await treeWithWithheld(repo, tree);
  project.write({ "config.json": "broken", ".gitignore": "config.json\n" });
  await restoreFiles(repo, tree, { real });
  expect([project.read("config.json"), project.git("diff", "--cached")]).toEqual([mine, ""]);
});

function commitFiles(project: Project, files: Record<string, string>): void {
  if (Object.keys(files).length === 0) return;
  project.write(files);
  project.git("add", "--all");
  project.git("commit", "--quiet", "--message=Work");
}

async function blamedSince(project: Project, since: string): Promise<string[]> {
  return (await findWithheldInCommits(await openRepository(project.host), since)).map(({ path }) => path);
}
