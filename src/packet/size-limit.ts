import { sum } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import { oneLine } from "../support/safe-text.ts";
import { formatBytes } from "../support/wording.ts";
import type { Brief } from "./brief.ts";
import type { Diff } from "./diff.ts";

/** Refuses a packet, naming what makes it large. `limit` completes "over ...". */
export function packetTooLarge(limit: string, brief: Brief, diff: Diff): Refusal {
  const documents = [...brief.criteria, ...(brief.rules ?? []), ...(brief.subjects ?? []), ...(brief.evidence ?? [])];
  const parts = [...diff.sizes, ...documents.map(({ name, text }) => [name, Buffer.byteLength(text)] as const)];
  const largest = parts.toSorted(([, a], [, b]) => b - a).slice(0, 5);
  const list = largest.map(([name, bytes]) => `\n  ${formatBytes(bytes).padStart(10)}  ${oneLine(name)}`).join("");
  const total = formatBytes(sum(parts.map(([, bytes]) => bytes)));
  return new Refusal(
    `The packet is over ${limit}. Its diff and documents come to ${total}, and the largest are:${list}`,
    {
      hint: "Split the change, or list generated files under `exclude` in .jaekit/spar.toml, where `require_reviewed` must not match them.",
    },
  );
}
