import type { Report, ReportGroup } from "../formats/schemas/report.ts";
import { markdownText } from "../support/safe-text.ts";
import { describeGate, groupsAsJudged, pathOf } from "./diagnostics.ts";
import { describeGroup } from "./phrases.ts";

/** reviewdog's diagnostic format. It has no way to mark a finding as closed, so those are left out. */
export function toRdjson(report: Report): object {
  const diagnostics = groupsAsJudged(report)
    .filter(({ status }) => status !== "closed")
    .map(toDiagnostic);
  const gate = describeGate(report);
  if (gate) {
    diagnostics.push({
      message: paragraphs(gate),
      location: { path: "." },
      severity: report.state === "complete" ? "INFO" : "ERROR",
      code: { value: "gate" },
    });
  }
  return { source: { name: "spar" }, diagnostics };
}

function toDiagnostic(group: ReportGroup): object {
  const lines = group.in_head?.lines;
  return {
    message: paragraphs(describeGroup(group)),
    location: {
      path: pathOf(group),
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
