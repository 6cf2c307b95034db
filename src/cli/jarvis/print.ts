import type { Authorship, ItemNews, PlanNews, Remark, TickOutput } from "../../formats/schemas/watch.ts";
import { describeSpending } from "../../loops/shared/spending.ts";
import { describeClaim, wrapWords } from "../../loops/shared/wording.ts";
import type { ReviewReport } from "../../loops/watch/due-review.ts";
import type { Strength } from "../../loops/watch/settings.ts";
import { formatSpan } from "../../loops/watch/state/status.ts";
import { oneLine } from "../../support/safe-text.ts";
import { countOf } from "../../support/wording.ts";
import { type Output, type Span, type Style, styled } from "../terminal.ts";

const MAX_WIDTH = 100;
const SEVERITY_STYLES = { high: "red", medium: "yellow", low: "dim" } as const;
const STANDINGS: Record<ItemNews["standing"], { label: string; style: Style }> = {
  done: { label: "looks done", style: "green" },
  advanced: { label: "advanced", style: "cyan" },
  open: { label: "open", style: "dim" },
  unsupported: { label: "ticked, but the code does not show it", style: "yellow" },
};

export function printTick(output: Output, tick: TickOutput, strength: Strength): void {
  printNews(output, tick, tick.action === "deferred" ? "dim" : "yellow");
  if (tick.mirror) output.line(styled("yellow", describeAuthorship(tick.mirror)));
  if (tick.chatting) return;
  const outcomes = {
    reviewed: describeReview(tick, ": see jarvis log"),
    deferred: "review waiting",
    quiet: tick.set_aside ? `nothing new but ${countOf(tick.set_aside.length, "file")} still changing` : "nothing new",
    failed: "not reviewed, still due",
  };
  const wake = `next wake in ${formatSpan(tick.next_wake_seconds)} (${tick.interval})`;
  const spent = tick.spent_today ? ` · today ${describeSpending(tick.spent_today)}` : "";
  output.line(clockTime(), styled("dim", `${outcomes[tick.action]} · ${wake} · strength ${strength}${spent}`));
}

/** With nothing to say there is no frame. */
export function printNews(output: Output, { findings, plan, notes }: ReviewReport, noteStyle: Style): void {
  const width = textWidth(output);
  const blocks = [...findings.map((remark) => remarkLines(remark, width)), ...(plan ? planBlocks(plan, width) : [])];
  if (blocks.length > 0) {
    output.line(styled("cyan", "╭─🤖 JARVIS"));
    blocks.forEach((block, index) => {
      if (index > 0) output.line(styled("cyan", "│"));
      for (const line of block) output.line(styled("cyan", "│ "), ...line);
    });
    output.line(styled("cyan", "╰─🤖 JARVIS"), styled("dim", " · The keyboard is yours."));
  }
  for (const note of notes) output.line(styled(noteStyle, oneLine(note)));
}

export function describeReview({ findings, withheld }: ReviewReport, whereWithheld = ""): string {
  const said = findings.length > 0 ? countOf(findings.length, "remark") : `no ${withheld > 0 ? "new " : ""}remarks`;
  return `reviewed, ${said}${withheld > 0 ? ` (${withheld} minor or said before${whereWithheld})` : ""}`;
}

export function clockTime(): Span {
  return styled("dim", `${new Date().toTimeString().slice(0, 5)}  `);
}

export function textWidth(output: Output): number {
  return output.isTerminal ? Math.min(output.columns(), MAX_WIDTH) - 5 : Infinity;
}

export function remarkLines(remark: Remark, width: number, aside?: string): Span[][] {
  const { severity, location, claim, failure_scenario, reviewers, also = [] } = remark;
  const asides = [reviewers.length > 1 && `found by ${reviewers.join(", ")}`, aside].filter(Boolean);
  const details = [
    ...(failure_scenario === claim ? [] : [failure_scenario]),
    ...also.map((other) => `Also at ${describeClaim(other)}`),
  ];
  return [
    [
      styled(SEVERITY_STYLES[severity], severity),
      "  ",
      styled("bold", oneLine(location)),
      styled("dim", asides.map((text) => `  ${text}`).join("")),
    ],
    ...indented(claim, width).map((line) => [line]),
    ...details.flatMap((text) => indented(text, width)).map((line) => [styled("dim", line)]),
  ];
}

function planBlocks({ ticked, total, items, complete }: PlanNews, width: number): Span[][][] {
  const lines = items.flatMap(({ item, standing, reason }): Span[][] => [
    [styled(STANDINGS[standing].style, STANDINGS[standing].label), `: ${oneLine(item)}`],
    ...(standing === "done" ? [] : indented(reason, width).map((line) => [styled("dim", line)])),
  ]);
  const ending = complete ? [[styled("green", "The whole plan looks done. You can stop jarvis now.")]] : [];
  if (lines.length + ending.length === 0) return [];
  return [[[styled("bold", "Plan"), styled("dim", `  ${ticked} of ${total} ticked`)], ...lines, ...ending]];
}

function describeAuthorship({ agent_lines, new_lines }: Authorship): string {
  return `🪞 An agent wrote ${agent_lines} of your ${new_lines} new lines. Could you explain each of them?`;
}

/** Breaks at spaces, so that a long remark stays inside the frame. */
function indented(text: string, width: number): string[] {
  return wrapWords(oneLine(text), width).map((line) => `  ${line}`);
}
