import type { Report, ReportGroup } from "../formats/schemas/report.ts";
import { markdownText } from "../support/safe-text.ts";
import { describeGroup, describeVerdict } from "./phrases.ts";

/** reviewdog's diagnostic format. It has no way to mark a finding as closed, so those are left out. */
export function toRdjson(report: Report): object {
  const { state, reasons, notes, groups } = report;
  // No diagnostics would read as a pass, also when nobody reviewed.
  const gate = {
    message: paragraphs([`The gate is ${state}. ${describeVerdict(report)}`, ...reasons, ...notes]),
    location: { path: "." },
    severity: state === "complete" ? "INFO" : "ERROR",
    code: { value: "gate" },
  };
  const findings = groups.filter(({ status }) => status !== "closed").map(toDiagnostic);
  const hasNothingToAdd = state === "complete" && notes.length === 0;
  return { source: { name: "spar" }, diagnostics: hasNothingToAdd ? findings : [...findings, gate] };
}

function toDiagnostic(group: ReportGroup): object {
  const lines = group.in_head?.lines;
  return {
    message: paragraphs(describeGroup(group)),
    location: {
      path: group.in_head?.path || group.findings[0]?.path || ".",
      range: lines && { start: { line: lines.from }, end: { line: lines.to } },
    },
    severity: group.status === "open" ? "ERROR" : group.findings[0]?.advisory ? "WARNING" : "INFO",
    code: { value: group.class },
  };
}

/** reviewdog posts a message as Markdown. */
function paragraphs(texts: readonly string[]): string {
  return texts.map(markdownText).join("\n\n");
}
