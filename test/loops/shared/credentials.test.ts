import { expect, test, vi } from "vitest";
import { openRepository } from "../../../src/git/repository.ts";
import { drive } from "../../../src/loops/jeffy/drive.ts";
import { launch } from "../../../src/loops/jeffy/launch/launch.ts";
import { openProject } from "../../../src/loops/jeffy/project.ts";
import { findImplementers } from "../../../src/loops/shared/implementer.ts";
import { commitWork } from "../../../src/loops/shared/working-tree.ts";
import { loadCredentialScanner } from "../../../src/support/credential-scanner.ts";
import { FAKE, GITHUB_TOKEN, PRIVATE_KEY } from "../../helpers/credentials.ts";
import { shellReviewer } from "../../helpers/reviewers.ts";
import {
  ADD_BROKEN,
  audit,
  finding,
  fix,
  jeffy,
  journalled,
  LOST_SIGN,
  makeCalculator,
  NEGATE_FIXED,
  REQUEST,
  runLoop,
  script,
  sweep,
} from "../jeffy/helpers.ts";
import { Loop } from "../persist/harness.ts";
import { makeDesk } from "../watch/desk.ts";

vi.mock("../../../src/support/credential-scanner.ts", { spy: true });

const MEET = "echo done > AC-1.txt";
const WRITE_ENV = "echo A=Fake0123 > .env";
const COMMIT_ENV = `${WRITE_ENV}; git add .env; git commit -qm a`;
const RUN_OUT = "echo 'You have hit your usage limit.' >&2; exit 1";

test("jarvis pays for no review of withheld files, names each once, and reads none on a quiet tick", async () => {
  const desk = makeDesk({ ".jaekit/spar.toml": 'exclude = [".env*", "*.dump"]\n' });
  desk.project.write({ ".env.local": "A=Fake0123", "users.dump": "Fake0123", deploy: PRIVATE_KEY });
  const first = await desk.tick();
  expect([first.action, desk.packets]).toEqual(["quiet", []]);
  expect(first.notes.join()).toMatch(/\.env\.local.*deploy.*users\.dump/);

  const note = { ".claude/jarvis/focus/.gitignore": "*", ".claude/jarvis/focus/api.md": `Try ${GITHUB_TOKEN}` };
  desk.project.write({ ...note, "app.js": `login("${GITHUB_TOKEN}");\n` });
  expect(await desk.tick()).toMatchObject({ action: "reviewed", notes: [expect.stringMatching(/: "app.js"\.$/)] });
  expect(desk.shown).toEqual(["-export {};", '+login("[masked]");']);

  expect(desk.packets.join()).toContain("Try [masked]");

  desk.project.write({ ".jarvis/checklist.md": "- [ ] Log in\n" });
  vi.mocked(loadCredentialScanner).mockClear();
  expect(await desk.tick()).toMatchObject({ action: "quiet", notes: [] });
  expect(loadCredentialScanner).not.toHaveBeenCalled();
});

test("persist leaves .env out, and has a token taken out of the code before it commits", async () => {
  const paste = `echo 'login("${GITHUB_TOKEN}")' > app.js`;
  const loop = new Loop({ steps: [`${MEET}; ${WRITE_ENV}; ${paste}; git add --all`, "echo 'login(env)' > app.js"] });

  expect(await loop.run({ verify: "true" })).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt", "app.js"] });
  expect(loop.prompts[1]).toContain('There is a credential in "app.js"');
  expect(loop.project.git("log", "--patch")).not.toMatch(FAKE);
  expect([loop.subjects.length, loop.project.git("status", "--porcelain")]).toEqual([1, "?? .env"]);
  expect(loop.announcements.join()).not.toContain("leaves changes");
});

test.each([
  ["the implementer", `${MEET}; ${WRITE_ENV}; git add .; git commit -qm a; git rm -q .env; git commit -qm b`, ""],
  ["a hook", `${MEET}; ${WRITE_ENV}`, "git add --all"],
  ["a hook that wrote it", MEET, `${WRITE_ENV}; git add --all`],
])("persist asks before any review when %s has committed .env", async (_, step, hook) => {
  const loop = new Loop({ steps: [step] });
  loop.hook("pre-commit", hook);
  const report = await loop.run();
  expect([report.ending, loop.reviews]).toEqual(["repository", []]);
  expect(JSON.stringify(report)).toContain("git reset --soft");
});

