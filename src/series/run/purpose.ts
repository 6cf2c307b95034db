import path from "node:path";
import type { FullPolicy } from "../../config/policy-keys.ts";
import type { Purpose } from "../../formats/schemas/round.ts";
import { readCommitMessages } from "../../git/commits.ts";
import type { Range } from "../../git/diff.ts";
import type { Repo } from "../../git/repository.ts";
import type { Series } from "../../ledger/series.ts";
import { readFileIfExists, writeFileAtomic } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { asNumber, asObject, asText, formatJson, parseJson } from "../../support/json.ts";
import { readTextFile, refuseOversized } from "../../support/text-file.ts";
import { quote, truncate } from "../../support/wording.ts";
import { requireText } from "../user-text.ts";
import type { RunRequest } from "./request.ts";

export const MAX_PURPOSE_BYTES = 20_000;
// A wording that no round has recorded, because it came when nothing was left to review.
const NEXT_PURPOSE = ".spar-purpose";

/** The text of --purpose or --purpose-file. */
export function readStatedPurpose({ purpose, purposeFile }: RunRequest, { cwd }: Host): string | undefined {
  if (purpose === undefined && purposeFile === undefined) return undefined;
  const limit = {
    label: purposeFile === undefined ? "--purpose" : `The purpose file ${quote(purposeFile)}`,
    maxBytes: MAX_PURPOSE_BYTES,
  };
  const text = requireText(
    purposeFile === undefined ? purpose : readTextFile(path.resolve(cwd, purposeFile), limit),
    limit.label,
  );
  refuseOversized(Buffer.byteLength(text), limit);
  return text.trim();
}

interface PurposeSources extends Range {
  policy: FullPolicy;
  /** Reviews of uncommitted work share one series, and have nothing to do with each other. */
  isScratch: boolean;
}

/** The purpose that was stated now or earlier in the series, or else the commit messages if the project asks for them. */
export async function gatherPurpose(
  repo: Repo,
  stated: string | undefined,
  series: Series,
  sources: PurposeSources,
): Promise<Purpose | undefined> {
  const text = stated ?? (sources.isScratch ? undefined : findEarlierPurpose(series));
  if (text) return { text, source: "author" };
  if (sources.policy.purpose !== "commits" || sources.isScratch) return undefined;
  const messages = (await readCommitMessages(repo, sources)).join("\n\n---\n\n");
  return messages ? { text: truncate(messages, MAX_PURPOSE_BYTES), source: "commits" } : undefined;
}

/** Keeps a new wording for the round after the series' last. Call it under the series' lock. */
export function keepPurposeForNextRound({ folder, lastNumber }: Series, text: string): void {
  writeFileAtomic(path.join(folder, NEXT_PURPOSE), formatJson({ after: lastNumber, text }));
}

function findEarlierPurpose({ folder, rounds }: Series): string | undefined {
  const kept = asObject(parseJson(readFileIfExists(path.join(folder, NEXT_PURPOSE))?.toString() ?? ""));
  const last = rounds.findLast(({ round }) => round.purpose?.source === "author")?.round;
  // It is out of date once a later round has recorded one, or a restart has left its rounds behind.
  const isCurrent = asNumber(kept.after) >= (last?.sequence ?? rounds[0]?.round.sequence ?? Infinity);
  return (isCurrent && asText(kept.text)) || last?.purpose?.text;
}
