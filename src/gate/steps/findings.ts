import type { Disposition } from "../../formats/vocabulary.ts";
import { neededFields } from "../../ledger/disposition-rules.ts";
import type { FindingState } from "../../ledger/finding-states.ts";
import { untriagedPeers } from "../../ledger/finding-states.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import type { JudgedRound } from "../gate-case.ts";
import type { Situation, SuggestedStep, TriageStep } from "./step.ts";

/** The ways to close the round's next open finding, the usual one first. */
export function closingSteps(round: JudgedRound, named: FindingState, { requireProof }: Situation): SuggestedStep[] {
  // An open duplicate is closed by closing what it duplicates.
  const finding = round.states.find(({ isOpen, line }) => isOpen && !line) ?? named;
  const close = (disposition: Disposition, why: string): SuggestedStep => ({
    ...triageStep(round, finding, disposition, requireProof),
    why,
  });
  if (finding.class === "requirement-question") return [close("answer", "record the user's answer")];
  const orProve = requireProof ? "" : "; --check COMMAND in place of the two texts proves it";
  return [close("fix", `after committing a fix${orProve}`), close("reject", "if the finding is wrong")];
}

/** Closes a finding, with the rest of its group if it is open. The round has to be under the policy in force. */
export function triageStep(
  recorded: RecordedRound,
  finding: FindingState,
  disposition: Disposition,
  withCheck: boolean,
): TriageStep {
  return {
    kind: "triage",
    round: recorded.name,
    finding: finding.id,
    disposition,
    fields: neededFields(finding, { disposition }, recorded.round.config),
    withCheck,
    withGroup: finding.isOpen && untriagedPeers(recorded, finding.id).length > 0,
  };
}
