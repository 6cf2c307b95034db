import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import type { InstallChange } from "../../src/setup/install/changes.ts";

import { applyChange, refuseUnwritable } from "../../src/setup/install/changes.ts";
import { MARK } from "../../src/setup/install/hooks.ts";
import { LINKS_FOLDER } from "../../src/setup/install/links.ts";
import { planInstall, planUninstall } from "../../src/setup/install/plan.ts";
import { SKILLS, stamped } from "../../src/setup/install/skills.ts";
import { binPath } from "../helpers/executable.ts";
import { makeMachine } from "../helpers/machine.ts";
import { makeProject, Project } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";

const SETTINGS = "../home/.claude/settings.json";
const SKILL = "../home/.claude/skills/spar-review-code-or-plan/SKILL.md";
const LINKS = `../home/${LINKS_FOLDER}`;
const THEIRS = {
  model: "opus",
  hooks: { Stop: [{ hooks: [{ type: "command", command: "say 끝" }] }], SessionStart: [] },
  statusLine: { type: "command", command: "my-prompt" },
  env: { A: "1" },
};

const makeDesk = () => new Project(makeMachine(), "work");
const settingsOf = (project: Project) => JSON.parse(project.read(SETTINGS));

async function apply(plan: Promise<InstallChange[]>): Promise<InstallChange[]> {
  const changes = await plan;
  refuseUnwritable(changes);
  changes.forEach(applyChange);
  return changes;
}
const install = ({ host }: Project) =>
  apply(planInstall({ agent: "claude", binFolder: path.dirname(binPath("spar")) }, host));
const uninstall = ({ host }: Project) => apply(planUninstall({}, host));

test("install can be previewed and run twice, and uninstall leaves the machine as it was", async () => {
  const project = makeDesk();
  for (const folder of [".local/share", ".claude/skills", ".agents/skills"])
    fs.mkdirSync(project.path(`../home/${folder}`), { recursive: true });
  const before = project.fingerprint();
  expect((await project.ok("install", "claude", "--dry-run")).stdout).toMatch(/^Would write .*settings\.json/m);
  expect(project.fingerprint()).toEqual(before);

  await project.ok("install", "claude");
  await project.ok("install", "codex");
  for (const agent of [".claude", ".agents"])
    expect(fs.readdirSync(project.path(`../home/${agent}/skills`)).sort()).toEqual(Object.keys(SKILLS).sort());
  expect(settingsOf(project).statusLine.command).toContain("jarvis statusline");
  expect(settingsOf(project).statusLine.refreshInterval).toBe(10);
  expect(fs.readlinkSync(project.path(`${LINKS}/spar`))).toBe(binPath("spar"));

  const installed = project.fingerprint();
  expect((await project.ok("install", "claude")).stdout).toBe("Nothing to change: it is installed.\n");
  expect((await project.ok("uninstall", "--dry-run")).stdout).toContain("Would remove");
  expect(project.fingerprint()).toEqual(installed);

  await project.ok("uninstall", "codex");
  expect([SKILL.replace(".claude", ".agents"), SKILL, `${LINKS}/spar`].map((file) => project.exists(file))).toEqual([
    false,
    true,
    true,
  ]);
  await project.ok("uninstall");
  expect(project.fingerprint()).toEqual(before);
  expect(await uninstall(project)).toEqual([]);
});

test("a project gets files at its root with no path of this machine, and no status line", async () => {
  const project = makeProject({ base: { "sub/a.js": "" }, change: null });
  await project.start(["install", "claude", "--project"], { cwd: "sub" }).finished;
  const settings = project.read(".claude/settings.json");
  expect(Object.keys(JSON.parse(settings))).toEqual(["hooks"]);
  expect(settings).not.toContain(project.machine.folder);
  expect(settings).not.toContain(path.dirname(binPath("spar")));
  expect(project.exists("../home/.claude")).toBe(false);
  await project.ok("uninstall", "--project");
  expect(project.git("status", "--porcelain")).toBe("");
});

test.each([
  ["two spaces", `${JSON.stringify(THEIRS, null, 2)}\n`],
  ["tabs and CRLF", `${JSON.stringify(THEIRS, null, "\t")}\n`.replaceAll("\n", "\r\n")],
])("settings with %s keep their keys, link and permissions, and come back byte for byte", async (_, text) => {
  const project = makeDesk();
  project.write({ "dotfiles.json": text, "../home/.claude/CLAUDE.md": "" });
  fs.chmodSync(project.path("dotfiles.json"), 0o660);
  fs.symlinkSync(project.path("dotfiles.json"), project.path(SETTINGS));
  await install(project);
  const { hooks, ...rest } = settingsOf(project);
  expect({ ...rest, hooks: THEIRS.hooks }).toEqual(THEIRS);
  expect(hooks.Stop).toEqual([THEIRS.hooks.Stop[0], expect.anything(), expect.anything()]);
  await uninstall(project);
  expect(fs.readlinkSync(project.path(SETTINGS))).toBe(project.path("dotfiles.json"));
  expect(fs.statSync(project.path(SETTINGS)).mode & 0o777).toBe(0o660);
  expect(project.read(SETTINGS)).toBe(text);
});