test.each([
  ["brings a task's .env along uncommitted", undefined, "A=Fake0123\n"],
  ["does not replace the user's ignored .env", "mine", "mine"],
])("merging parallel tasks %s", async (_, own, expected) => {
  const split = `echo '{"tasks": ["Build the left", "Build the right"]}'`;
  const build = `${MEET}; [ -e .env ] || { ${WRITE_ENV}; git add --force .env; }`;
  const loop = new Loop({ steps: [split, build], files: own ? { ".gitignore": ".env\n" } : {} });
  if (own) loop.project.write({ ".env": own });
  expect(await loop.run({ options: { jobs: 2 } })).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt"] });
  expect(loop.project.read(".env")).toBe(expected);
});

test("jeffy converges past an overwritten .gitignore, a new key and quoted tokens, and leaks none", async () => {
  const project = makeCalculator({ ".gitignore": "private.txt\n", "test.sh": "cat private.txt\n" });
  project.write({ "private.txt": `mine ${GITHUB_TOKEN}` });
  const seen = project.outside("seen");
  const evaluator = shellReviewer("a", `grep -r "" head "$PROMPT" > ${seen}; review`);
  const work = fix({ ...NEGATE_FIXED, ".gitignore": "dist\n", "deploy.pem": PRIVATE_KEY });
  script(project, [audit([finding("High", `it prints ${GITHUB_TOKEN}`)]), work, sweep("calc"), audit()], [evaluator]);
  const notices: string[] = [];
  const host = { ...project.host, notify: (text: string) => notices.push(text) };

  const report = await drive(await launch(await openProject(host), REQUEST, host), findImplementers(host)[0]);

  expect(report.ending.reason).toBe("converged");
  expect(project.git("log", "--patch") + project.read(seen)).not.toMatch(FAKE);
  expect(journalled(project)).not.toContain("SALVAGE salvage");
  expect(notices.filter((text) => text.startsWith("Held back")).map((text) => text.split(": ")[1])).toEqual([
    '"private.txt".',
    '".gitignore".',
    '"deploy.pem".',
  ]);
});

test.each([
  ["answers", COMMIT_ENV],
  ["runs out of quota", `${COMMIT_ENV}; ${RUN_OUT}`],
])("jeffy stops when its implementer has committed .env, and %s", async (_, shell) => {
  const project = makeCalculator();
  script(project, [audit([LOST_SIGN]), { ...fix(NEGATE_FIXED), shell }]);
  await expect(runLoop(project)).rejects.toThrow('holds a credential or an ignored file: ".env"');
});

test("jeffy does not converge while a token in the code keeps the work uncommitted", async () => {
  const project = makeCalculator();
  const work = fix({ ...NEGATE_FIXED, "greet.sh": `login ${GITHUB_TOKEN}\n` });
  script(project, [audit([LOST_SIGN]), work, fix({}), sweep("calc"), audit()]);
  expect((await runLoop(project, { budget: 5 })).reason).not.toBe("converged");
  expect(project.git("log", "--patch")).not.toMatch(FAKE);
});

test("jarvis masks its checklist", async () => {
  const desk = makeDesk();
  desk.project.write({ ".jarvis/checklist.md": `- [ ] Replace ${GITHUB_TOKEN}\n`, "app.js": "login();\n" });
  await desk.tick();
  expect(desk.packets.join()).toContain("Replace [masked]");
});

