import type { ReviewerRecord } from "../formats/schemas/round.ts";
import type { GateState } from "../formats/vocabulary.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { vendorNamed } from "../reviewers/presets.ts";
import { unique } from "../support/collections.ts";
import { shellLine } from "../support/safe-text.ts";
import { countOf, shortId } from "../support/wording.ts";
import { completedReviews } from "./attendance.ts";
import type { Judgment } from "./gate-case.ts";
import { listAcceptedWaivers } from "./waivers.ts";

/** What a check that distrusts the pull request knows beside the gate. The caller has asked git. */
export interface VerifyCase {
  /** As it was typed. */
  base: string;
  mergeBase: string;
  /** A review starts at one merge base, and git merges over all of them. So the merge can do what no review has shown. */
  hasSeveralMergeBases: boolean;
  /** How rounds of the chain were looser than the base's policy. */
  looseRounds: ReadonlyMap<RecordedRound, readonly string[]>;
  /** The tree of each of the chain's commits that the repository has. */
  trees: ReadonlyMap<string, string>;
  isHeadInBase: boolean;
  areRecordsTracked: boolean;
  /** Why no allowed signer vouches for the records, if one has to. */
  signatureProblem?: string;
  require: readonly string[];
  isRequireWaivable?: boolean;
  minReviewers: number;
  allowDegraded: boolean;
}

export interface VerifyVerdict {
  state: GateState;
  /** Those that block come first. */
  reasons: string[];
  passed: boolean;
}

export function judgeVerification(judgment: Judgment, verifyCase: VerifyCase): VerifyVerdict {
  const blocking = [...provenanceReasons(verifyCase), ...chainReasons(judgment, verifyCase)];
  const degrading = [...reviewerReasons(judgment, verifyCase)];
  const gateState = judgment.state === "complete" && degrading.length > 0 ? "degraded" : judgment.state;
  const state = blocking.length > 0 ? "blocked" : gateState;
  // Doing without some reviewers is a team's choice. Doing without all of them would pass what nobody reviewed.
  const isReviewed = !judgment.reasons.some(({ kind }) => kind === "no-review");
  return {
    state,
    reasons: [...blocking, ...judgment.reasons.map(({ message }) => message), ...degrading],
    passed: state === "complete" || (state === "degraded" && verifyCase.allowDegraded && isReviewed),
  };
}

function* provenanceReasons(verifyCase: VerifyCase): Generator<string> {
  if (verifyCase.isHeadInBase)
    yield `${verifyCase.base} already contains the head, so it shows neither where the change starts nor the rules before it; pass a --base from before the change`;
  if (verifyCase.hasSeveralMergeBases)
    yield `the head has several merge bases with ${verifyCase.base}, so no review shows all that merging it would change; merge ${verifyCase.base} into the branch or rebase onto it, which keeps the review if the change stays the same`;
  if (verifyCase.areRecordsTracked)
    yield "the records are tracked files, which a pull request can write as it likes; remove them from git and share them with spar push";
  if (verifyCase.signatureProblem) yield verifyCase.signatureProblem;
}

function* chainReasons({ chain }: Judgment, { trees, looseRounds, base }: VerifyCase): Generator<string> {
  for (const recorded of chain?.rounds ?? []) {
    const { name, round } = recorded;
    for (const side of ["base", "head"] as const) {
      const tree = trees.get(round[side]);
      if (tree !== undefined && tree !== round[`${side}_tree`])
        yield `${name}: its ${side}_tree is not the tree of the commit ${shortId(round[side])}`;
    }
    const looseness = looseRounds.get(recorded);
    if (looseness)
      yield `${name}: it was looser than the project configuration at ${base} (${looseness.join(", ")}); review again with: ${shellLine(["spar", "run", "--policy-from", base])}`;
  }
}

/** These are the check's own demands, so no waiver in the records lifts them unless the check says so. */
function* reviewerReasons(
  { chain, rounds }: Judgment,
  { require, isRequireWaivable, minReviewers }: VerifyCase,
): Generator<string> {
  for (const step of rounds.filter(({ name }) => chain?.steps.some((each) => each.name === name))) {
    const completed = completedReviews(step.attendance.samePacketRounds);
    const isAskedFor = ({ name, preset }: ReviewerRecord) =>
      require.includes(name) && (vendorNamed(name) ?? preset) === preset;
    const names = unique(completed.filter((review) => review.required || isAskedFor(review)).map(({ name }) => name));
    const waivers = isRequireWaivable
      ? listAcceptedWaivers(step.attendance.samePacketRounds, { needsComment: true })
      : [];
    const met = [...completed.filter(isAskedFor).map(({ name }) => name), ...waivers.map(({ reviewer }) => reviewer)];
    for (const name of require.filter((each) => !met.includes(each))) {
      const other = completed.find((review) => review.name === name);
      const why = other ? ` (the reviewer of that name has the preset ${other.preset})` : "";
      yield `${step.name}: --require names ${name}, which did not complete it${why}`;
    }
    if (names.length < minReviewers)
      yield `${step.name}: ${countOf(names.length, "required reviewer")} completed it, and --min-reviewers is ${minReviewers}`;
  }
}