test.each([
  ["a byte-order mark", Buffer.from('\uFEFF{"model":"é"}'), "é"],
  ["UTF-16", Buffer.from('\uFEFF{"model":"é"}', "utf16le"), "é"],
  ["nothing", Buffer.from(" \n"), undefined],
])("settings saved with %s are read", async (_, bytes, model) => {
  const project = makeDesk();
  project.write({ [SETTINGS]: bytes });
  await install(project);
  expect([settingsOf(project).model, settingsOf(project).hooks.Stop.length]).toEqual([model, 2]);
});

test.each([
  ['{\n  "a": 1,\n}', "is not valid JSON at line 3"],
  ['{"env": {"KEY": secret}}', /^(?!.*secret).*is not valid JSON/],
  ["[]", "does not hold a JSON object"],
  ['{"hooks": {"Stop": {}}}', "one list for each event"],
])("the settings %j are refused", async (text, message) => {
  const project = makeDesk();
  project.write({ [SETTINGS]: text });
  await expect(install(project)).rejects.toThrow(message);
  await expect(uninstall(project)).rejects.toThrow(message);
});

test("a refusal writes nothing", async () => {
  const project = makeDesk();
  await expectRefusal(project, ["install", "emacs"], 64, /claude.*codex/);
  fs.mkdirSync(project.path("../home/.claude"));
  fs.symlinkSync("gone.json", project.path(SETTINGS));
  await expectRefusal(project, ["install", "claude"], 65, "is a link to nothing");
});

test("the user's own hook stands in for ours, and an older one of ours is updated in place", async () => {
  const project = makeDesk();
  const own = { type: "command", command: "node ~/spar/bin/jeffy.cjs hook stop" };
  const older = { type: "command", command: `jarvis hook Stop${MARK}`, timeout: 5 };
  project.write({ [SETTINGS]: JSON.stringify({ hooks: { Stop: [{ hooks: [own, older] }] } }) });
  await install(project);
  expect(settingsOf(project).hooks.Stop).toEqual([
    { hooks: [own, { ...older, command: expect.stringContaining("exec jarvis hook Stop") }] },
  ]);
  await uninstall(project);
  expect(settingsOf(project)).toEqual({ hooks: { Stop: [{ hooks: [own] }] } });
});

test.each([
  ["My own skill.\n", "spar did not write it"],
  [stamped("Older text.\n").replace("Older", "Edited"), "it has been edited"],
  [`${stamped("Older text.\n")}One more rule.\n`, "it has been edited"],
])("the skill %j is kept, with the reason", async (text, reason) => {
  const project = makeDesk();
  project.write({ [SKILL]: text });
  const kept = { action: "keep", file: project.path(SKILL), note: expect.stringContaining(reason) };
  expect(await install(project)).toContainEqual(kept);
  expect(await uninstall(project)).toContainEqual(kept);
  expect(project.read(SKILL)).toBe(text);
});

test("an unedited skill of an older version is replaced, and a file beside it outlives it", async () => {
  const project = makeDesk();
  const notes = SKILL.replace("SKILL", "notes");
  project.write({ [SKILL]: stamped("Older text.\n").replaceAll("\n", "\r\n"), [notes]: "mine" });
  await install(project);
  expect(project.read(SKILL)).toContain(SKILLS["spar-review-code-or-plan"]);
  await uninstall(project);
  expect([project.exists(SKILL), project.exists(notes)]).toEqual([false, true]);
});

test("both agents may share one skills folder through a link", async () => {
  const project = makeDesk();
  for (const folder of [".claude", ".agents/skills"])
    fs.mkdirSync(project.path(`../home/${folder}`), { recursive: true });
  fs.symlinkSync("../.agents/skills", project.path("../home/.claude/skills"));
  await install(project);
  await uninstall(project);
  expect(fs.readdirSync(project.path("../home/.claude/skills"))).toEqual([]);
});

test("CLAUDE_CONFIG_DIR is followed", async () => {
  const project = makeDesk();
  project.env.CLAUDE_CONFIG_DIR = project.path("config");
  await install(project);
  expect([project.exists("config/settings.json"), project.exists(SETTINGS)]).toEqual([true, false]);
});

test.each([
  ["prefix/bin", false],
  ["_npx/1/node_modules/.bin", true],
])("with spar in %s on PATH, a link is needed: %s", async (folder, isNeeded) => {
  const project = makeDesk();
  fs.mkdirSync(project.path(folder), { recursive: true });
  fs.symlinkSync(binPath("spar"), project.path(`${folder}/spar`));
  project.env.PATH += `:${project.path(folder)}`;
  await install(project);
  expect(project.exists(`${LINKS}/spar`)).toBe(isNeeded);
});

test("--only review installs one skill and no settings, and removes nothing of a full installation", async () => {
  const project = makeDesk();
  expect((await project.ok("install", "claude", "--only", "review")).stderr).not.toContain("loops");
  expect(fs.readdirSync(project.path("../home/.claude"))).toEqual(["skills"]);
  expect(fs.readdirSync(project.path("../home/.claude/skills"))).toEqual(["spar-review-code-or-plan"]);

  await install(project);
  const before = project.fingerprint();
  expect((await project.ok("install", "claude", "--only", "review")).stderr).toContain("spar uninstall claude");
  expect(project.fingerprint()).toEqual(before);
});
