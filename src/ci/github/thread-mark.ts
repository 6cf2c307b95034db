import type { Report, ReportGroup } from "../../formats/schemas/report.ts";
import { sha256 } from "../../support/hash.ts";

// Threads that are already posted are found by this, so it never changes.
const MARK = /^<!-- spar-thread [0-9a-f]{16} -->/;

/** The first line of a group's thread. It holds across rebases, and leaves out the round's name, which sharing can change. */
export function threadMarkOf({ rounds }: Report, group: ReportGroup): string {
  const round = rounds.find(({ round }) => round === group.round);
  return `<!-- spar-thread ${sha256(JSON.stringify([round?.head, round?.started_at, group.id])).slice(0, 16)} -->`;
}

export function readThreadMark(body: string): string | undefined {
  return MARK.exec(body)?.[0];
}
