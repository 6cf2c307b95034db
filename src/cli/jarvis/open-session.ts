import { openRepository } from "../../git/repository.ts";
import { notifyingOnce } from "../../loops/shared/notify-once.ts";
import { withDailyBudget } from "../../loops/watch/daily-budget.ts";
import { loadSettings } from "../../loops/watch/saved-settings.ts";
import { epochSeconds, type Session } from "../../loops/watch/session.ts";
import { stateFolderOf } from "../../loops/watch/state/folder.ts";
import type { KeyValues } from "../../loops/watch/state/key-values.ts";
import { oneLine } from "../../support/safe-text.ts";
import type { Context } from "../context.ts";
import { withProgress } from "../progress.ts";
import { clockTime } from "./print.ts";

export interface Opening {
  repo?: string;
  typed?: KeyValues;
  addsToSaved?: boolean;
  isResident?: boolean;
}

/** Writes nothing. */
export async function openSession(
  { repo: folder, typed = new Map(), addsToSaved, isResident = false }: Opening,
  context: Context,
): Promise<Session> {
  const { stderr } = context;
  const host = notifyingOnce(context.host);
  const repo = await openRepository(host, folder);
  const state = stateFolderOf(repo.root);
  return withDailyBudget({
    repo,
    state,
    settings: loadSettings(state, typed, host, { addsToSaved }),
    host,
    isResident,
    now: epochSeconds,
    showReview(change, review) {
      stderr.line(clockTime(), `Reviewing ${oneLine(change)}`);
      return withProgress(stderr, review);
    },
  });
}
