import { removeTree } from "../../support/files.ts";
import type { Wake } from "./decide.ts";
import { type ChecklistItem, countTicked } from "./plan/checklist.ts";
import type { Session } from "./session.ts";
import { formatKeyValues } from "./state/key-values.ts";
import { writeStateFile } from "./state/write.ts";

/** Writes the file that the status line shows. Without a `next` wake, it says that a review is under way. */
export function publishStatus(session: Session, checklist: readonly ChecklistItem[], next?: Wake): void {
  const wake = next ?? { interval: "active", seconds: 0 };
  const state = next ? "watching" : "reviewing";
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
