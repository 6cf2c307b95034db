import { type Disposition, isCodeStage } from "../../formats/vocabulary.ts";
import { isUsersToDecide } from "../../ledger/appeals.ts";
import { neededFields } from "../../ledger/disposition-rules.ts";
import type { FindingState } from "../../ledger/finding-states.ts";
import { originalOf, untriagedPeers } from "../../ledger/finding-states.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { unique } from "../../support/collections.ts";
import type { JudgedRound, Judgment } from "../gate-case.ts";
import { listSeenFixed } from "../seen-fixed.ts";
import { countedRunSteps } from "./rounds.ts";
import type { Situation, SuggestedStep, TriageStep } from "./step.ts";

/** The ways to close an open finding, the usual one first. */
export function closingSteps(
  round: JudgedRound,
  named: FindingState,
  judgment: Judgment,
  situation: Situation,
): SuggestedStep[] {
  const { requireProof } = situation;
  const finding = originalOf(named, round.states);
  const close = (disposition: Disposition, why: string): SuggestedStep => ({
    ...triageStep(round, finding, disposition, requireProof),
    why,
  });
  if (finding.class === "requirement-question") return [close("answer", "record the user's answer")];
  const howToProve = requireProof
    ? "; name a new test with --check-file"
    : "; to prove it, give --check COMMAND --check-file TEST in place of the texts";
  const fix = close("fix", `after committing a fix${howToProve}`);
  if (finding.overruled?.kind === "needs-appeal")
    return [{ kind: "appeal", why: "have a reviewer judge the rejection" }, fix];
  const steps = [
    fix,
    close("reject", finding.overruled?.kind === "appeal-lost" ? "with better evidence" : "if the finding is wrong"),
  ];
  if (requireProof) return steps;
  if (listSeenFixed(judgment).some(({ line, recorded }) => recorded === round && line.finding === finding.id))
    return [{ kind: "close-fixed", why: "the last round's reviewers found it fixed" }, ...steps];
  const [recheck] = countedRunSteps(
    situation,
    'after committing a fix; once reviewers confirm it, "spar triage --fixed" closes it',
  );
  return recheck?.kind === "run" && isCodeStage(round.round.stage) ? [...steps, recheck] : steps;
}

/** Closes a finding, with the rest of its group if it is open. The round has to be under the policy in force. */
export function triageStep(
  recorded: RecordedRound,
  finding: FindingState,
  disposition: Disposition,
  withCheck: boolean,
): TriageStep {
  const fields = neededFields(finding, { disposition }, recorded.round.config);
  const onlyUserRejects = disposition === "reject" && isUsersToDecide(finding.appeals);
  return {
    kind: "triage",
    round: recorded.name,
    finding: finding.id,
    disposition,
    fields: onlyUserRejects ? unique([...fields, "user_quote" as const]) : fields,
    withCheck,
    withGroup: !finding.isClosed && untriagedPeers(recorded, finding.id).length > 0,
  };
}
