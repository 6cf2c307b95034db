import type { OnReviewEvent, ReviewEvent } from "../engine/events.ts";
import type { ReviewerRecord } from "../formats/schemas/round.ts";
import { describeOutcome } from "../ledger/wording.ts";
import { oneLine } from "../support/safe-text.ts";
import { formatSeconds, truncate } from "../support/wording.ts";
import { type Output, type Span, styled } from "./terminal.ts";

const REDRAW_MS = 250;
// A calling agent must not take a long review for a hang.
export const HEARTBEAT_MS = 30_000;

interface Row {
  name: string;
  activity: string;
  record?: ReviewerRecord;
}

/** Shows the reviewers of whatever `work` runs: a live line each on a terminal, else plain lines and a heartbeat. */
export async function withProgress<T>(output: Output, work: (onEvent: OnReviewEvent) => Promise<T>): Promise<T> {
  let rows: Row[] = [];
  let startedAt = 0;
  const elapsed = () => formatSeconds((Date.now() - startedAt) / 1000);
  const running = () => rows.filter(({ record }) => !record);

  function show(): void {
    const doing = running().map(({ name, activity }) => (activity ? `${name} (${activity})` : name));
    if (output.isTerminal) output.pin(doing.length > 0 ? rows.map((row) => liveLine(row, rows, elapsed())) : []);
    else if (doing.length > 0) output.line(`Still reviewing after ${elapsed()}: ${doing.join(", ")}`);
  }

  function onEvent(event: ReviewEvent): void {
    if (event.type === "started") {
      rows = event.reviewers.map((name) => ({ name, activity: "" }));
      startedAt = Date.now();
      if (!output.isTerminal) output.line(`Started ${event.reviewers.join(", ")}.`);
    }
    const rowOf = (reviewer: string) => rows.find(({ name }) => name === reviewer);
    const row = event.type !== "started" && rowOf(event.type === "activity" ? event.reviewer : event.record.name);
    if (row && event.type === "activity") row.activity = briefActivity(event.text);
    if (row && event.type === "finished") {
      row.record = event.record;
      if (!output.isTerminal) output.line(`${row.name} ended after ${elapsed()}: ${event.record.status}`);
    }
    if (output.isTerminal && event.type !== "activity") show();
  }

  // Between reviews it draws nothing, because a loop then shows its own activity in the same place.
  const timer = setInterval(() => running().length > 0 && show(), output.isTerminal ? REDRAW_MS : HEARTBEAT_MS);
  try {
    return await work(onEvent);
  } finally {
    clearInterval(timer);
    output.pin([]);
  }
}

/** What an agent is doing, short enough for one line. */
export function briefActivity(text: string): string {
  return truncate(oneLine(text.slice(0, 500)), 100);
}

function liveLine({ name, activity, record }: Row, rows: readonly Row[], elapsed: string): Span[] {
  const label = `  ${name.padEnd(Math.max(...rows.map((row) => row.name.length)))}  `;
  if (record) return [label, styled(record.status === "completed" ? "green" : "yellow", describeOutcome(record))];
  return [label, styled("cyan", `reviewing ${elapsed}`), styled("dim", `  ${activity}`)];
}
