import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { HOOKS } from "../../src/setup/install/hooks.ts";
import { LINKS_FOLDER } from "../../src/setup/install/links.ts";
import { SKILLS } from "../../src/setup/install/skills.ts";
import { binPath } from "../helpers/executable.ts";
import { makeProject, type Project } from "../helpers/project.ts";
import { modelRequests, useVendor } from "./harness.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const SKILL = "spar-review-code-or-plan";
const SKILL_TEXT = "invent, paraphrase or reuse a quote";
const DONE = { text: "Done." };

async function run(project: Project, program: string, ...args: string[]): Promise<string> {
  return (await execa(program, args, { cwd: project.root, env: project.env, extendEnv: false, input: "" })).stdout;
}

function chat(project: Project, prompt: string, ...options: string[]): Promise<string> {
  return run(project, "claude", "-p", prompt, "--permission-mode=acceptEdits", "--allowedTools=Bash", ...options);
}

async function installPlugin(project: Project): Promise<void> {
  await run(project, "claude", "plugin", "marketplace", "add", ROOT);
  await run(project, "claude", "plugin", "install", "spar@spar");
}

test("claude finds the plugin and the marketplace valid", async () => {
  const project = makeProject();
  await useVendor(project, "claude", [DONE]);
  for (const folder of [ROOT, `${ROOT}plugin`])
    expect(await run(project, "claude", "plugin", "validate", "--strict", folder)).toContain("passed");
});

test("claude loads a skill of the installed plugin, whose hooks are silent without the executables", async () => {
  const project = makeProject();
  project.write({ ".jarvis/status": "", ".claude/jeffy-loop.local.md": "" });
  const mock = await useVendor(project, "claude", [DONE]);
  await installPlugin(project);
  const stream = await chat(
    project,
    `/spar:${SKILL}`,
    "--output-format=stream-json",
    "--verbose",
    "--include-hook-events",
  );
  const events = stream.split("\n").map((line) => JSON.parse(line));
  expect(events.find(({ subtype }) => subtype === "init").skills).toEqual(
    expect.arrayContaining(Object.keys(SKILLS).map((name) => `spar:${name}`)),
  );
  const replies = events.filter(({ subtype }) => subtype === "hook_response");
  expect(replies).toMatchObject(Array(3).fill({ exit_code: 0, stdout: "", stderr: "" }));
  expect(modelRequests(mock).join()).toContain(SKILL_TEXT);
});

test("claude's model can use an installed skill, and reach a spar that is not on PATH", async () => {
  const project = makeProject();
  const mock = await useVendor(project, "claude", [
    { tool: "Skill", input: { skill: SKILL } },
    { tool: "Bash", input: { command: `~/${LINKS_FOLDER}/spar run` } },
    DONE,
  ]);
  await project.ok("install", "claude");
  await chat(project, "Review my branch.", "--allowedTools=Skill");
  expect(modelRequests(mock)[1]).toContain(SKILL_TEXT);
  expect((await project.gate()).state).toBe("complete");
});

test("each hook runs once with the plugin, the user's settings and the project's all at once", async () => {
  const project = makeProject();
  await useVendor(project, "claude", [{ tool: "Write", input: { file_path: project.path("a"), content: "a" } }, DONE]);
  await installPlugin(project);
  await project.ok("install", "claude");
  await project.ok("install", "claude", "--project");
  project.write({ ".jarvis/status": "", ".claude/jeffy-loop.local.md": "" });
  for (const name of ["jarvis", "jeffy"])
    fs.writeFileSync(`${project.machine.bin}/${name}`, `#!/bin/sh\necho "${name} $*" >>"$HOME/calls"\n`, {
      mode: 0o755,
    });
  await chat(project, "Write a file.");
  expect(project.read("../home/calls").trim().split("\n").sort()).toEqual(
    HOOKS.filter(({ event }) => event !== "StopFailure")
      .map(({ program, args }) => `${program} ${args}`)
      .sort(),
  );
});

test.each(["settings", "plugin", "--plugin-dir"])(
  "jeffy finds the hook from %s, which drives the chat",
  async (way) => {
    const project = makeProject();
    fs.symlinkSync(binPath("jeffy"), `${project.machine.bin}/jeffy`);
    // As the skill reads once Claude Code has filled it in.
    const root = way === "--plugin-dir" ? `${ROOT}plugin` : "";
    const mock = await useVendor(project, "claude", [
      { tool: "Bash", input: { command: `CLAUDE_PLUGIN_ROOT="${root}" jeffy start 1` } },
      DONE,
    ]);
    if (way === "settings") await project.ok("install", "claude");
    if (way === "plugin") await installPlugin(project);
    const skill = `/${way === "settings" ? "" : "spar:"}jeffy-audit-and-fix-project 1`;
    await chat(project, skill, ...(root ? ["--plugin-dir", root] : []));
    const [prompt, started, stopped] = modelRequests(mock);
    if (root) expect(prompt).toContain(`CLAUDE_PLUGIN_ROOT=\\"${root}\\" jeffy start`);
    expect(started).toContain("The run is ready");
    expect(started).not.toContain("Give the Stop hook");
    expect(stopped).toContain("Stop hook feedback");
  },
);

test.each([[[]], [["--project"]]])("codex lists the skills of install %j, and loads one", async (options) => {
  const project = makeProject();
  const mock = await useVendor(project, "codex", [DONE]);
  await project.ok("install", "codex", ...options);
  await run(project, "codex", "exec", `Review my branch with $${SKILL}`);
  const [request] = modelRequests(mock);
  for (const text of [...Object.keys(SKILLS), SKILL_TEXT]) expect(request).toContain(text);
});
