import { formatSeconds } from "../support/wording.ts";
import { briefActivity, HEARTBEAT_MS } from "./progress.ts";
import { type Output, styled } from "./terminal.ts";

const REDRAW_MS = 500;

/** Shows what a loop says it is doing, until it says undefined: a live line on a terminal, else a heartbeat. */
export async function withActivity<T>(
  output: Output,
  work: (onActivity: (text: string | undefined) => void) => Promise<T>,
): Promise<T> {
  let busy: { since: number; text: string } | undefined;
  function show(): void {
    if (!busy) return;
    const line = styled("dim", `Still working after ${formatSeconds((Date.now() - busy.since) / 1000)}: ${busy.text}`);
    if (output.isTerminal) output.pin([[line]]);
    else output.line(line);
  }
  const timer = setInterval(show, output.isTerminal ? REDRAW_MS : HEARTBEAT_MS);
  try {
    return await work((text) => {
      busy = text === undefined ? undefined : { since: busy?.since ?? Date.now(), text: briefActivity(text) };
      if (!busy) output.pin([]);
    });
  } finally {
    clearInterval(timer);
    output.pin([]);
  }
}
