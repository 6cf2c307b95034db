// Whether something that looks secret is in the repository already. No such text is put on a command line.

import type { Repo } from "./repository.ts";
import { git, gitFailure, tryGit } from "./runner.ts";

/** Whether a text is an object's id, or the start of one. Asking for a whole id would send it to a partial clone's remote. */
export async function isObjectId(repo: Repo, text: string): Promise<boolean> {
  if (!/^[0-9a-f]{7,64}$/.test(text)) return false;
  const ids = await git(repo, ["rev-parse", `--disambiguate=${text.slice(0, 7)}`]);
  return ids.split("\n").some((id) => id.startsWith(text));
}

/** Those of the texts whose every line is in some file of the tree. They hold one byte to a character. */
export async function findTextsInTree(repo: Repo, tree: string, texts: readonly string[]): Promise<Set<string>> {
  if (texts.length === 0) return new Set();
  const linesOf = (text: string) => text.match(/\S[^\r\n]*/g) ?? [];
  const args = ["grep", "--text", "--no-color", "--fixed-strings", "--only-matching", "-h", "-f", "-", tree, "--"];
  const result = await tryGit(repo, args, { input: Buffer.from(texts.flatMap(linesOf).join("\n"), "latin1") });
  if (result.exitCode !== 0 && result.exitCode !== 1) throw gitFailure(args, result);
  const found = result.stdout.toString("latin1");
  return new Set(texts.filter((text) => linesOf(text).every((line) => found.includes(line))));
}
