import type { Report, ReportGroup } from "../formats/schemas/report.ts";
import { describeKind } from "../ledger/severity.ts";
import { terminalText } from "../support/safe-text.ts";
import { truncate } from "../support/wording.ts";
import { groupsAsJudged } from "./diagnostics.ts";
import { describeGroup, describeVerdict } from "./phrases.ts";

const MAX_MESSAGE_LENGTH = 4000;
// As many whole lines as one annotation holds, or else as many whole characters.
const MESSAGE = new RegExp(
  `(?!\\n)(.{1,${MAX_MESSAGE_LENGTH}}(?=\\n|$)|.{1,${MAX_MESSAGE_LENGTH}}(?![\\uDC00-\\uDFFF]))`,
  "gs",
);

type Properties = Record<string, string | number | undefined>;

/** GitHub's workflow commands: the gate first, because a step shows only its first few annotations. */
export function renderAnnotations(report: Report): string {
  const { state, reasons, notes } = report;
  const gate = [describeVerdict(report), ...reasons].join("\n");
  return [
    workflowCommand(state === "complete" ? "notice" : "error", gate, { title: `spar: ${state}` }),
    ...(notes.join("\n").match(MESSAGE) ?? []).map((text) =>
      workflowCommand("notice", text, { title: "spar: also on record" }),
    ),
    ...groupsAsJudged(report)
      .filter(({ status }) => status !== "closed")
      .map(annotate),
  ].join("");
}

export function workflowCommand(
  level: "error" | "warning" | "notice",
  message: string,
  properties: Properties,
): string {
  const pairs = Object.entries(properties).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${encode(String(value), /[%\n:,]/g)}`,
  );
  return `::${level} ${pairs.join(",")}::${encode(truncate(message, MAX_MESSAGE_LENGTH), /[%\n]/g)}\n`;
}

/** With no place in the head, it belongs to the whole run. Its text still names the location. */
function annotate(group: ReportGroup): string {
  const { path, lines } = group.in_head ?? {};
  return workflowCommand(
    group.status === "open" ? "error" : group.findings[0]?.advisory ? "warning" : "notice",
    describeGroup(group).join("\n"),
    {
      title: `spar: ${group.findings[0]?.advisory ? "advisory " : ""}${describeKind(group)}`,
      file: path,
      line: lines?.from,
      endLine: lines?.to,
    },
  );
}

function encode(text: string, special: RegExp): string {
  return terminalText(text).replace(special, encodeURIComponent);
}
