import { PROJECT_CONFIG } from "../../config/project-config.ts";
import type { LedgerLine } from "../../formats/schemas/ledger.ts";
import type { FindingState } from "../../ledger/finding-states.ts";
import { compareSeverity } from "../../ledger/severity.ts";
import { describeOverruled } from "../../ledger/wording.ts";
import { isAfter } from "../../support/time.ts";
import { shortId } from "../../support/wording.ts";
import type { Chain } from "../chain.ts";
import { precedesOpening } from "../chain.ts";
import type { GateCase, JudgedRound, Reason } from "../gate-case.ts";

export function* findingReasons(round: JudgedRound, gateCase: GateCase): Generator<Reason> {
  for (const finding of round.states) {
    const { line } = finding;
    const name = `${round.name}: ${finding.class} ${finding.id}`;
    if (finding.isOpen) {
      yield {
        kind: "open-finding",
        round,
        finding,
        message: `${name} is open${finding.severity ? ` (${finding.severity})` : ""}${whyOpen(finding)}`,
      };
    }
    if (line?.disposition !== "fix") continue;
    const commit = line.commit ?? "";
    if (!gateCase.fixesInHead.has(commit) && !wasCheckedAgain(round, line, gateCase.fit.chain)) {
      yield {
        kind: "fix-not-in-head",
        round,
        finding,
        message: `${name} was fixed in ${shortId(commit)}, which the ${gateCase.fit.kind === "carried" ? "reviewed change" : "expected head"} does not contain`,
      };
    } else if (gateCase.policy.require_proof && !line.proof) {
      yield {
        kind: "unproved-fix",
        round,
        finding,
        message: `${name} has ${line.rechecked_by ? "a rechecked" : "an attested"} fix, and the project requires proof`,
      };
    }
  }
}

/**
 * A rebase renames fix commits, and the round that opens the chain anew is asked to check those findings again. That
 * cannot excuse a fix that was claimed later, or a round with the very content in which the fault was found.
 */
function wasCheckedAgain(round: JudgedRound, fix: LedgerLine, chain: Chain | undefined): boolean {
  if (!chain || !(round.isSuperseded || precedesOpening(round, chain))) return false;
  const { started_at, head_tree } = chain.opening.round;
  return !isAfter(fix.recorded_at, started_at) && head_tree !== round.round.head_tree;
}

function whyOpen({ line, overruled }: FindingState): string {
  if (overruled) return `: ${describeOverruled(overruled)}`;
  return line ? `, as a duplicate of the open ${line.of}` : "";
}

/** The reasons about findings, the worst first. If minor defects are all that block, the last one names the way out. */
export function rankFindingReasons(reasons: readonly Reason[], blocksOtherwise: boolean): Reason[] {
  const rated = (reason: Reason) => ("finding" in reason ? reason.finding : {});
  const ranked = reasons.toSorted((a, b) => compareSeverity(rated(a), rated(b)));
  const isMinor = (reason: Reason) =>
    reason.kind === "open-finding" && reason.finding.class === "defect" && reason.finding.severity === "minor";
  const last = ranked.at(-1);
  if (!last || blocksOtherwise || !ranked.every(isMinor)) return ranked;
  const wayOut = `Only minor defects block, and block_on = "major" in ${PROJECT_CONFIG} would make them advisory`;
  return ranked.with(-1, { ...last, message: `${last.message}. ${wayOut}` });
}
