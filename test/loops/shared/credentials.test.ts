import { expect, test, vi } from "vitest";
import { drive } from "../../../src/loops/jeffy/drive.ts";
import { launch } from "../../../src/loops/jeffy/launch/launch.ts";
import { openProject } from "../../../src/loops/jeffy/project.ts";
import { findImplementers } from "../../../src/loops/shared/implementer.ts";
import { loadCredentialScanner } from "../../../src/support/credential-scanner.ts";
import { FAKE, GITHUB_TOKEN, PRIVATE_KEY } from "../../helpers/credentials.ts";
import { shellReviewer } from "../../helpers/reviewers.ts";
import {
  audit,
  finding,
  fix,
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

test("jeffy stops when its implementer has committed .env", async () => {
  const project = makeCalculator();
  script(project, [
    audit([LOST_SIGN]),
    { ...fix(NEGATE_FIXED), shell: `${WRITE_ENV}; git add .env; git commit -qm a` },
  ]);
  await expect(runLoop(project)).rejects.toThrow('holds a credential or an ignored file: ".env"');
});

test("jeffy does not converge while a token in the code keeps the work uncommitted", async () => {
  const project = makeCalculator();
  const work = fix({ ...NEGATE_FIXED, "greet.sh": `login ${GITHUB_TOKEN}\n` });
  script(project, [audit([LOST_SIGN]), work, fix({}), sweep("calc"), audit()]);
  expect((await runLoop(project, { budget: 5 })).reason).not.toBe("converged");
  expect(project.git("log", "--patch")).not.toMatch(FAKE);
});
