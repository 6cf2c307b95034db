import type { PersistListener } from "../../../loops/persist/run.ts";
import { formatSeconds } from "../../../support/wording.ts";
import type { Context } from "../../context.ts";
import { briefActivity, HEARTBEAT_MS } from "../../progress.ts";
import { styled } from "../../terminal.ts";
import { negotiateTerms, printTerms } from "./terms.ts";

const TONES = { warning: "yellow", detail: "dim" } as const;

/** Lends the loop a way to the user, and keeps a heartbeat going while the implementer or the verify command runs. */
export async function withListener<T>(
  context: Context,
  acceptsAnything: boolean,
  use: (listener: PersistListener) => Promise<T>,
): Promise<T> {
  const { stderr } = context;
  let busy: { since: number; text: string } | undefined;
  const timer = setInterval(() => {
    if (busy)
      stderr.line(
        styled("dim", `Still working after ${formatSeconds((Date.now() - busy.since) / 1000)}: ${busy.text}`),
      );
  }, HEARTBEAT_MS);
  try {
    return await use({
      announce: (text, tone) => stderr.line(tone ? styled(TONES[tone], text) : text),
      onActivity(text) {
        busy = text === undefined ? undefined : { since: busy?.since ?? Date.now(), text: briefActivity(text) };
      },
      async accept(proposal) {
        if (!acceptsAnything) return context.isInteractive ? negotiateTerms(proposal, context) : undefined;
        printTerms(stderr, proposal);
        return proposal;
      },
    });
  } finally {
    clearInterval(timer);
  }
}
