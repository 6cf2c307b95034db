import type { Report, ReportGroup } from "../formats/schemas/report.ts";
import { CLASSES, type FindingClass } from "../formats/vocabulary.ts";
import { compareSeverity } from "../ledger/severity.ts";
import { groupsAsJudged, pathOf, withFingerprints } from "./diagnostics.ts";
import { describeGroup } from "./phrases.ts";

const RULES: Record<FindingClass, { level: string; text: string; help: string }> = {
  defect: {
    level: "error",
    text: "A defect that blocks the gate",
    help: 'Fix it, or reject it with evidence through "spar triage".',
  },
  "requirement-question": {
    level: "warning",
    text: "A question that blocks the gate until the user decides it",
    help: 'Record the decision through "spar triage".',
  },
  hardening: {
    level: "note",
    text: "A way to make the code or its checks sturdier",
    help: "Take it up if it is worth the work.",
  },
  note: { level: "note", text: "A remark that does not block", help: "Nothing has to be done." },
};

/** SARIF 2.1.0, with one result per group. */
export function toSarif(report: Report): object {
  const groups = withFingerprints(groupsAsJudged(report)).toSorted(compareSeverity);
  const rules = CLASSES.map((id) => ({
    id,
    shortDescription: { text: RULES[id].text },
    fullDescription: { text: `${RULES[id].text}, as reported by an AI reviewer.` },
    help: { text: `${RULES[id].help} Dismissing the alert does not change spar's gate.` },
    defaultConfiguration: { level: RULES[id].level },
  }));
  const run = {
    tool: { driver: { name: "spar", version: report.spar_version, rules } },
    invocations: [toInvocation({ ...report, groups })],
    results: groups.filter((group) => !isSuppressed(group)).map(toResult),
    properties: {
      series: report.series,
      head: report.head,
      gate: report.state,
      // GitHub ignores `suppressions`, and closes an alert only when its result is gone.
      suppressedResults: groups.filter(isSuppressed).map(toResult),
    },
  };
  return { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
}

function isSuppressed({ status }: ReportGroup): boolean {
  return status === "closed";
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

function toResult({ fingerprint, ...group }: ReportGroup & { fingerprint: string }): object {
  const [lead] = group.findings;
  const lines = group.in_head?.lines;
  return {
    ruleId: group.class,
    ruleIndex: CLASSES.indexOf(group.class),
    level: lead?.advisory ? "warning" : RULES[group.class].level,
    message: message(describeGroup(group).join("\n")),
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: toUri(pathOf(group)), uriBaseId: "%SRCROOT%" },
          // GitHub requires a line.
          region: { startLine: lines?.from ?? 1, endLine: lines?.to ?? 1 },
        },
      },
    ],
    // GitHub reads only the second. A real hash of the line would make one alert of two findings on that line.
    partialFingerprints: { "sparGroup/v1": fingerprint, primaryLocationLineHash: fingerprint },
    suppressions: isSuppressed(group) ? [{ kind: "external", status: "accepted", justification: lead?.state }] : [],
    properties: {
      round: group.round,
      severity: group.severity,
      findings: group.findings.map(({ id }) => id),
      reviewers: group.reviewers,
      wholeFile: !lines,
    },
  };
}

/** SARIF reads braces as placeholders and `[text](target)` as a link, even in plain text. */
function message(text: string): { text: string } {
  return { text: text.replace(/[{}]/g, "$&$&").replaceAll("](", "] (") };
}

function toUri(path: string): string {
  // The round trip through bytes mends half a surrogate pair, which cannot be encoded.
  return Buffer.from(path).toString().split("/").map(encodeURIComponent).join("/");
}
