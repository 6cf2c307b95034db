import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { HOOK_EVENTS } from "../../src/loops/watch/hooks.ts";
import { HOOKS, pluginHooks } from "../../src/setup/install/hooks.ts";
import { LINKS_FOLDER } from "../../src/setup/install/links.ts";
import { withHooks } from "../../src/setup/install/settings.ts";
import { formatJson, type JsonObject } from "../../src/support/json.ts";
import { makeMachine } from "../helpers/machine.ts";
import { Project } from "../helpers/project.ts";

const RUNNING = { ".jarvis/status": "", ".claude/jeffy-loop.local.md": "" };
const EVERY_CALL = HOOKS.map(({ program, args }) => `${program} ${args} < event`).sort();

test("the plugin's hooks are those of the source (vitest -u writes them)", async () => {
  await expect(formatJson(pluginHooks())).toMatchFileSnapshot("../../plugin/hooks/hooks.json");
});

test("every event that jarvis takes has a hook", () => {
  expect(HOOKS.filter(({ program }) => program === "jarvis").map(({ event }) => event)).toEqual(HOOK_EVENTS);
});

describe.each([
  ["settings", withHooks({})],
  ["plugin", pluginHooks()],
])("the hooks of the %s", (_, source) => {
  test("are silent without the executables, and start nothing where no loop runs", () => {
    const [missing, idle] = [makeChat(), makeChat("bin")];
    missing.write(RUNNING);
    expect([...fire(source, missing), ...fire(source, idle)]).toEqual([]);
  });

  test.each(["bin", `home/${LINKS_FOLDER}`])("pass the event to the executables in %s", (folder) => {
    const project = makeChat(folder);
    project.write(RUNNING);
    expect(fire(source, project)).toEqual(EVERY_CALL);
  });
});

test.each(["../home/.claude/settings.json", ".claude/settings.json", ".claude/settings.local.json"])(
  "the plugin's hooks give way to those in %s",
  (file) => {
    const project = makeChat("bin");
    project.write({ ...RUNNING, [file]: formatJson(withHooks({})) });
    expect(fire(pluginHooks(), project)).toEqual([]);
    project.write({ [file]: formatJson({ permissions: { allow: ["Bash(jeffy hook stop)"] } }) });
    expect(fire(pluginHooks(), project)).toEqual(EVERY_CALL);
  },
);

/** With a folder, it holds a `jarvis` and a `jeffy` that print how they were called. */
function makeChat(folder?: string): Project {
  const project = new Project(makeMachine(), "it's a $project");
  project.write({ "sub/a.js": "" });
  for (const name of folder ? ["jarvis", "jeffy"] : []) {
    project.write({ [`../${folder}/${name}`]: `#!/bin/sh\necho "${name} $* < $(cat)"\n` });
    fs.chmodSync(project.path(`../${folder}/${name}`), 0o755);
  }
  return project;
}

/** Runs every hook as Claude Code does, and returns what they printed. */
function fire({ hooks }: JsonObject, project: Project): string[] {
  const options = {
    cwd: project.path("sub"),
    env: { ...project.env, CLAUDE_PROJECT_DIR: project.root },
    input: "event",
  };
  return Object.values(hooks as Record<string, { hooks: { command: string }[] }[]>)
    .flatMap((groups) => groups.flatMap((group) => group.hooks))
    .flatMap(({ command }) => {
      const { status, stdout, stderr } = spawnSync("sh", ["-c", command], { ...options, encoding: "utf8" });
      expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
      return stdout.split("\n").filter(Boolean);
    })
    .sort();
}