test.each([
  ["alone", "echo dist > .gitignore; git commit -qm a .gitignore"],
  ["with what it exposes", "echo dist > .gitignore; git add .; git commit -qm a"],
  ["as a deletion", "git rm -q .gitignore; git commit -qm a"],
  ["in a folder", "echo '!*' > data/.gitignore; git add data/.gitignore; git commit -qm a"],
])("both loops stop when an implementer commits a loosened .gitignore %s", async (_, shell) => {
  const files = { ".gitignore": "*.csv\n" };
  const loop = new Loop({ steps: [`${MEET}; ${shell}`], files });
  const project = makeCalculator(files);
  script(project, [audit([LOST_SIGN]), { ...fix(NEGATE_FIXED), shell }]);
  for (const each of [project, loop.project]) each.write({ "data/users.csv": "Fake0123" });

  expect(await loop.run()).toMatchObject({ ending: "repository" });
  await expect(runLoop(project)).rejects.toThrow("data/users.csv");

  expect(loop.reviews).toEqual([]);
  for (const each of [project, loop.project]) expect(each.git("log", "-1", "--format=%s")).toBe("a");
});

test("an implementer may commit a .gitignore that exposes nothing", async () => {
  const step = `${MEET}; ${WRITE_ENV}; echo dist >> .gitignore; git commit -qm a .gitignore`;
  const loop = new Loop({ steps: [step], files: { ".gitignore": "*.csv\n" } });
  loop.project.write({ "users.csv": "Fake0123" });
  expect(await loop.run()).toMatchObject({ outcome: "done" });
});

test("what a hook adds to a repository's first commit is screened", async () => {
  const loop = new Loop({ steps: [] });
  const { project } = loop;
  project.git("switch", "--quiet", "--orphan", "new");
  project.write({ "a.js": "code" });
  loop.hook("pre-commit", `${WRITE_ENV}; git add --all`);
  await expect(commitWork(await openRepository(project.host), "Work", project.host)).rejects.toMatchObject({
    message: expect.stringContaining('".env"'),
    hint: expect.stringContaining("git update-ref -d HEAD"),
  });
});

test.each([
  ["Ctrl-C", "INT"],
  ["a kill", "KILL"],
])("jeffy names a committed .env after %s", async (_, signal) => {
  const project = makeCalculator();
  script(project, [{ shell: `${COMMIT_ENV}; kill -${signal} $PPID; sleep 60` }]);
  const stopped = await jeffy(project, "--yes");
  const { stderr } = signal === "KILL" ? await jeffy(project, "cancel") : stopped;
  expect(stderr).toMatch(/"\.env".*git reset --soft/s);
  if (signal === "INT") expect(stopped.exitCode).toBe(130);
});

test("persist names a committed .env when its implementer runs out of quota", async () => {
  const loop = new Loop({ steps: [`${COMMIT_ENV}; ${RUN_OUT}`] });
  await loop.run();
  expect(loop.announcements.join()).toMatch(/"\.env".*git reset --soft/s);
});

test.each([
  ["a file with a token", { "greet.sh": `login ${GITHUB_TOKEN}\n` }, { "greet.sh": "login $TOKEN\n" }],
  ["a key", { deploy: PRIVATE_KEY }, { deploy: "see the vault\n" }],
  ["an edited .gitignore", { ".gitignore": "*.csv\n!users.csv\n" }, {}],
  ["a new .gitignore", { "data/.gitignore": "!users.csv\n" }, { "data/.gitignore": "# mine\n" }],
])("jeffy's revert brings back %s as it was before the turn", async (_, held: Record<string, string>, edits) => {
  const project = makeCalculator({ ".gitignore": "*.csv\n" });
  project.write({ "data/users.csv": "old" });
  const breaking = fix({ ...ADD_BROKEN, ...edits, "data/users.csv": "new" });
  script(project, [{ ...audit([LOST_SIGN]), write: held }, breaking]);

  await runLoop(project, { budget: 2 });

  expect(project.read("JOURNAL.md")).toContain("was reverted");
  for (const [file, content] of Object.entries({ ...held, "data/users.csv": "new" }))
    expect(project.read(file)).toBe(content);
  expect(project.git("log", "--patch", "--", ...Object.keys(held))).not.toMatch(/Fake0123|masked|users/);
});

