import fs from "node:fs";
import { nativeCopy } from "../../engine/assignments.ts";
import type { AppliedConfig, ReviewerConfig } from "../../formats/schemas/config.ts";
import type { PartRecord } from "../../formats/schemas/round.ts";
import { completedReviews, findWaiver, isSameReviewer, recordIn } from "../../gate/attendance.ts";
import { findChain } from "../../gate/chain.ts";
import { listAcceptedWaivers, type WaiverTerms } from "../../gate/waivers.ts";
import { partsCompletedIn } from "../../ledger/parts.ts";
import { isRerun, type RecordedRound } from "../../ledger/series.ts";

export interface Pending {
  reviewer: string;
  /** The round that waits for its answer. */
  folder: string;
}

export interface Roster {
  toStart: ReviewerConfig[];
  pending: Pending[];
  /** False for a rerun, which only asks those who have not completed the packet. */
  counted: boolean;
}

interface PacketHistory {
  /** The earlier rounds of the same packet. */
  samePacketRounds: readonly RecordedRound[];
  /** --out or --dry-run asks for a round with every selected reviewer. */
  wantsEveryone: boolean;
  /** Later rounds have replaced the samePacketRounds, so their reviews no longer stand for this head. */
  isReplaced: boolean;
  /** Without them, a run tries a waived reviewer again. */
  waiverTerms?: WaiverTerms;
}

export function chooseRoster(
  config: AppliedConfig,
  { samePacketRounds, wantsEveryone, isReplaced, waiverTerms }: PacketHistory,
): Roster {
  const selected = config.reviewers;
  const reviews = completedReviews(samePacketRounds);
  if (needsFreshCandidate(samePacketRounds, config)) return { toStart: [...selected], pending: [], counted: true };
  // A review that was optional when it was made does not count toward the gate.
  const isDone = (reviewer: ReviewerConfig) =>
    reviews.some((review) => isSameReviewer(review, reviewer) && (review.required || !reviewer.required));
  const waivers = waiverTerms ? listAcceptedWaivers(samePacketRounds, waiverTerms) : [];
  const left = selected.filter((reviewer) => !isDone(reviewer) && !findWaiver(waivers, reviewer));
  if (wantsEveryone || (isReplaced && left.length === 0)) {
    return {
      toStart: [...selected],
      pending: [],
      counted: samePacketRounds.length === 0 || left.length < selected.length,
    };
  }
  const pending = left.flatMap((reviewer) => {
    const waits = ({ round, folder }: RecordedRound) =>
      recordIn(round, reviewer)?.status === "pending" && fs.existsSync(nativeCopy(folder, reviewer.name).folder);
    const other = samePacketRounds.findLast(waits);
    return other ? [{ reviewer: reviewer.name, folder: other.folder }] : [];
  });
  return {
    toStart: left.filter(({ name }) => !pending.some(({ reviewer }) => reviewer === name)),
    pending,
    counted: samePacketRounds.length === 0,
  };
}

/** The parts that a rerun need not repeat: those completed in the packet's last counted round and its reruns. */
export function findCompletedParts(samePacketRounds: readonly RecordedRound[], reviewer: ReviewerConfig): PartRecord[] {
  const start = samePacketRounds.findLastIndex(({ round }) => !isRerun(round));
  return samePacketRounds
    .slice(Math.max(0, start))
    .flatMap(({ round }) => recordIn(round, reviewer) ?? [])
    .filter(({ required }) => required || !reviewer.required)
    .flatMap(partsCompletedIn);
}

/**
 * Nobody completed the candidate, and the user has since configured other reviewers, as after a first run without
 * `spar init`. A rerun would leave the old reviewers required, so a new candidate takes its place. It would
 * repeat all parts, so one that a remaining reviewer has completed counts as a review does.
 */
function needsFreshCandidate(
  samePacketRounds: readonly RecordedRound[],
  { configured_required: required = [], reviewers }: AppliedConfig,
): boolean {
  const chain = findChain(samePacketRounds);
  if (!chain || completedReviews(samePacketRounds).length > 0) return false;
  if (reviewers.some((reviewer) => findCompletedParts(samePacketRounds, reviewer).length > 0)) return false;
  return (chain.candidate.round.config.configured_required ?? []).some(
    (old) => !required.some((each) => isSameReviewer(each, old)),
  );
}
