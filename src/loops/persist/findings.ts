import type { Finding } from "../../formats/schemas/findings.ts";
import type { OpenFinding } from "../../formats/schemas/persist.ts";
import { findingStates } from "../../ledger/finding-states.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { describeClaim } from "../shared/wording.ts";

export function openFindings(rounds: readonly RecordedRound[]): OpenFinding[] {
  return rounds.flatMap((recorded) =>
    findingStates(recorded)
      .filter(({ isOpen }) => isOpen)
      .map((finding) => summariseFinding(recorded.name, finding)),
  );
}

export function summariseFinding(round: string, finding: Finding): OpenFinding {
  const { id, location, claim, failure_scenario, smallest_fix = "" } = finding;
  return { round, id, class: finding.class, location, claim, failure_scenario, smallest_fix };
}

export function isDefect(finding: Pick<Finding, "class">): boolean {
  return finding.class === "defect";
}

export function describeFinding(finding: Finding | OpenFinding): string {
  const fix = finding.smallest_fix ? `\nSmallest fix: ${finding.smallest_fix}` : "";
  return `${describeClaim(finding)}\nHow it goes wrong: ${finding.failure_scenario}${fix}`;
}
