import type { CallTotals, ReviewerStats, Stats } from "../../../formats/schemas/stats.ts";
import { formatCost } from "../../../ledger/wording.ts";
import { oneLine } from "../../../support/safe-text.ts";
import { countOf, formatSeconds } from "../../../support/wording.ts";
import { type Output, styled } from "../../terminal.ts";

type StatsColumn = [title: string, cell: (reviewer: ReviewerStats) => string | number];

const SPENDING_COLUMNS: StatsColumn[] = [
  ["Calls", ({ calls }) => calls],
  ["Failed", ({ failed_calls }) => failed_calls],
  ["Time", ({ seconds }) => formatSeconds(seconds)],
  ["Cost", describeCost],
];

const DEFECT_COLUMNS: StatsColumn[] = [
  ["Defects", ({ defects }) => defects.found],
  ["Fixed", ({ defects }) => defects.fixed],
  ["Rejected", ({ defects }) => defects.rejected],
  ["Judged real", ({ defects }) => defects.judged_real],
  ["Compared", ({ alone }) => alone?.rounds ?? 0],
  ["Alone", ({ alone }) => alone?.found ?? "-"],
  ["Alone, fixed", ({ alone }) => alone?.fixed ?? "-"],
];

const LEGEND = [
  "Judged real: the author rejected the defect, and a judge found it real on appeal.",
  "Compared: its rounds that another reviewer completed too.",
  "Alone: defects in those rounds that no other reviewer reported. The fixed ones",
  "are what you risk missing without it.",
];

export function printStats(output: Output, stats: Stats): void {
  const since = stats.since ? ` since ${stats.since.replace("T00:00:00.000Z", " (UTC)").replace(".000Z", "Z")}` : "";
  if (stats.rounds === 0) {
    output.line(`No round is recorded${since}.`);
    return;
  }
  output.line(styled("bold", `${countOf(stats.rounds, "round")} in ${stats.series} series${since}`), "\n");
  for (const [label, ...lines] of summarise(stats))
    for (const [index, line] of lines.filter(Boolean).entries())
      output.line((index === 0 ? label : "").padEnd(9), line);
  if (stats.reviewers.length === 0) return;
  printTable(output, SPENDING_COLUMNS, stats.reviewers);
  printTable(output, DEFECT_COLUMNS, stats.reviewers);
  output.line();
  for (const line of LEGEND) output.line(styled("dim", line));
}

/** What the figures lack. */
export function printGaps(output: Output, { remote, left_out }: Stats): void {
  const gaps = left_out.map(({ source, problem }) => `Left out ${source}: ${problem}`);
  if (remote?.problem)
    gaps.unshift(`Could not fetch from ${remote.name}, so only this clone's records are counted. ${remote.problem}`);
  if (gaps.length > 0) output.line();
  for (const gap of gaps) output.line(styled("yellow", oneLine(gap)));
}

function summarise(stats: Stats): [label: string, ...lines: string[]][] {
  const { changes, defects, carried, calls, cost_usd: cost, calls_of_unknown_cost: unknown } = stats;
  const { judged_real: real, judged_mistaken: mistaken } = defects;
  const share = changes.reviewed > 0 ? ` (${Math.round((100 * changes.blocked) / changes.reviewed)}%)` : "";
  return [
    [
      "Changes",
      `${changes.reviewed} reviewed, ${changes.blocked} blocked by a finding${share}, ${changes.with_fixed_defect} with a defect fixed`,
      changes.not_reviewed > 0 ? `${changes.not_reviewed} more had no completed review` : "",
    ],
    [
      "Defects",
      `${defects.found} found: ${defects.fixed} fixed, ${defects.rejected} rejected, ${defects.deferred} deferred, ${defects.open} open`,
      real + mistaken > 0 ? `On appeal, judges found ${real} real and ${mistaken} mistaken` : "",
    ],
    ["Calls", `${calls}, including ${stats.failed_calls} that failed and ${countOf(stats.appeal_calls, "appeal")}`],
    [
      "Cost",
      describeCost(stats) + (unknown > 0 ? ` (no cost is on record for ${unknown} of ${countOf(calls, "call")})` : ""),
      cost && defects.fixed > 0
        ? `${describeCost({ ...stats, cost_usd: cost / defects.fixed })} for each fixed defect`
        : "",
    ],
    [
      "Time",
      `${formatSeconds(stats.seconds)} of waiting, ${formatSeconds(stats.seconds / stats.rounds)} for an average round`,
    ],
    ["Carried", describeCarried(carried)],
  ];
}

function describeCarried({ whole, rounds, files }: Stats["carried"]): string {
  if (whole + rounds === 0) return "no reused review is on record";
  const inPart = `${rounds} in part${rounds > 0 ? ` (${countOf(files, "file")})` : ""}`;
  return `at least ${countOf(whole + rounds, "review")} reused for new commits: ${whole} whole, ${inPart}`;
}

function describeCost({ cost_usd: cost, calls_of_unknown_cost: unknown }: CallTotals): string {
  return cost === null ? "unknown" : `${unknown > 0 ? "at least " : ""}${formatCost(cost)}`;
}

function printTable(output: Output, columns: readonly StatsColumn[], reviewers: readonly ReviewerStats[]): void {
  const all: StatsColumn[] = [["Reviewer", ({ name }) => oneLine(name)], ...columns];
  const padded = all.map(([title, cell], index) => {
    const texts = [title, ...reviewers.map((reviewer) => String(cell(reviewer)))];
    const width = Math.max(...texts.map(({ length }) => length));
    return texts.map((text) => (index === 0 ? text.padEnd(width) : text.padStart(width)));
  });
  const row = (index: number) => padded.map((texts) => texts[index]).join("  ");
  output.line("\n", styled("bold", row(0)));
  for (const index of reviewers.keys()) output.line(row(index + 1));
}
