import type { Repo } from "./repository.ts";
import { tryGit } from "./runner.ts";

const MAX_MOVES = 1000;

/** The latest moves of HEAD in this working tree, the newest first. There are none if reflogs are off. */
export async function listHeadMoves(repo: Repo): Promise<{ to: string; action: string }[]> {
  const args = ["log", "--walk-reflogs", "--no-show-signature", `--max-count=${MAX_MOVES}`, "--format=%H %gs", "HEAD"];
  const { stdout } = await tryGit(repo, [...args, "--"]);
  return [...stdout.toString().matchAll(/^(\w+) (.*)$/gm)].map(([, to = "", action = ""]) => ({ to, action }));
}
