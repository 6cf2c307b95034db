import fs from "node:fs";
import { expect, test } from "vitest";
import { findExecutable } from "../../src/support/executable.ts";
import { lacks } from "../helpers/machine.ts";
import { BUGGY, makeProject, type Project } from "../helpers/project.ts";
import { reviewResult } from "../helpers/reviewers.ts";
import { useCopilot } from "./copilot-harness.ts";
import { codexCommand, modelRequests, useVendor } from "./harness.ts";
import type { Mock, Step } from "./mock-model.mjs";
import { hasOnlyLoopback, LOCAL_MODEL, useLocalModel } from "./opencode-harness.ts";

const RIPGREP = findExecutable("rg", process.env);
const IGNORE_FILES = [".ignore", ".rgignore", ".gitignore", ".geminiignore"];
const MODELS: Record<string, object> = {
  gemini: { model: "gemini-2.5-pro" },
  opencode: { model: LOCAL_MODEL, max_packet_bytes: 110_000 },
};

const byText = { pattern: "needle" };
const byName = { pattern: "**/*.txt" };
const SEARCHES = {
  claude: [
    { tool: "Grep", input: byText },
    { tool: "Glob", input: byName },
  ],
  codex: [codexCommand("rg needle ."), codexCommand("rg --files")],
  gemini: [
    { tool: "grep_search", input: byText },
    { tool: "glob", input: byName },
  ],
  copilot: [
    { tool: "grep", input: byText },
    { tool: "glob", input: byName },
  ],
  opencode: [
    { tool: "grep", input: byText },
    { tool: "glob", input: byName },
  ],
};
type Preset = keyof typeof SEARCHES;

function install(project: Project, preset: Preset, steps: Step[]): Promise<Mock> {
  if (preset === "opencode") return useLocalModel(project, steps);
  return preset === "copilot" ? useCopilot(project, steps) : useVendor(project, preset, steps);
}

// With only a .gitignore nothing is renamed, so the reviewer works in the shared copy.
const CASES = (Object.keys(SEARCHES) as Preset[]).flatMap((preset) =>
  [IGNORE_FILES, [".gitignore"]].map((names) => ({ preset, names })),
);

test.for(CASES)("$names hide no file from $preset", async ({ preset, names }, { skip }) => {
  skip(lacks("ripgrep", Boolean(RIPGREP)) || (preset === "opencode" && !hasOnlyLoopback()));
  const callers = names.flatMap((name) => [`hidden-by${name}.txt`, `folder${name}/caller.txt`]);
  const project = makeProject({
    base: Object.fromEntries(callers.map((file) => [file, "needle\n"])),
    change: { ...BUGGY, ...Object.fromEntries(names.map((name) => [name, `*${name}.txt\n/folder${name}/\n`])) },
    reviewers: [{ preset, ...MODELS[preset] }],
  });
  fs.symlinkSync(RIPGREP ?? "", project.outside("bin/rg"));
  // Such a folder, which codex leaves behind, makes a search take the reviewer's copy for part of a repository.
  fs.mkdirSync(`${project.env.TMPDIR}/.git`);
  const answer = { json: reviewResult(project.git("rev-parse", "HEAD"), []) };
  const mock = await install(project, preset, [...SEARCHES[preset], answer]);

  expect((await project.run()).reviewers[preset]).toMatchObject({ status: "completed" });
  const timesFound = (request: string) => callers.map((file) => request.split(`head/${file}`).length - 1);
  const [, afterText = [], afterName = []] = modelRequests(mock).map(timesFound);
  expect(callers.filter((_, at) => !afterText[at] || afterName[at] === afterText[at])).toEqual([]);
});
