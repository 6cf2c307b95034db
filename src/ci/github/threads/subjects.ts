import type { Report, ReportGroup } from "../../../formats/schemas/report.ts";
import { compareHarm } from "../../../ledger/groups.ts";
import { sortReasons } from "../../../report/phrases.ts";
import { type Anchor, findAnchor, type PatchedFile } from "./anchor.ts";
import { createRepeatTest } from "./repeats.ts";
import { fitsInComment, renderOpening, type Subject } from "./texts.ts";
import { createGroupFinder, type Thread } from "./thread.ts";

export interface ThreadCase {
  report: Report;
  threads: readonly Thread[];
  files: readonly PatchedFile[];
  /** How many threads may stand. Only a finding that is worse than one of them goes past it. */
  limit: number;
}

/** The groups that have a thread, then those that are to get one, which have an anchor. */
export function chooseSubjects({ report, threads, files, limit }: ThreadCase): (Subject & { anchor?: Anchor })[] {
  const threaded = new Set(threads.map(createGroupFinder(report)));
  const reasons = new Map(sortReasons(report).byGroup);
  const isRepeat = createRepeatTest(report);
  const subjectOf = (group: ReportGroup): Subject & { anchor?: Anchor } => ({
    group,
    // The gate can object to a finding that the ledger has closed, as when the head lacks its fix.
    objections: group.status === "closed" ? (reasons.get(group) ?? []) : [],
    repeats: [],
  });
  const subjects = report.groups.filter((group) => threaded.has(group)).map(subjectOf);
  const originalOf = (group: ReportGroup) => subjects.find((subject) => isRepeat(group, subject.group));
  const waiting = new Set(report.groups.filter((group) => group.status !== "closed" && !threaded.has(group)));
  // The report has the worst first.
  for (const group of waiting) {
    if (originalOf(group) || subjects.filter((subject) => takesPlaceFrom(group, subject)).length >= limit) continue;
    const subject = { ...subjectOf(group), anchor: findAnchor(group, files) };
    if (!subject.anchor || !fitsInComment(renderOpening(report, subject))) continue;
    subjects.push(subject);
    waiting.delete(group);
  }
  for (const group of waiting) originalOf(group)?.repeats.push(group);
  return subjects;
}

/** A thread counts against the limit as long as its finding stands, whoever has resolved it, unless it is a lesser one. */
function takesPlaceFrom(group: ReportGroup, { group: other, objections }: Subject): boolean {
  if (other.status === "closed") return objections.length > 0 && compareHarm(other, group) <= 0;
  return other.status === group.status ? compareHarm(other, group) <= 0 : other.status === "open";
}