test("persist's undo of a clean-up keeps a held-back .gitignore, and what either version ignores", async () => {
  const sloppy = `${MEET}; echo "SLOP a,b: pad is never called" > used.js`;
  const loop = new Loop({ reviewers: "ab", steps: [sloppy, "rm used.js"], files: { ".gitignore": "*.csv\n" } });
  const mine = { ".gitignore": "notes/\n", "users.csv": "rows", "notes/a.txt": "mine", "notes/.gitignore": "b\n" };
  loop.project.write(mine);
  expect(await loop.run({ deslop: true, verify: "test -e used.js" })).toMatchObject({ deslop: { status: "undone" } });
  expect(Object.keys(mine).map((file) => loop.project.read(file))).toEqual(Object.values(mine));
  expect(loop.project.git("diff", "--name-only", "main", "HEAD")).toBe("AC-1.txt\nused.js");
});

test("jeffy masks a token that its evaluator quotes", async () => {
  const project = makeCalculator();
  const work = fix({ ...NEGATE_FIXED, "greet.sh": "# BUG: TOKEN is still in history\n" });
  const evaluator = shellReviewer("a", `review | sed s/TOKEN/${GITHUB_TOKEN}/g`);
  script(project, [audit([LOST_SIGN]), work, sweep("calc"), audit()], [evaluator]);
  await runLoop(project, { budget: 5 });
  expect(project.git("show", "HEAD:BACKLOG.md")).toContain("[masked] is still in history");
  expect(project.git("log", "--patch")).not.toMatch(FAKE);
});

test.each([
  ["succeeds if the run's branch is clean", "true", 0],
  ["names only what the run's branch holds", COMMIT_ENV, 1],
])("jeffy cancel on another branch %s", async (_, shell, leaks) => {
  const project = makeCalculator();
  project.git("switch", "--quiet", "--create", "mine");
  project.write({ ".env.test": "A=1" });
  project.git("add", ".env.test");
  project.git("commit", "--quiet", "--message=Mine");
  project.git("switch", "--quiet", "-");
  script(project, [{ shell: `${shell}; kill -KILL $PPID; sleep 60` }]);
  await jeffy(project, "--yes");
  project.git("switch", "--quiet", "mine");

  const { exitCode, stderr } = await jeffy(project, "cancel");

  expect(stderr).not.toMatch(/\.env\.test|git reset/);
  expect([exitCode !== 0, stderr.includes('".env"')]).toEqual([leaks > 0, leaks > 0]);
});

test("jeffy cancel names a committed .env after the run's branch was renamed", async () => {
  const project = makeCalculator();
  script(project, [{ shell: `${COMMIT_ENV}; kill -KILL $PPID; sleep 60` }]);
  await jeffy(project, "--yes");
  project.git("branch", "--move", "renamed");
  expect((await jeffy(project, "cancel")).stderr).toContain('".env"');
});

test("both loops name a .env that was committed on another branch, and advise no reset there", async () => {
  const shell = `git switch -qc other; ${COMMIT_ENV}`;
  const loop = new Loop({ steps: [`${shell}; ${RUN_OUT}`] });
  const project = makeCalculator();
  script(project, [{ shell }]);
  await loop.run();
  for (const said of [loop.announcements.join(), (await jeffy(project, "--yes")).stderr]) {
    expect(said).toContain('".env"');
    expect(said).not.toContain("git reset");
  }
});

test("jeffy names what a hook has committed when Ctrl-C comes after the commit", async () => {
  const project = makeCalculator();
  const pid = project.outside("pid");
  const hooks = { "pre-commit": "git add --all", "post-commit": `kill -INT $(cat ${pid}); sleep 60` };
  const install = Object.entries(hooks).map(
    ([name, line]) => `printf '#!/bin/sh\\n%s\\n' '${line}' > .git/hooks/${name}; chmod +x .git/hooks/${name}`,
  );
  const shell = `echo $PPID > ${pid}; ${WRITE_ENV}; mkdir -p .git/hooks; ${install.join("; ")}`;
  script(project, [{ ...audit([LOST_SIGN]), shell }]);
  const { exitCode, stderr } = await jeffy(project, "--yes");
  expect(stderr).toMatch(/holds.*"\.env".*git reset --soft/s);
  expect(exitCode).toBe(130);
});
