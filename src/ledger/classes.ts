import type { Finding } from "../formats/schemas/findings.ts";
import type { ReportedFinding } from "../formats/schemas/result.ts";
import type { FindingClass } from "../formats/vocabulary.ts";
import { isBlockingClass } from "../formats/vocabulary.ts";

/** What was established about a finding, as opposed to what its reviewer said. */
export interface ConfirmedFacts {
  place: "check-path" | "elsewhere" | "unreadable";
  /** A link that was claimed counts whether or not it could be confirmed: a misspelt one must not soften a class. */
  link: "claimed" | "contract-in-check-path" | "none";
}

type ClaimedFacts = Pick<
  ReportedFinding,
  "proposed_class" | "severity" | "check_impact" | "introduced_by_change" | "regression"
>;

/** The first rule that matches gives the class. docs/contracts/result.md has the table. */
export function decideClass(
  claim: ClaimedFacts,
  confirmed: ConfirmedFacts,
): { class: FindingClass; class_reason: string } {
  const [decided, reason] = firstRule(claim, confirmed);
  return { class: decided, class_reason: confirmed.place === "unreadable" ? `unreadable location: ${reason}` : reason };
}

function firstRule(claim: ClaimedFacts, { place, link }: ConfirmedFacts): [FindingClass, string] {
  const { proposed_class: proposed, check_impact: impact } = claim;
  const isLinked = link !== "none";
  // An unreadable location might be anywhere, so it gets each rule that makes a defect and none that softens one.
  const mayBeCheck = place !== "elsewhere";
  if (mayBeCheck && impact === "false_pass") return ["defect", "a check passes on wrong code"];
  if (mayBeCheck && impact === "meaning_inverted") return ["defect", "a check demands the opposite of its requirement"];
  if (mayBeCheck && impact === "contract_violation" && isLinked) return ["defect", "a check violates what it links to"];
  if (proposed === "defect" && claim.severity === "critical") return ["defect", "proposed as a critical defect"];
  if (place === "check-path") {
    return proposed === "requirement-question" && link === "claimed"
      ? ["requirement-question", "a linked question about a check"]
      : ["hardening", "about a check, which still tells right from wrong"];
  }
  if (proposed === "requirement-question") return [proposed, "proposed requirement question"];
  if (claim.introduced_by_change === "yes" && claim.regression === "yes")
    return ["defect", "a regression that the change introduced"];
  if (proposed === "defect" && !isLinked && claim.severity !== "major" && place !== "unreadable")
    return ["note", "proposed as a defect, but linked to nothing"];
  return [proposed, "proposed class"];
}

/** Whether its reviewer called it a defect, and a class rule made it something that does not block. */
export function isDemoted(finding: Pick<Finding, "proposed_class" | "class">): boolean {
  return finding.proposed_class === "defect" && !isBlockingClass(finding.class);
}
