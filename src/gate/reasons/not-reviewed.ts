import type { Omission } from "../../formats/schemas/round.ts";
import { matchGlobs } from "../../support/glob.ts";
import { shellLine } from "../../support/safe-text.ts";
import { quote } from "../../support/wording.ts";
import type { GateCase, Reason } from "../gate-case.ts";

/** A round under the policy shows these in full. No packet can hold the others, such as a binary. */
const SHOWABLE: readonly Omission["reason"][] = ["lock-file", "excluded", "embedded-data"];

/** The files that `require_reviewed` matches and that reviewers were not shown. */
export function* notReviewedReasons({ notReviewed, policy, basePolicy }: GateCase): Generator<Reason> {
  const isRequired = matchGlobs(policy.require_reviewed);
  const isRequiredByBase = matchGlobs(basePolicy?.require_reviewed ?? []);
  for (const file of notReviewed.filter(({ path }) => isRequired(path) || isRequiredByBase(path))) {
    const canBeShown = SHOWABLE.includes(file.reason);
    const policyFrom = isRequired(file.path) ? undefined : basePolicy?.revision;
    const run = ["spar", "run", "--stage", "candidate", ...(policyFrom ? ["--policy-from", policyFrom] : [])];
    const wayOut = canBeShown
      ? `show it to the reviewers with: ${shellLine(run)}`
      : "no packet can show it, so take its change out of the branch, or narrow require_reviewed on the base branch and merge that in";
    yield {
      kind: "not-reviewed",
      file,
      canBeShown,
      policyFrom,
      message: `${quote(file.path)} is not reviewed (${file.reason}), and require_reviewed matches it; ${wayOut}`,
    };
  }
}
