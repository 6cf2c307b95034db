import type { TickOutput } from "../../formats/schemas/watch.ts";
import { collectOften, releaseMemory } from "../../support/release-memory.ts";
import { createAlarm } from "./alarm.ts";
import { RISK_QUIET_SECONDS } from "./decide.ts";
import { listenForFiles } from "./file-events.ts";
import { flagStopped } from "./hooks.ts";
import type { Session } from "./session.ts";
import { NO_FAILURES, readBaseline, writeBaseline } from "./state/baseline.ts";
import { prepareStateFolder } from "./state/write.ts";
import { tick } from "./tick.ts";

// Long enough for git to finish the command that moved the head, and for an editor to finish saving.
const SETTLE_SECONDS = 1;

/** Ticks until the host's signal aborts. The caller has claimed the state. */
export async function watch(session: Session, onTick: (output: TickOutput) => void): Promise<void> {
  const { state, settings, host, now } = session;
  const alarm = createAlarm(now, host.signal);
  // The first event sets the alarm and later ones leave it, so a busy log file cannot put a wake off. The tick then
  // finds out when the last edit was, and waits for the rest.
  const pause = Math.max(SETTLE_SECONDS, settings.debounce);
  const wakeAfterEdit = (mayBeRisky: boolean) =>
    alarm.ringBy(now() + (mayBeRisky ? Math.min(pause, RISK_QUIET_SECONDS) : pause));
  await collectOften();
  let isPolling = false;
  const stopListening = await listenForFiles(session, {
    onEdit(paths) {
      const edited = paths.filter((path) => !settings.isIgnored(path));
      if (edited.length > 0) wakeAfterEdit(edited.some(settings.isRisky));
    },
    onHeadMove: () => alarm.ringBy(now() + SETTLE_SECONDS),
    onEventsLost(reason) {
      if (!isPolling) host.notify(`There are no file events (${reason}), so jarvis polls.`);
      isPolling = true;
      wakeAfterEdit(true);
    },
  });
  try {
    // Whoever starts it again has probably mended what made the reviewer fail.
    writeBaseline(state, { ...readBaseline(state), ...NO_FAILURES });
    let last: TickOutput | undefined;
    let scheduledAt = 0;
    while (!host.signal.aborted) {
      const isScheduled = now() >= scheduledAt;
      const output = await tick(session, { isScheduled });
      // What the finished parts of an interrupted review have found is on record as spoken.
      if (host.signal.aborted && output.action === "failed" && output.findings.length === 0) break;
      const wakeAt = now() + output.next_wake_seconds;
      const isTold = isWorthALine(output, last, isScheduled);
      if (isTold) onTick(output);
      if (isTold || output.action === "deferred") scheduledAt = wakeAt;
      last = output;
      alarm.ringBy(scheduledAt);
      // No event says that a file has come to rest.
      if (isPolling || output.set_aside) wakeAfterEdit(isPolling);
      // A review lists every file of two trees.
      if (output.action === "reviewed" || output.action === "failed") await releaseMemory();
      await alarm.wait();
    }
  } finally {
    await stopListening();
    prepareStateFolder(state);
    flagStopped(state, now());
  }
}

/** Between scheduled wakes, a tick that finds things as they were is not. Nor is a review that is put off again. */
export function isWorthALine(output: TickOutput, last: TickOutput | undefined, isScheduled: boolean): boolean {
  const { action, trigger, interval, notes, mirror } = output;
  if (mirror) return true;
  if (action === "deferred") return notes.length > 0 || (isScheduled && last?.action !== "deferred");
  if (isScheduled || trigger) return true;
  return interval !== last?.interval || notes.some((note) => !last.notes.includes(note));
}
