import fs from "node:fs";
import { expect, test } from "vitest";
import type { Diagnosis } from "../../src/formats/schemas/command-output.ts";
import { makeProject } from "../helpers/project.ts";

function unconfigured(clis: Record<string, string> = {}) {
  const project = makeProject();
  project.write({ [project.configFile]: null });
  for (const [name, script] of Object.entries(clis))
    fs.writeFileSync(project.outside(`bin/${name}`), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return project;
}

test("init lists the installed CLIs and who gets the code, and a second run changes nothing", async () => {
  const project = unconfigured({ claude: "", gemini: "" });
  expect((await project.ok("init")).stdout).toMatch(
    /claude: sends your code to Anthropic\n {2}gemini: sends your code to Google\nWrote /,
  );
  expect(JSON.parse((await project.ok("config")).stdout).reviewers).toMatchObject([
    { name: "claude" },
    { name: "gemini" },
  ]);
  expect(project.read("docs/reviews/.gitignore")).toBe("*\n");
  const before = project.fingerprint();
  expect((await project.ok("init", "--yes")).stdout).toContain("Kept");
  expect(project.fingerprint()).toEqual(before);
});

test("with no CLI, init chooses the native reviewer", async () => {
  const project = unconfigured();
  await project.ok("init");
  expect(project.read(project.configFile)).toContain("\nreviewers = []\n");
  expect((await project.run()).reviewers.native?.status).toBe("pending");
});

test.each<[Record<string, string>, string]>([
  [{ claude: "", opencode: "" }, "claude"],
  [{ opencode: "" }, "native"],
])("of %j, init leaves out the one that has no model, and %s reviews", async (clis, name) => {
  const project = unconfigured(clis);
  const { stdout } = await project.ok("init");
  expect(stdout).toContain(`  ${name}: `);
  expect(stdout).toContain("opencode: is left out. No model is chosen");
  expect(JSON.parse((await project.ok("config")).stdout).reviewers).toMatchObject([{ name }]);
  expect(project.read(project.configFile)).toMatch(
    /# No model is chosen.*\n# \[\[reviewers]]\n# preset = "opencode"\n/,
  );
});

test("a route that only this project refuses leaves nobody out of the user's configuration", async () => {
  const project = unconfigured({ claude: "" });
  project.write({ ".claude/settings.json": JSON.stringify({ env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:1" } }) });
  expect((await project.ok("init")).stdout).toContain("claude: will send nothing");
  expect(project.read(project.configFile)).toContain('\npreset = "claude"');
});

test("config prints what a round records", async () => {
  const project = makeProject({ reviewers: [{ preset: "claude" }] });
  const flags = ["--reviewers", "claude,codex", "--model", "codex=small", "--effort", "claude=max"];
  const { round } = await project.run(...flags, "--label", "-1");
  expect(project.round(round)).toMatchObject({
    label: "-1",
    config: JSON.parse((await project.ok("config", ...flags)).stdout),
  });
  expect(project.read(`${round}/summary.md`)).toMatch(
    /model opus \(preset\), effort max \(agent\)[\s\S]*model small \(agent\)/,
  );
});

test("doctor checks each reviewer, even one that reads its input to the end first", async () => {
  const project = unconfigured({
    claude: `cat; echo '2.1.0 {"loggedIn": true}'`,
    codex: 'cat; echo 0.9.1; [ "$1" = --version ]',
  });
  const { checks, ok } = await project.json<Diagnosis>("doctor");
  expect(checks.map(({ name, status }) => `${name}: ${status}`)).toEqual([
    "git: ok",
    "configuration: warning",
    "reviewer claude: ok",
    "reviewer codex: problem",
    "reviewer agy: problem",
    "sandbox: warning",
  ]);
  expect([ok, checks[3]?.hint]).toEqual([false, "Run: codex login"]);
  project.configure("reviewers = 1");
  expect(await project.spar("doctor")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("spar.toml:1") });
});

test("the shell can complete commands and flags", async () => {
  const project = makeProject();
  expect((await project.ok("completion")).stdout).toContain("spar --get-yargs-completions");
  expect((await project.ok("--get-yargs-completions", "spar", "ca")).stdout).toContain("cap-report");
  expect((await project.ok("--get-yargs-completions", "spar", "run", "--sta")).stdout).toContain("--standpoint");
  expect(project.exists("docs")).toBe(false);
});
