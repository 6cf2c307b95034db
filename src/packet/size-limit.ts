import { PROJECT_CONFIG } from "../config/project-config.ts";
import { sum } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import { matchGlobs } from "../support/glob.ts";
import { oneLine } from "../support/safe-text.ts";
import { formatBytes } from "../support/wording.ts";
import type { Brief } from "./brief.ts";
import type { Diff } from "./diff.ts";
import { type DiffPolicy, reasonByPath } from "./omissions.ts";

/** Refuses a packet, naming what makes it large. `limit` completes "over ...". */
export function packetTooLarge(limit: string, { brief, diff }: { brief: Brief; diff: Diff }, hint: string): Refusal {
  const documents = [...brief.criteria, ...(brief.rules ?? []), ...(brief.subjects ?? []), ...(brief.evidence ?? [])];
  const parts = [...diff.sizes, ...documents.map(({ name, text }) => [name, Buffer.byteLength(text)] as const)];
  const largest = parts.toSorted(([, a], [, b]) => b - a).slice(0, 5);
  const list = largest.map(([name, bytes]) => `\n  ${formatBytes(bytes).padStart(10)}  ${oneLine(name)}`).join("");
  const total = formatBytes(sum(parts.map(([, bytes]) => bytes)));
  return new Refusal(
    `The packet is over ${limit}. Its diff and documents come to ${total}, and the largest are:${list}`,
    { hint },
  );
}

/** Ways to a smaller diff. It offers `exclude` only where that would take the largest file out. */
export function adviseSmallerChange({ policy, diff }: { policy: DiffPolicy; diff: Diff }): string {
  const [[largest] = [""]] = [...diff.sizes].sort(([, a], [, b]) => b - a);
  const split = "For a smaller packet, split the change";
  if (matchGlobs(policy.require_reviewed ?? [])(largest)) return `${split}, or narrow \`require_reviewed\`.`;
  if (reasonByPath(policy)(largest)) return `${split}.`;
  return `${split}, or list generated files under \`exclude\` in ${PROJECT_CONFIG}.`;
}
