import path from "node:path";
import { isValidRef } from "../git/refs.ts";
import type { Repo } from "../git/repository.ts";
import type { RecordPath } from "../ledger/record-path.ts";
import { SCRATCH_SERIES } from "../ledger/series-name.ts";
import { Refusal } from "../support/errors.ts";
import { quote } from "../support/wording.ts";

export const SERIES_REF_PREFIX = "refs/spar/";

/** The ref that a series is shared through. */
export async function sharedRefOf(repo: Repo, series: RecordPath): Promise<string> {
  const name = path.basename(series.path);
  if (name === SCRATCH_SERIES)
    throw new Refusal("Reviews of uncommitted work are not shared.", { hint: "Commit it, then run: spar run" });
  if (await isValidRef(repo, SERIES_REF_PREFIX + name)) return SERIES_REF_PREFIX + name;
  throw new Refusal(`The series' name ${quote(name)} cannot be part of a git ref.`, {
    hint: "Rename its folder to something that could name a branch.",
  });
}
