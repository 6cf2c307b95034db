import type { Report, ReportGroup } from "../../../formats/schemas/report.ts";
import { readThreadMark, threadMarkOf } from "../thread-mark.ts";

/** One of our own threads on the pull request. */
export interface Thread {
  /** These three are those of its first comment. */
  id: number;
  url: string;
  body: string;
  /** The mark of our last reply about the finding's state. Without one, the thread says that it stands. */
  lastNews?: string;
}

/** Looks up the group that a thread is about. A review that comes in late can regroup a round, so any member names it. */
export function createGroupFinder(report: Report): (thread: Pick<Thread, "body">) => ReportGroup | undefined {
  const groups = new Map(
    report.groups.flatMap((group) =>
      [group, ...group.findings].map(({ id }) => [threadMarkOf(report, { ...group, id }), group]),
    ),
  );
  return ({ body }) => groups.get(readThreadMark(body) ?? "");
}
