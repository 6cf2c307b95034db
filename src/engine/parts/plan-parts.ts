import { policyKey } from "../../config/policy-keys.ts";
import { PROJECT_CONFIG } from "../../config/project-config.ts";
import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import type { PartRecord } from "../../formats/schemas/round.ts";
import { type PacketPart, splitPacket } from "../../packet/parts/split-packet.ts";
import { adviseSmallerChange, packetTooLarge } from "../../packet/size-limit.ts";
import { instructionFor } from "../../reviewers/instruction.ts";
import { VENDORS } from "../../reviewers/presets.ts";
import { promptOf } from "../../reviewers/vendor.ts";
import { sum } from "../../support/collections.ts";
import { countOf, formatBytes } from "../../support/wording.ts";
import { type PreparedReview, standpointOf } from "../prepare-review.ts";

// An instruction grows when it has to say why an earlier answer could not be used.
const ROOM_FOR_RETRY = 2000;

export interface PlannedPart extends PacketPart {
  /** Set if an earlier round of the packet has completed it, so that it takes no call. */
  kept?: PartRecord;
}

/** By reviewer. One that takes the packet whole has no entry. */
export type PartsPlan = ReadonlyMap<string, readonly PlannedPart[]>;

/**
 * Splits the packet for each reviewer that cannot take it whole. What cannot be split is refused now, and not after
 * the others were paid. `completedBy` gives the parts of this packet that a reviewer need not repeat.
 */
export function planParts(
  review: PreparedReview,
  reviewers: readonly ReviewerConfig[],
  completedBy: (reviewer: ReviewerConfig) => readonly PartRecord[] = () => [],
): PartsPlan {
  const plan = new Map<string, PlannedPart[]>();
  for (const reviewer of reviewers) {
    const completed = completedBy(reviewer);
    const keep = (part: PacketPart) => ({ ...part, kept: completed.find(({ sha256 }) => sha256 === part.digest) });
    const parts = splitFor(reviewer, review);
    if (parts) plan.set(reviewer.name, narrowForAppeal(parts, review).map(keep));
  }
  refuseTooManyParts(plan, reviewers, review);
  return plan;
}

export function countCalls(plan: PartsPlan, reviewers: readonly ReviewerConfig[]): number {
  return sum(reviewers.map(({ name }) => plan.get(name)?.filter(({ kept }) => !kept).length ?? 1));
}

/** Undefined if the packet fits. */
function splitFor(reviewer: ReviewerConfig, review: PreparedReview): PacketPart[] | undefined {
  const { name, preset, max_packet_bytes: maxBytes = Infinity } = reviewer;
  const instruction = instructionFor(name, standpointOf(review.brief, name));
  const maxCharacters =
    (VENDORS.get(preset)?.maxInputCharacters ?? Infinity) - promptOf({ instruction, body: "" }).length;
  if (Buffer.byteLength(review.packet) <= maxBytes && review.packet.length <= maxCharacters) return undefined;
  const limit = Math.min(maxBytes, maxCharacters - ROOM_FOR_RETRY);
  const parts = preset === "native" ? undefined : splitPacket(review, limit);
  if (parts) return parts;
  const [why, remedy] =
    preset === "native"
      ? ["a native reviewer takes no parts", adviseSmallerChange(review)]
      : ["its documents leave too little room for parts", "Or name fewer or shorter documents."];
  const raise = limit === maxBytes ? `Raise max_packet_bytes for ${name} in your own` : `Take ${name} out of your own`;
  const over = `the ${formatBytes(limit)} that ${name} takes, and ${why}`;
  throw packetTooLarge(over, review, `${raise} configuration. ${remedy}`);
}

/** An appeal is no new review, so it needs only the parts in which its defects lie. */
function narrowForAppeal(parts: PacketPart[], { brief }: PreparedReview): PacketPart[] {
  if (!brief.isAppeal) return parts;
  const needed = parts.filter(({ paths }) =>
    brief.earlierFindings?.some(({ finding }) => paths.includes(finding.path)),
  );
  return needed.length > 0 ? needed : parts.slice(0, 1);
}

function refuseTooManyParts(plan: PartsPlan, reviewers: readonly ReviewerConfig[], review: PreparedReview): void {
  const ofProject = review.policy.max_parts ?? policyKey("max_parts").byDefault;
  const over = reviewers
    .map((reviewer) => ({ ...reviewer, calls: countCalls(plan, [reviewer]), most: reviewer.max_parts ?? ofProject }))
    .filter(({ calls, most }) => calls > most);
  if (over.length === 0) return;
  const needs = over.map(({ name, calls, most }) => `${name} would need ${calls} parts and may have ${most}`);
  const total = countOf(countCalls(plan, reviewers), "call");
  // The project's key would not help a user who has set one, nor a round whose policy is not the working tree's.
  const isUpToUser = over.some(({ max_parts }) => max_parts) || review.brief.policyDigest || review.brief.isAppeal;
  const place = isUpToUser ? "your own configuration" : `${PROJECT_CONFIG} or your own configuration`;
  const setting = `max_parts = ${Math.max(...over.map(({ calls }) => calls))}`;
  throw packetTooLarge(
    `what max_parts allows: ${needs.join("; ")}. The review would take ${total}`,
    review,
    `To pay for that, set ${setting} in ${place}. ${adviseSmallerChange(review)}`,
  );
}
