import type { ReviewerIdentity } from "../formats/schemas/config.ts";
import type { Waiver } from "../formats/schemas/ledger.ts";
import type { ReviewerRecord, Round, Standpoint } from "../formats/schemas/round.ts";
import { hasKeptParts } from "../ledger/parts.ts";
import { packetKey, type RecordedRound } from "../ledger/series.ts";
import { groupBy, uniqueBy } from "../support/collections.ts";
import { isBlank } from "../support/wording.ts";

/** Who had to review a round's packet, and who did, in that round or a rerun. */
export interface Attendance {
  required: ReviewerIdentity[];
  completed: ReviewerIdentity[];
  waived: Waiver[];
  missing: ReviewerIdentity[];
  /** Waivers or not, some required reviewer has to have completed the packet. */
  hasReview: boolean;
  /** Every round of the same packet, this one included. */
  samePacketRounds: RecordedRound[];
}

export function takeAttendance(rounds: readonly RecordedRound[]): (recorded: RecordedRound) => Attendance {
  const byPacket = groupBy(rounds, ({ round }) => packetKey(round));
  return (recorded) => {
    const samePacketRounds = byPacket.get(packetKey(recorded.round)) ?? [recorded];
    const reviews = completedReviews(samePacketRounds).filter(({ required }) => required);
    const required = requiredReviewers(recorded.round);
    const completed = required.filter((reviewer) => reviews.some((review) => isSameReviewer(review, reviewer)));
    const absent = required.filter((reviewer) => !completed.includes(reviewer));
    return {
      required,
      completed,
      waived: absent.flatMap((reviewer) => findWaiver(recorded.waivers, reviewer) ?? []),
      missing: absent.filter((reviewer) => !findWaiver(recorded.waivers, reviewer)),
      hasReview: reviews.length > 0,
      samePacketRounds,
    };
  };
}

export function isFullyAttended({ missing, hasReview }: Attendance): boolean {
  return hasReview && missing.length === 0;
}

export function completedReviews(rounds: readonly RecordedRound[]): ReviewerRecord[] {
  const records = rounds.flatMap(({ round }) => Object.values(round.reviewers));
  return records.filter((record) => record.status === "completed" && hasKeptParts(record, records));
}

/** Leaving a reviewer out with --reviewers does not make it less required. */
export function requiredReviewers(round: Round): ReviewerIdentity[] {
  const ran = Object.values(round.reviewers).filter(({ required }) => required);
  const identities = [...ran, ...(round.config.configured_required ?? [])].map(({ name, preset }) => ({
    name,
    preset,
  }));
  return uniqueBy(identities, ({ name, preset }) => `${name} ${preset}`);
}

/** The reviewer's record in this round, unless it was left out. */
export function recordIn(round: Round, reviewer: ReviewerIdentity): ReviewerRecord | undefined {
  return Object.values(round.reviewers).find((record) => isSameReviewer(record, reviewer));
}

export function findWaiver(waivers: readonly Waiver[], reviewer: ReviewerIdentity): Waiver | undefined {
  return waivers.find(({ reviewer: name, preset }) => isSameReviewer({ name, preset }, reviewer));
}

export function isSameReviewer(a: ReviewerIdentity, b: ReviewerIdentity): boolean {
  return a.name === b.name && a.preset === b.preset;
}

export function hasCompleted(name: string, records: readonly ReviewerRecord[]): boolean {
  return records.some((record) => record.name === name && record.status === "completed");
}

/** The reviewers that have a standpoint and have not completed. */
export function uncoveredStandpoints(standpoints: readonly Standpoint[], records: readonly ReviewerRecord[]): string[] {
  return standpoints.map(({ reviewer }) => reviewer).filter((name) => !hasCompleted(name, records));
}

/** The completed reviews that still count, and that left an angle unchecked or named a limit. */
export function listLimitedReviews(rounds: readonly (RecordedRound & { isSuperseded: boolean })[]) {
  return rounds.flatMap((recorded) =>
    Object.values(recorded.isSuperseded ? {} : recorded.round.reviewers)
      .filter(({ status }) => status === "completed")
      .filter(({ angles_unchecked, limits }) => angles_unchecked.length > 0 || !isBlank(limits))
      .map(({ name, angles_unchecked, limits }) => ({
        round: recorded.name,
        reviewer: name,
        angles_unchecked,
        limits,
      })),
  );
}
