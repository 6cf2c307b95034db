import type { Range } from "./diff.ts";
import type { Repo } from "./repository.ts";
import { gitBytes } from "./runner.ts";

/** A run of lines that replaced another. The starts count from 0, and either run may be empty. */
export interface Edit {
  oldStart: number;
  oldCount: number;
  newStart: number;
  newCount: number;
}

// Each of these overrides a setting that would change the hunks.
const PLAIN_HUNKS = [
  "--unified=0",
  "--inter-hunk-context=0",
  "--diff-algorithm=myers",
  "--indent-heuristic",
  "--text",
  "--no-color",
  "--no-ext-diff",
  "--no-textconv",
];
const HUNK_HEADER = /\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g;

/** What changed between two blobs, in order. */
export async function listEdits(repo: Repo, oldBlob: string, newBlob: string): Promise<Edit[]> {
  if (oldBlob === newBlob) return [];
  const patch = (await gitBytes(repo, ["diff", ...PLAIN_HUNKS, oldBlob, newBlob, "--"])).toString("latin1");
  return [...patch.matchAll(HUNK_HEADER)].map(([, oldLine, oldCount = "1", newLine, newCount = "1"]) => ({
    oldStart: startOf(Number(oldLine), Number(oldCount)),
    oldCount: Number(oldCount),
    newStart: startOf(Number(newLine), Number(newCount)),
    newCount: Number(newCount),
  }));
}

/** The `-` and `+` lines of each hunk of the commits that lie between the two, for these paths. */
export async function listHunksBetween(
  repo: Repo,
  { base, head }: Range,
  paths: readonly string[],
): Promise<string[][]> {
  const log = ["--literal-pathspecs", "log", "--full-history", "--format=", ...PLAIN_HUNKS];
  const patches = await gitBytes(repo, [...log, `${head}^@`, `^${base}`, "--", ...paths]);
  return patches
    .toString("latin1")
    .split("\n@@")
    .map((hunk) => hunk.split("\n"));
}

/** git names an empty run by the line before it. */
function startOf(line: number, count: number): number {
  return count === 0 ? line : line - 1;
}
