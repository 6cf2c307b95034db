import type { CapReport } from "../formats/schemas/cap-report.ts";
import type { Report, ReportFinding, ReportGroup } from "../formats/schemas/report.ts";
import type { GateState } from "../formats/vocabulary.ts";
import { isDemoted } from "../ledger/classes.ts";
import { describeKind } from "../ledger/severity.ts";
import { describeLink, explainNoFindings } from "../ledger/wording.ts";
import { countOf, isBlank } from "../support/wording.ts";

// What the formats of `spar report` say alike. Like wording.ts it is plain text, which each of them has to escape.

export const STATE_MEANINGS: Record<GateState, string> = {
  complete: "This head is reviewed, and nothing is open.",
  degraded: "The review is incomplete, so it does not count as a pass.",
  blocked: "This head may not be merged yet.",
};

export function describePlace({ findings: [lead], location }: ReportGroup): string {
  return lead?.location_unreadable ? `${location} (unreadable location)` : location.replace(/^head\/(?=.)/, "");
}

export function describeAgreement({ reviewers }: ReportGroup): string {
  return reviewers.length > 1 ? `${reviewers.join(", ")} agree` : `found by ${reviewers.join("")}`;
}

export function describeDetails(finding: ReportFinding): [label: string, text: string][] {
  const { failure_scenario, evidence, smallest_fix = "" } = finding;
  const details = {
    Scenario: failure_scenario,
    Evidence: evidence,
    "Smallest fix": smallest_fix,
    Concerns: describeLink(finding),
    "Reported as a defect": isDemoted(finding) ? `classed as ${finding.class} (${finding.class_reason})` : "",
  };
  return Object.entries(details).filter(([, text]) => !isBlank(text));
}

/** A whole group, for the formats that have one text per problem. */
export function describeGroup(group: ReportGroup): string[] {
  const [lead, ...others] = group.findings;
  return [
    group.claim,
    ...(lead ? describeDetails(lead) : []).map(([label, text]) => `${label}: ${text}`),
    ...others.map(({ id, claim }) => `${id}: ${claim}`),
    `${group.round} ${lead?.id} at ${describePlace(group)}; ${describeAgreement(group)}`,
    ...(lead && (lead.severity || lead.state !== "open") ? [`${describeKind(group)}: ${lead.state}`] : []),
  ];
}

export function explainNoGroups({ rounds, round: only }: Report): string {
  return explainNoFindings(
    rounds.flatMap(({ round, reviewers }) => (only === undefined || round === only ? reviewers : [])),
  );
}

export function describeCapSignals(report: CapReport): [name: string, text: string][] {
  const { cap, churn, recurring, unrelated, check_growth: growth } = report;
  const listOrNone = (items: string[]) => items.join("; ") || "none";
  const churned = churn.filter(({ count }) => count > 0);
  return [
    ["Code rounds", `${cap.counted} of ${cap.allowed} used`],
    ["Churn", listOrNone(churned.map(({ round, count }) => `${round}: ${countOf(count, "finding")} in fixed files`))],
    ["Recurring links", listOrNone(recurring.map(({ link, rounds }) => `${link} in ${rounds.join(", ")}`))],
    ["Unrelated defects", listOrNone(unrelated.map(({ round, finding }) => `${round} ${finding}`))],
    [
      "Check growth",
      `fixes added ${countOf(growth.check, "line")} of checks and ${growth.other} of other code${growth.over_hardening ? " (over-hardening)" : ""}`,
    ],
  ];
}
