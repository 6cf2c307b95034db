import type { CapReport } from "../formats/schemas/cap-report.ts";
import { CLASSES } from "../formats/vocabulary.ts";
import { bulletList, joinBlocks, section } from "../support/markdown.ts";
import { markdownTable, markdownText } from "../support/safe-text.ts";

export function renderCapReport(report: CapReport): string {
  const { cap, open, unrelated, check_growth: growth } = report;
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
    section(
      "Churn",
      listOrNone(
        report.churn.map(
          ({ round, count, findings }) => `${round}: ${count}${count > 0 ? ` (${findings.join(", ")})` : ""}`,
        ),
      ),
      3,
    ),
    section(
      "Recurring links",
      listOrNone(report.recurring.map(({ link_kind, link, rounds }) => `${link_kind} ${link}: ${rounds.join(", ")}`)),
      3,
    ),
    section(
      "Unrelated defects",
      bulletList([`count: ${unrelated.length}`, ...unrelated.map(({ round, finding }) => `${round} ${finding}`)]),
      3,
    ),
    section(
      "Check growth",
      bulletList([
        `added lines: check ${growth.check}, other ${growth.other}; over hardening: ${yesOrNo(growth.over_hardening)}`,
      ]),
      3,
    ),
    section("Limits", bulletList(Object.entries(report.limits).map(([signal, limit]) => `${signal}: ${limit}`))),
  ]);
}

function listOrNone(items: readonly string[]): string {
  return bulletList(items.length > 0 ? items : ["none"]);
}

function yesOrNo(value: boolean): string {
  return value ? "yes" : "no";
}
