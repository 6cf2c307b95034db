import type { CapReport } from "../formats/schemas/cap-report.ts";
import { CLASSES } from "../formats/vocabulary.ts";
import { bulletList, joinBlocks, section } from "../support/markdown.ts";
import { markdownTable, markdownText } from "../support/safe-text.ts";

export function renderCapReport(report: CapReport): string {
  const { cap, open } = report;
  const defects = open.filter((finding) => finding.class === "defect").length;
  const rows = report.rounds.map(({ round, stage, sequence, counted, base, head, classes }) =>
    [round, stage, sequence, yesOrNo(counted), base, head, ...CLASSES.map((name) => classes[name])].map(String),
  );
  return joinBlocks([
    `# Cap report: ${markdownText(report.series)}`,
    bulletList([
      `code rounds counted: ${cap.counted} of ${cap.allowed} (cap ${cap.code}, extensions ${cap.extensions})`,
      `open: defect ${defects}, requirement-question ${open.length - defects}`,
    ]),
    section("Rounds", markdownTable(["Round", "Stage", "Sequence", "Counted", "Base", "Head", ...CLASSES], rows)),
    bulletList(report.skipped.map(({ round, reason }) => `skipped ${round}: ${reason}`)),
    section("Open findings", listOrNone(open.map((entry) => `${entry.round} ${entry.finding}: ${entry.class}`))),
    "## Signals",
    ...signalSections(report),
    section("Limits", bulletList(Object.entries(report.limits).map(([signal, limit]) => `${signal}: ${limit}`))),
  ]);
}

function signalSections({ churn, recurring, unrelated, check_growth }: CapReport): string[] {
  const { check, other, over_hardening } = check_growth;
  const describeChurn = ({ round, count, findings }: CapReport["churn"][number]) =>
    `${round}: ${count}${count > 0 ? ` (${findings.join(", ")})` : ""}`;
  const unrelatedFindings = unrelated.map(({ round, finding }) => `${round} ${finding}`);
  const signals = {
    Churn: churn.map(describeChurn),
    "Recurring links": recurring.map(({ link_kind, link, rounds }) => `${link_kind} ${link}: ${rounds.join(", ")}`),
    "Unrelated defects": [`count: ${unrelated.length}`, ...unrelatedFindings],
    "Check growth": [`added lines: check ${check}, other ${other}; over hardening: ${yesOrNo(over_hardening)}`],
  };
  return Object.entries(signals).map(([title, items]) => section(title, listOrNone(items), 3));
}

function listOrNone(items: readonly string[]): string {
  return bulletList(items.length > 0 ? items : ["none"]);
}

function yesOrNo(value: boolean): string {
  return value ? "yes" : "no";
}
