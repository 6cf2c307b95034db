import type { Authorship } from "../../formats/schemas/watch.ts";
import { buildDiff } from "../../packet/diff.ts";
import { groupBy, sum } from "../../support/collections.ts";
import { removeTree, statIfExists } from "../../support/files.ts";
import { lineKeys, readAgentLines } from "./agent-lines.ts";
import type { Snapshot } from "./observe.ts";
import type { Session } from "./session.ts";

const MIN_NEW_LINES = 20;

/** Who wrote the uncommitted lines. Undefined if the mirror is off, or no hook has reported an agent's edit. */
export async function measureAuthorship(
  { repo, state, settings }: Session,
  snapshot: Snapshot,
  takenAt: number,
): Promise<Authorship | undefined> {
  const logged = groupBy(readAgentLines(state), (key) => key);
  if (logged.size === 0) return undefined;
  if (snapshot.dirty.length === 0) {
    // An edit that was logged after the snapshot is not in it yet.
    if ((statIfExists(state.agentLines)?.mtimeMs ?? 0) < takenAt * 1000) removeTree(state.agentLines);
    return undefined;
  }
  if (!settings.mirror) return undefined;
  const { text } = await buildDiff(repo, { base: snapshot.head.tree, head: snapshot.tree }, {});
  const added = lineKeys([...text.matchAll(/^\+(?!\+\+ (?:"?b\/|\/dev\/null))(.*)/gm)].map(([, line = ""]) => line));
  const byAgent = [...groupBy(added, (key) => key)].map(([key, { length }]) =>
    Math.min(length, logged.get(key)?.length ?? 0),
  );
  return { agent_lines: sum(byAgent), new_lines: added.length };
}

/** One reminder, and no more until hand-written lines dominate again or the work is gone. */
export function decideReminder(
  wasMirrored: boolean,
  authorship: Authorship | undefined,
): { mirrored: boolean; reminder?: Authorship } {
  if (!authorship || authorship.agent_lines * 2 <= authorship.new_lines) return { mirrored: false };
  if (wasMirrored || authorship.new_lines < MIN_NEW_LINES) return { mirrored: wasMirrored };
  return { mirrored: true, reminder: authorship };
}
