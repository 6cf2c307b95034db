import type { Damage } from "../../ledger/series.ts";
import type { Judgment, Reason } from "../gate-case.ts";
import { closingSteps, triageStep } from "./findings.ts";
import { notReviewedSteps } from "./not-reviewed.ts";
import { rerunSteps, reviewerSteps } from "./reviewers.ts";
import { countedRunSteps, extensionSteps } from "./rounds.ts";
import type { Situation, SuggestedStep } from "./step.ts";

const URGENCY: Reason["kind"][] = [
  "open-finding",
  "needs-candidate",
  "wrong-start",
  "head-not-reviewed",
  // After the review, because a new candidate takes over the fixes that a rebase renamed.
  "fix-not-in-head",
  "unproved-fix",
  "failed-criterion",
  "not-reviewed",
  "over-cap",
  "missing-reviewer",
  "no-review",
  "not-acceptable",
  "damage",
];

/** The step that gets closer to `complete`, then its alternatives. */
export function suggestNextSteps(judgment: Judgment, situation: Situation): SuggestedStep[] {
  // An unreadable round stops every other command. A torn line is mended by whichever of them writes next.
  const rank = (reason: Reason) =>
    reason.kind === "damage" && !reason.damage.isTorn ? -1 : URGENCY.indexOf(reason.kind);
  const [reason] = judgment.reasons.toSorted((a, b) => rank(a) - rank(b));
  if (!reason)
    return [
      {
        kind: "gate",
        why: 'the review is done, and this only writes the gate file. If CI checks spar, run "spar push"',
      },
    ];
  const steps = stepsFor(reason, judgment, situation);
  const isBurdened = reason.kind === "open-finding" || steps[0]?.kind === "extend";
  return situation.mayBeNewWork && isBurdened
    ? [...steps, { kind: "restart", why: "if this is new work under a branch name that was used before" }]
    : steps;
}

function stepsFor(reason: Reason, judgment: Judgment, situation: Situation): SuggestedStep[] {
  switch (reason.kind) {
    case "damage":
      return [repairStep(reason.damage)];
    case "open-finding":
      return closingSteps(reason.round, reason.finding, judgment, situation);
    case "fix-not-in-head":
    case "unproved-fix": {
      const why = reason.kind === "unproved-fix" ? "prove the fix" : "name the commit that holds the fix now";
      return [{ ...triageStep(reason.round, reason.finding, "fix", situation.requireProof), why }];
    }
    case "head-not-reviewed":
      return countedRunSteps(situation, "review the head");
    case "needs-candidate":
      return [
        ...countedRunSteps(situation, "review the whole change", "candidate"),
        { kind: "name-base", why: "if the change goes into another branch" },
      ];
    case "wrong-start":
      return startSteps(situation);
    case "failed-criterion":
      return countedRunSteps(situation, "after committing a change that meets it");
    case "not-reviewed":
      return notReviewedSteps(judgment, situation);
    case "over-cap":
      return extensionSteps(reason.use, 0);
    case "missing-reviewer":
      return reviewerSteps(reason.round, reason.reviewer, judgment, situation);
    case "no-review":
      return rerunSteps(reason.round, judgment, situation);
    case "not-acceptable":
      return [{ kind: "name-base", why: "say where the change starts" }];
  }
}

function startSteps(situation: Situation): SuggestedStep[] {
  const branch = situation.remembered?.branch;
  const run = countedRunSteps(situation, "review what the change holds beyond that");
  return branch
    ? [{ kind: "name-base", branch, why: `if the change goes into ${branch}, against which it was reviewed` }, ...run]
    : [...run, { kind: "name-base", why: "if the change goes into another branch" }];
}

function repairStep({ isTorn, round, path }: Damage): SuggestedStep {
  if (isTorn) return { kind: "run", why: "set the incomplete line aside" };
  if (round) return { kind: "restart", why: "if the record cannot be restored" };
  // Without its extensions or restarts, a series is only judged more strictly.
  return { kind: "set-aside", file: path, why: "if the line cannot be repaired; the user then decides those again" };
}
