import fs from "node:fs";
import path from "node:path";
import { withNeutralGit } from "./neutral.ts";
import type { Repo } from "./repository.ts";
import { gitFailure, tryGit } from "./runner.ts";

export interface ContentPair {
  before: Buffer;
  after: Buffer;
}

const ARGS = ["diff", "--no-index", "--text", "--no-renames", "--", "before", "after"];

/** The hunks between each pair of contents, from one git call. Every content is taken for text. */
export async function diffContents(repo: Repo, pairs: readonly ContentPair[]): Promise<Map<ContentPair, Buffer>> {
  if (pairs.length === 0) return new Map();
  const patch = await withNeutralGit(repo, "", async (neutral) => {
    for (const side of ["before", "after"] as const) {
      fs.mkdirSync(path.join(neutral.root, side));
      for (const [index, pair] of pairs.entries())
        fs.writeFileSync(path.join(neutral.root, side, `${index}`), pair[side]);
    }
    const result = await tryGit(neutral, ARGS);
    // 1 means that there are differences.
    if (result.exitCode !== 0 && result.exitCode !== 1) throw gitFailure(ARGS, result);
    return result.stdout.toString("latin1");
  });
  const sections = patch.split(/(?<=^|\n)diff --git a\/before\//).slice(1);
  const hunks = new Map(sections.map((text) => [Number.parseInt(text, 10), text.slice(text.indexOf("\n@@ ") + 1)]));
  return new Map(pairs.map((pair, index) => [pair, Buffer.from(hunks.get(index) ?? "", "latin1")]));
}
