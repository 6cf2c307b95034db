import type { Report, ReportGroup } from "../formats/schemas/report.ts";
import { CLASSES, type FindingClass } from "../formats/vocabulary.ts";
import { compareSeverity } from "../ledger/severity.ts";
import { digestOf } from "../support/hash.ts";
import { describeGroup } from "./phrases.ts";

const RULES: Record<FindingClass, { level: string; text: string }> = {
  defect: { level: "error", text: "A defect that blocks the gate" },
  "requirement-question": { level: "warning", text: "A question that blocks the gate until the user decides it" },
  hardening: { level: "note", text: "A way to make the code or its checks sturdier" },
  note: { level: "note", text: "A remark that does not block" },
};

/** SARIF 2.1.0, with one result per group. */
export function toSarif(report: Report): object {
  const fingerprint = createFingerprinter();
  // Triage reorders the groups, and must not renumber the fingerprints.
  const groups = report.groups.toSorted((a, b) => orderOf(a).localeCompare(orderOf(b), "en", { numeric: true }));
  const fingerprints = new Map(groups.map((group) => [group, fingerprint(group)]));
  const rules = CLASSES.map((id) => ({
    id,
    shortDescription: { text: RULES[id].text },
    defaultConfiguration: { level: RULES[id].level },
  }));
  const run = {
    tool: { driver: { name: "spar", version: report.spar_version, rules } },
    invocations: [toInvocation(report)],
    results: groups.toSorted(compareSeverity).map((group) => toResult(group, fingerprints.get(group) ?? "")),
    properties: { series: report.series, head: report.head, gate: report.state },
  };
  return { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
}

/** If no open result explains why the gate is shut, the run has failed: it must not look like a clean review. */
function toInvocation({ state, reasons, notes, groups }: Report): object {
  const executionSuccessful = state === "complete" || groups.some(({ status }) => status === "open");
  const level = executionSuccessful ? "warning" : "error";
  return {
    executionSuccessful,
    toolExecutionNotifications: [
      ...reasons.map((text) => ({ level, message: message(text) })),
      ...notes.map((text) => ({ level: "note", message: message(text) })),
    ],
  };
}

function toResult(group: ReportGroup, fingerprint: string): object {
  const [lead] = group.findings;
  const lines = group.in_head?.lines;
  // Code scanning refuses a result without a location, so the repository's root stands in.
  const path = group.in_head?.path || lead?.path || ".";
  return {
    ruleId: group.class,
    ruleIndex: CLASSES.indexOf(group.class),
    level: lead?.advisory ? "warning" : RULES[group.class].level,
    message: message(describeGroup(group).join("\n")),
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: toUri(path), uriBaseId: "%SRCROOT%" },
          region: lines && { startLine: lines.from, endLine: lines.to },
        },
      },
    ],
    partialFingerprints: { "sparGroup/v1": fingerprint },
    suppressions: lead?.closed ? [{ kind: "external", status: "accepted", justification: lead.state }] : [],
    properties: {
      round: group.round,
      severity: group.severity,
      findings: group.findings.map(({ id }) => id),
      reviewers: group.reviewers,
    },
  };
}

/** From the file and wording of the group's first finding, which neither triage nor a moved line changes. */
function createFingerprinter(): (group: ReportGroup) => string {
  const seen = new Map<string, number>();
  return ({ id, findings }) => {
    const first = findings.find((finding) => finding.id === id) ?? findings[0];
    const digest = digestOf([first?.path, first?.claim]).slice(0, 32);
    const occurrence = (seen.get(digest) ?? 0) + 1;
    seen.set(digest, occurrence);
    return `${digest}:${occurrence}`;
  };
}

function orderOf({ round, id }: ReportGroup): string {
  return `${round} ${id}`;
}

/** SARIF reads braces as placeholders and `[text](target)` as a link, even in plain text. */
function message(text: string): { text: string } {
  return { text: text.replace(/[{}]/g, "$&$&").replaceAll("](", "] (") };
}

function toUri(path: string): string {
  // The round trip through bytes mends half a surrogate pair, which cannot be encoded.
  return Buffer.from(path).toString().split("/").map(encodeURIComponent).join("/");
}
