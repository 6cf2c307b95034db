import { POLICY_KEY_NAMES, policyKey } from "../../config/policy-keys.ts";
import type { Round } from "../../formats/schemas/round.ts";
import { sum } from "../../support/collections.ts";
import { digestOf } from "../../support/hash.ts";
import { packetKey } from "../series.ts";
import type { SharedRound } from "./records.ts";

/** Covers what a gate reads of a round and neither sharing nor a late answer changes. The name is not part of it. */
export function roundIdentity(round: Round): string {
  const { sequence, started_at, base_tree, head_tree, counted } = round;
  const documents = [...round.criteria, ...round.rules].map(({ sha256 }) => sha256);
  const reviewers = Object.values(round.reviewers).map(({ name, preset, required }) => [name, preset, required]);
  const terms = [policyOf(round), round.config.configured_required, documents, reviewers];
  const covered = [round.change, round.carried_from, round.exempt].filter(Boolean);
  return digestOf([packetKey(round), sequence, started_at, base_tree, head_tree, counted, terms, ...covered]);
}

/** A round's policy, without the names of its documents, which are known by their content. */
export function policyOf({ config }: Round): object {
  const keys = POLICY_KEY_NAMES.filter((key) => policyKey(key).holds !== "documents");
  return Object.fromEntries(keys.map((key) => [key, config[key]]));
}

/**
 * `spar record` adds a native reviewer's answer to a round that may have been pushed. Nothing takes an answer back,
 * so two copies that disagree about one are two rounds, and no finding of either is lost.
 */
export function agreeOnReviews(a: SharedRound, b: SharedRound): boolean {
  return hasReviewsOf(a, b) || hasReviewsOf(b, a);
}

/** Of two copies of one round, whether the first has taken an answer that the second has not. */
export function isFurtherOn(a: SharedRound, b: SharedRound): boolean {
  const attempts = ({ round }: SharedRound) => sum(Object.values(round.reviewers).map((each) => each.attempts.length));
  return hasReviewsOf(a, b) && (!hasReviewsOf(b, a) || attempts(a) > attempts(b));
}

function hasReviewsOf(a: SharedRound, b: SharedRound): boolean {
  const held = new Set(reviewsOf(a));
  return reviewsOf(b).every((review) => held.has(review));
}

function reviewsOf({ round, findings }: SharedRound): string[] {
  return Object.values(round.reviewers).flatMap(({ name, status }) => {
    const own = findings.filter(({ reviewer }) => reviewer === name).map((finding) => [finding.id, finding.class]);
    return status === "completed" || own.length > 0 ? [JSON.stringify([name, status, own])] : [];
  });
}
