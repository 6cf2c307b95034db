import { removeTree } from "../../support/files.ts";
import type { Wake } from "./decide.ts";
import { type ChecklistItem, countTicked } from "./plan/checklist.ts";
import type { Session } from "./session.ts";
import { formatKeyValues } from "./state/key-values.ts";
import { writeStateFile } from "./state/write.ts";

export function publishWatching(session: Session, checklist: readonly ChecklistItem[], wake: Wake): void {
  publish(session, checklist, "watching", wake);
}

export function publishReviewing(session: Session, checklist: readonly ChecklistItem[]): void {
  publish(session, checklist, "reviewing", { interval: "active", seconds: 0 });
}

function publish(
  session: Session,
  checklist: readonly ChecklistItem[],
  state: "watching" | "reviewing",
  wake: Wake,
): void {
  const now = Math.floor(session.now());
  const fields = {
    state,
    next_wake: now + wake.seconds,
    interval: wake.interval,
    strength: session.settings.strength,
    plan: checklist.length > 0 ? `${countTicked(checklist)}/${checklist.length}` : undefined,
    tick: now,
    pid: session.isResident ? process.pid : undefined,
    // A tick that is killed must not look like a review that never ends.
    review_pid: state === "reviewing" ? process.pid : undefined,
  };
  writeStateFile(session.state.status, formatKeyValues(Object.entries(fields)));
  removeTree(session.state.stopped);
}
