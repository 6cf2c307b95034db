import type { Finding } from "../formats/schemas/findings.ts";
import type { Round } from "../formats/schemas/round.ts";
import type { Severity } from "../formats/vocabulary.ts";
import { isBlockingClass, SEVERITIES } from "../formats/vocabulary.ts";

type Rated = { severity?: Severity };

/** A finding that was not rated counts as major. */
export function severityOf({ severity = "major" }: Rated): Severity {
  return severity;
}

/** Sorts the worst first. */
export function compareSeverity(a: Rated, b: Rated): number {
  return SEVERITIES.indexOf(severityOf(a)) - SEVERITIES.indexOf(severityOf(b));
}

/** Why a defect does not block under a project's `block_on`. Undefined if it does, and for every other class. */
export function advisoryReason(
  finding: Pick<Finding, "class" | "severity" | "introduced_by_change">,
  bar: Severity = "minor",
  { stage, carried_from }: Pick<Round, "stage" | "carried_from"> = { stage: "candidate" },
): string | undefined {
  if (finding.class !== "defect" || bar === "minor" || finding.severity === "critical") return undefined;
  if (compareSeverity(finding, { severity: bar }) > 0) return `below block_on = "${bar}"`;
  // A later stage's base is the branch's own earlier head, so what is wrong there too may still come with the branch.
  const startsBeforeBranch = stage === "candidate" || stage === "plan" || carried_from !== undefined;
  return startsBeforeBranch && finding.introduced_by_change === "no" ? "not introduced by the change" : undefined;
}

/** Such as "major defect". Only what a reviewer has rated is named. */
export function describeKind(finding: Pick<Finding, "class" | "severity">): string {
  return finding.severity && isBlockingClass(finding.class) ? `${finding.severity} ${finding.class}` : finding.class;
}
