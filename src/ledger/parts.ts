import type { PartRecord, ReviewerRecord } from "../formats/schemas/round.ts";
import { sum } from "../support/collections.ts";

/** The parts that a reviewer completed in this record's own round, which holds their findings. */
export function partsCompletedIn({ parts = [] }: ReviewerRecord): PartRecord[] {
  return parts.filter(({ status, kept }) => status === "completed" && !kept);
}

/** A rerun's review is whole only beside the records whose parts it kept. Without them their findings would be lost. */
export function hasKeptParts(
  { name, preset, parts = [] }: ReviewerRecord,
  records: readonly ReviewerRecord[],
): boolean {
  const atHand = records.filter((other) => other.name === name && other.preset === preset).flatMap(partsCompletedIn);
  return parts.every(({ kept, sha256 }) => !kept || atHand.some((part) => part.sha256 === sha256));
}

/** How many findings of this review lie in earlier rounds. */
export function countKeptFindings({ parts = [] }: ReviewerRecord): number {
  return countFindingsOf(parts.filter(({ kept }) => kept));
}

export function countFindingsOf(parts: readonly PartRecord[]): number {
  return sum(parts.map(({ findings = 0 }) => findings));
}
