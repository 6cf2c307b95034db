import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import type { Finding } from "../../formats/schemas/findings.ts";
import type { LedgerLine } from "../../formats/schemas/ledger.ts";
import type { Round } from "../../formats/schemas/round.ts";
import { findRuling, outcomeOf } from "../../ledger/appeals.ts";
import { isRejection } from "../../ledger/disposition-rules.ts";
import type { FindingState } from "../../ledger/finding-states.ts";
import { findingStates } from "../../ledger/finding-states.ts";
import { groupIdOf } from "../../ledger/groups.ts";
import type { LaterRecheck, RecordedRound } from "../../ledger/series.ts";
import { describeState } from "../../ledger/wording.ts";
import { groupBy } from "../../support/collections.ts";
import { Refusal } from "../../support/errors.ts";
import { isBlank } from "../../support/wording.ts";
import type { FindingName } from "../locate-finding.ts";
import { makerInRound, makerOfJudge } from "./maker.ts";

export interface AppealRequest extends Partial<FindingName> {
  repo?: string;
}

/** A rejection that can be appealed. */
interface Rejection {
  finding: FindingState;
  line: LedgerLine;
  /** The findings that are said to be the same defect. */
  related: FindingState[];
  /**
   * Once a later round has said `present`, what is in dispute is the newest code that was rechecked. So a defect that
   * the base has fixed can be appealed as fixed only after a rebase and a new round.
   */
  dispute?: LaterRecheck;
}

/** One call: the rejections of one round that go to one reviewer, and are about the same code. */
export interface Hearing {
  recorded: RecordedRound;
  judge: ReviewerConfig;
  rejections: [Rejection, ...Rejection[]];
}

/** Which rejections go to whom: the one that is named, or all that neither an appeal nor the user has decided. */
export function planHearings(
  rounds: readonly RecordedRound[],
  candidates: readonly ReviewerConfig[],
  only?: string,
): Hearing[] {
  const hearings = rounds.flatMap((recorded) => {
    const states = findingStates(recorded);
    const rejections = states.flatMap((finding) => {
      const line = (only ?? finding.id) === finding.id && appealableLine(finding, recorded);
      if (!line) return [];
      const ids = [line.of, ...finding.disputes.map((each) => each.finding)];
      const related = states.filter(
        (other) => other !== finding && (ids.includes(other.id) || other.line?.of === finding.id),
      );
      const isDisputed = line.disposition === "reject" && finding.disputes.length > 0;
      return { finding, line, related, dispute: isDisputed ? recorded.rechecks?.at(-1) : undefined };
    });
    const byJudge = groupBy(rejections, ({ finding }) => chooseJudge(finding, states, recorded.round, candidates));
    return [...byJudge].flatMap(([judge, all]) =>
      [...groupBy(all, ({ dispute }) => dispute?.head).values()].map((own) => ({ recorded, judge, rejections: own })),
    );
  });
  if (hearings.length > 0) return hearings;
  const named = rounds.flatMap(findingStates).find(({ id }) => id === only);
  throw new Refusal(
    named
      ? `${named.id} has no rejection to appeal. It stands as: ${describeState(named)}`
      : "No rejected defect awaits an appeal.",
    {
      hint: 'An appeal follows "spar triage FINDING reject --evidence TEXT". "spar status" shows what is left.',
    },
  );
}

function appealableLine(finding: FindingState, { findings }: RecordedRound): LedgerLine | undefined {
  const line = finding.overruled?.kind === "needs-appeal" ? finding.overruled.line : finding.line;
  if (!line || finding.class !== "defect" || !isRejection(finding, line, findings)) return undefined;
  return isBlank(line.user_quote) && !findRuling(finding.appeals, line) ? line : undefined;
}

/** Of those that may be able to decide, another vendor than the finder's comes first, then one that did not agree. */
function chooseJudge(
  finding: FindingState,
  states: readonly FindingState[],
  round: Round,
  candidates: readonly ReviewerConfig[],
): ReviewerConfig {
  const vendorOfFinder = ({ reviewer }: Finding) => makerInRound(reviewer, round).name;
  const agreeing = states.filter((other) => groupIdOf(other) === groupIdOf(finding)).map(vendorOfFinder);
  const drawbacks = (judge: ReviewerConfig) => {
    const maker = makerOfJudge(judge, round);
    const undecided = finding.appeals.filter(
      ({ appeal }) => appeal.reviewer === judge.name && outcomeOf(appeal) === "undecided",
    );
    // One failure may be bad luck. A second one, or an answer without a decision, is likely to be repeated.
    const seemsUnable = undecided.length > 1 || undecided.some(({ appeal }) => appeal.status === "completed");
    return [
      seemsUnable ? undecided.length : 0,
      Number(maker.name === vendorOfFinder(finding)),
      undecided.length,
      Number(maker.isUnknown === true),
      Number(agreeing.includes(maker.name)),
      Number(judge.name === finding.reviewer),
      Number(judge.preset === "native"),
    ];
  };
  const [best] = candidates.toSorted(
    (a, b) =>
      drawbacks(a)
        .map((value, at) => value - (drawbacks(b)[at] ?? 0))
        .find(Boolean) ?? 0,
  );
  if (best) return best;
  throw new Refusal("No required reviewer can be started, so nobody can hear the appeal.", {
    hint: "Run: spar doctor",
  });
}
