import path from "node:path";
import { Refusal } from "../support/errors.ts";
import { globProblem, matchGlobs } from "../support/glob.ts";
import { asText, type JsonObject } from "../support/json.ts";
import { quote } from "../support/wording.ts";
import type { FixTrees, RunFiles } from "./overlay.ts";

export const MANIFEST = "package.json";

// For these a file is the thing examined, and its absence a true failure.
const EXAMINERS = new Set(["test", "[", "[[", "grep", "cat", "cmp", "diff", "ls", "stat", "echo"]);
const SHELLS = new Set(["sh", "bash"]);
const SCRIPT_RUNNERS = new Set(["npm", "pnpm", "yarn", "bun"]);
// A plain word after one of these is a target or a subcommand, even if a folder has its name.
const TASK_RUNNERS = new Set([...SCRIPT_RUNNERS, "make", "just", "go", "cargo", "deno", "dotnet", "mvn", "gradle"]);
const MODULE_ENDING = /\.([cm]?[jt]s|py)$/;

export interface FirstRun extends RunFiles {
  /** The `scripts` of the root's package.json, in each of the two runs. */
  scripts: Record<keyof FixTrees, JsonObject>;
  /** The file that the finding is about. */
  faulty: string;
}

/** A program and its arguments. */
type ProgramCall = [program: string, ...args: string[]];

/**
 * Refuses a command that would not be the same check at both commits. `node new.test.js` fails without that file
 * whatever the code does, and would prove any fix. This reads the usual forms of a shell line, not all of them.
 */
export function refuseUnequalCheck(command: string, run: FirstRun): void {
  const { before, after } = run.scripts;
  const used = new Set<string>();
  const folders = ["."];
  const calls = callsIn(command);
  // The loop also reaches the calls that it appends.
  for (const [program, ...args] of calls) {
    if (EXAMINERS.has(program)) continue;
    const words = TASK_RUNNERS.has(program) ? args.filter((word) => /[./]/.test(word)) : args;
    const places = [...(program.includes("/") ? [program] : []), ...words];
    for (const place of places.flatMap((word) => folders.map((folder) => path.posix.join(folder, word))))
      refuseAbsent(place.replace(/\/$/, ""), run);
    if (program === "cd") folders.push(...folders.slice(-1).map((folder) => path.posix.join(folder, args[0] ?? ".")));
    if (SHELLS.has(program) && args.length === 2 && /^-\w*c$/.test(args[0] ?? ""))
      calls.push(...callsIn(args[1] ?? ""));
    const script = SCRIPT_RUNNERS.has(program) ? args.find((word) => Object.hasOwn(after, word)) : undefined;
    if (script === undefined || used.has(script)) continue;
    if (before[script] !== after[script] && run.faulty !== MANIFEST)
      throw unequal(`runs the script ${quote(script)}, which the fix adds or changes`, MANIFEST);
    used.add(script);
    calls.push(...callsIn(asText(before[script])));
  }
}

function callsIn(line: string): ProgramCall[] {
  const parts = line.match(/(?:"[^"]*"|'[^']*'|[^;&|\n(){}])+/g) ?? [];
  return parts.map((part) => {
    const words = part.replace(/^(\s*(\w+=\S*|if|then|else|do)\s)+/, "").match(/"[^"]*"|'[^']*'|[^\s"'=:!]+/g) ?? [];
    const [program = "", ...args] = words.map((word) => word.replace(/^["']|["']$/g, ""));
    return [program, ...args];
  });
}

function refuseAbsent(place: string, { present, absent }: RunFiles): void {
  const matchesGlob = place.includes("*") && !globProblem(place) ? matchGlobs([place]) : () => false;
  const isMeant = (file: string) => `${file}/`.startsWith(`${place}/`) || isModule(place, file) || matchesGlob(file);
  const file = absent.find(isMeant);
  if (file !== undefined && !present.some(isMeant)) throw unequal(`uses ${quote(file)}, which only the fix has`, file);
}

/** `test/new` means test/new.js, and `tests.test_new.Case` means tests/test_new.py. */
function isModule(place: string, file: string): boolean {
  const stem = file.replace(MODULE_ENDING, "");
  return stem === place || (file.endsWith(".py") && `${place}.`.startsWith(`${stem.replaceAll("/", ".")}.`));
}

function unequal(what: string, file: string): Refusal {
  return new Refusal(`The check ${what}, so it could fail before for that alone.`, {
    hint: `If that is part of the check, add: --check-file ${quote(file)}`,
  });
}
