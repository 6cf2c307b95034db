import type { CapReport } from "../formats/schemas/cap-report.ts";
import type { Finding } from "../formats/schemas/findings.ts";
import type { Report, ReportFinding, ReportGroup } from "../formats/schemas/report.ts";
import { isCodeStage } from "../formats/vocabulary.ts";
import { isDemoted } from "../ledger/classes.ts";
import { describeKind, severityOf } from "../ledger/severity.ts";
import { describeLink, explainNoFindings } from "../ledger/wording.ts";
import { groupBy, unique, uniqueBy } from "../support/collections.ts";
import { countOf, isBlank } from "../support/wording.ts";

// What the formats of `spar report` say alike. Like wording.ts it is plain text, which each of them has to escape.

type Opinion = Pick<Finding, "reviewer" | "class" | "severity"> & Partial<Pick<Finding, "proposed_class">>;

/** What the gate's state means for the change. */
export function describeVerdict({ state, rounds }: Report): string {
  if (state === "degraded") return "The review is incomplete, so it does not count as a pass.";
  if (state === "blocked") return "This change may not be merged yet.";
  const reviews = rounds.flatMap(({ stage, superseded, reviewers }) =>
    isCodeStage(stage) && !superseded ? reviewers : [],
  );
  const names = unique(reviews.filter(({ status }) => status === "completed").map(({ name }) => name));
  return `This change may be merged.${names.length > 0 ? ` It was reviewed by ${listNames(names)}.` : ""}`;
}

/** The gate's reasons by the group that they are about, the worst first. `general` are those about no group in the report. */
export function sortReasons({ reasons, groups }: Report): {
  general: string[];
  byGroup: [group: ReportGroup, reasons: string[]][];
} {
  const named = new Map(
    groups.flatMap((group) => group.findings.map((each) => [`${group.round}: ${each.class} ${each.id}`, group])),
  );
  const sorted = groupBy(reasons, (reason) => named.get(reason.split(" ", 3).join(" ")));
  return {
    general: sorted.get(undefined) ?? [],
    byGroup: groups.filter((group) => sorted.has(group)).map((group) => [group, sorted.get(group) ?? []]),
  };
}

export function describePlace({ findings: [lead], location }: Pick<ReportGroup, "findings" | "location">): string {
  return lead?.location_unreadable ? `${location} (unreadable location)` : location.replace(/^head\/(?=.)/, "");
}

/** Reviewers agree only if they gave it the same class and severity. Otherwise this says who called it what. */
export function describeAgreement({
  reviewers,
  findings,
}: {
  reviewers: readonly string[];
  findings: readonly Opinion[];
}): string {
  if (reviewers.length < 2) return `found by ${reviewers.join("")}`;
  const opinions = uniqueBy(findings, ({ reviewer }) => reviewer).map((finding) => ({
    ...finding,
    class: finding.proposed_class ?? finding.class,
  }));
  const alike = groupBy(opinions, (opinion) => describeKind({ ...opinion, severity: severityOf(opinion) }));
  if (alike.size === 1) return `${reviewers.join(", ")} agree`;
  const sentences = [...alike.values()].map((same) => {
    const names = listNames(same.map(({ reviewer }) => reviewer));
    const article = same[0].class === "hardening" ? "" : "a ";
    return `${names} ${same.length > 1 ? "call" : "calls"} it ${article}${describeKind(same[0])}`;
  });
  return sentences.join("; ");
}

/** Empty if the excerpt holds all the cited lines. */
export function describeCut({ cited_lines_cut: cut }: ReportGroup): string {
  return cut ? `The citation goes on for ${countOf(cut, "more line")}.` : "";
}

/** Criteria from files that git does not hold are left out unless `withLocal` is set, because most formats get posted. */
export function describeDetails(finding: ReportFinding, { withLocal = false } = {}): [label: string, text: string][] {
  const { failure_scenario, evidence, smallest_fix = "" } = finding;
  const details = {
    Scenario: failure_scenario,
    Evidence: evidence,
    "Smallest fix": smallest_fix,
    Concerns: describeConcern(finding, withLocal),
    "Reported as a defect": isDemoted(finding) ? `classed as ${finding.class} (${finding.class_reason})` : "",
  };
  return Object.entries(details).filter(([, text]) => !isBlank(text));
}

function describeConcern(finding: ReportFinding, withLocal: boolean): string {
  const link = describeLink(finding);
  const shown = finding.criteria.filter(({ local }) => withLocal || !local);
  const texts = shown.map(({ id, text }) => `${id}: ${text}`);
  return (shown.some(({ id }) => id === link) ? texts : [link, ...texts]).join("\n");
}

function listNames(names: readonly string[]): string {
  return new Intl.ListFormat("en-GB").format(names);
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
