import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { transform } from "esbuild";
import { expect, test } from "vitest";

const SOURCE = fileURLToPath(new URL("../src", import.meta.url));

/** Imports point down this list only, and folders on one line do not import each other. */
const LAYERS = [
  ["cli"],
  ["loops", "setup", "ci"],
  ["report"],
  ["series"],
  ["engine", "proof"],
  ["gate"],
  ["packet", "reviewers", "ledger"],
  ["config", "workspace"],
  ["git", "formats"],
  ["support"],
];

const files = fs
  .readdirSync(SOURCE, { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".ts") && file.includes("/"))
  .map((file) => ({ file, text: fs.readFileSync(path.join(SOURCE, file), "utf8") }));

const imports = files.flatMap(({ file, text }) =>
  [...text.matchAll(/(?:from|import)\s*\(?"(\.[^"]+)"/g)]
    .map(([, specifier = ""]) => ({ file, target: path.join(path.dirname(file), specifier) }))
    .filter(({ target }) => !target.startsWith("..")),
);

const folderOf = (file: string) => file.split("/")[0] ?? "";
const depthOf = (file: string) => LAYERS.findIndex((line) => line.includes(folderOf(file)));

test("every folder of src/ has a layer, and there are imports to check", () => {
  expect(files.filter(({ file }) => depthOf(file) === -1).map(({ file }) => file)).toEqual([]);
  expect(imports.filter(({ file, target }) => folderOf(file) !== folderOf(target)).length).toBeGreaterThan(100);
});

test("imports point down", () => {
  expect(
    imports.filter(({ file, target }) => folderOf(file) !== folderOf(target) && depthOf(target) <= depthOf(file)),
  ).toEqual([]);
});

test("the loops do not import each other", () => {
  const loopOf = (file: string) => /^loops\/([^/]+)\//.exec(file)?.[1];
  expect(
    imports.filter(({ file, target }) => loopOf(file) && ![undefined, "shared", loopOf(file)].includes(loopOf(target))),
  ).toEqual([]);
});

test("only git/ uses the git runner", () => {
  expect(imports.filter(({ file, target }) => target === "git/runner.ts" && folderOf(file) !== "git")).toEqual([]);
});

test("no agent can be started except through the confined runner", () => {
  const usersOf = (module: string) =>
    imports
      .filter(({ target }) => target === module)
      .map(({ file }) => file)
      .sort();
  expect(filesMatching(/\blaunchAgent\b/)).toEqual(["reviewers/agent-runner.ts", "reviewers/launch-agent.ts"]);
  expect(filesMatching(/\b(withAgentProgram|tryAgent)\b/).filter((file) => folderOf(file) !== "reviewers")).toEqual([]);
  expect(usersOf("support/run-process.ts").filter((file) => folderOf(file) !== "reviewers")).toEqual([
    "support/run-check.ts",
  ]);
});

const filesMatching = (pattern: RegExp) =>
  files
    .filter(({ text }) => pattern.test(text))
    .map(({ file }) => file)
    .sort();

test("only the runners can start a process, so nothing else starts git or an agent", () => {
  expect(filesMatching(/["'](node:)?(child_process|cluster|worker_threads|execa)["']/)).toEqual([
    "cli/spar/demo.ts",
    "cli/spar/report/open-page.ts",
    "git/runner.ts",
    "reviewers/sandbox/bubblewrap.ts",
    "support/process-identity.ts",
    "support/run-process.ts",
    "workspace/remove.ts",
  ]);
});

test("only cli/ prints, reads the environment or ends the process", async () => {
  const harmless = /\bprocess\.(pid|platform|kill|getuid|execPath|features)\b/g;
  const offenders = [];
  for (const { file, text } of files.filter(({ file }) => folderOf(file) !== "cli")) {
    // esbuild replaces each use of these globals, however it is written, and leaves comments and texts alone.
    const define = {
      process: "GLOBAL_process",
      console: "GLOBAL_console",
      globalThis: "GLOBAL_this",
      global: "GLOBAL_this",
    };
    const { code } = await transform(text.replace(harmless, "harmless"), { loader: "ts", define });
    if (/GLOBAL_|"(node:)?(process|console)"/.test(code)) offenders.push(file);
  }
  expect(offenders).toEqual([]);
});

test("only the store, and what moves a series or keeps its backup, takes a series' lock", () => {
  expect(filesMatching(/\bwithSeriesLock\b/)).toEqual([
    "series/follow/keep-backup.ts",
    "series/follow/move-series.ts",
    "series/series-lock.ts",
    "series/store.ts",
  ]);
  expect(filesMatching(/\bacquireLock\b/).filter((file) => folderOf(file) !== "loops")).toEqual([
    "series/series-lock.ts",
    "support/lock.ts",
  ]);
});

test("each type name has one meaning", () => {
  const names = files.flatMap(({ text }) =>
    [...text.matchAll(/^(?:export )?(?:interface|type|class) (\w+)/gm)].map(([, name]) => name),
  );
  expect(names.filter((name, index) => names.indexOf(name) < index)).toEqual([]);
});
