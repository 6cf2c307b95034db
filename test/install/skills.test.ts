import fs from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import manifest from "../../package.json";
import plugin from "../../plugin/.claude-plugin/plugin.json";
import { SKILLS } from "../../src/setup/install/skills.ts";
import { makeMachine } from "../helpers/machine.ts";
import { Project } from "../helpers/project.ts";

const helpTexts = new Map<string, string>();

test("spar installs every skill of the plugin, which has the package's version", () => {
  expect(fs.readdirSync(new URL("../../plugin/skills", import.meta.url))).toEqual(Object.keys(SKILLS).sort());
  expect(plugin.version).toBe(manifest.version);
});

test.each(Object.entries(SKILLS))("%s has its own name, and names only what --help has", async (name, text) => {
  expect(parse(text.split("---\n")[1] ?? "")).toEqual({ name, description: expect.stringContaining(" Use ") });
  expect(await findUnknownWords(text)).toEqual([]);
});

test("a command, flag or choice that does not exist is noticed", async () => {
  expect(await findUnknownWords("`spar fly`, `spar gate --note`, `spar run --stage last` and `--loud`")).toEqual([
    "spar fly",
    "spar gate --note",
    "spar run last",
    "--loud",
  ]);
});

/** A flag that stands alone has to belong to one of the commands that the text names. */
async function findUnknownWords(text: string): Promise<string[]> {
  const spans = [...text.matchAll(/```sh\n([^`]+)```|`([^`]+)`/g)].map(([, block, span = block ?? ""]) =>
    span.replace(/"[^"]*"/g, "TEXT").replace(/^[A-Z_]+=TEXT /, ""),
  );
  const unknown: string[] = [];
  let allHelp = "";
  for (const span of spans) {
    const [, program, command, rest = ""] = /^(spar|jarvis|jeffy)( [a-z][a-z-]*)?(.*)/s.exec(span) ?? [];
    if (!program) continue;
    const line = `${program}${command ?? ""}`;
    const exists = !command || (await helpOf(program)).includes(`  ${line} `);
    const help = exists ? await helpOf(line) : "";
    allHelp += help;
    unknown.push(...(exists ? missingFrom(help, rest).map((word) => `${line} ${word}`) : [line]));
  }
  return [...unknown, ...spans.filter((span) => span.startsWith("--")).flatMap((span) => missingFrom(allHelp, span))];
}

/** Flags and choices. What the reader fills in is quoted, in capitals, a number or a path. */
function missingFrom(help: string, words: string): string[] {
  return words
    .split(/\s+/)
    .filter((word) => /^(--)?[a-z][a-z-]*$/.test(word))
    .filter((word) => !help.includes(word.startsWith("--") ? `  ${word} ` : `"${word}"`));
}

async function helpOf(line: string): Promise<string> {
  if (!helpTexts.has(line)) {
    const [executable, ...args] = line.split(" ");
    const { stdout } = await new Project(makeMachine(), "work").start([...args, "--help"], { executable }).finished;
    helpTexts.set(line, stdout);
  }
  return helpTexts.get(line) ?? "";
}
