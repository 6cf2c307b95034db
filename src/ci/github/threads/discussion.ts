import type { Report } from "../../../formats/schemas/report.ts";
import type { Discussion } from "../../../report/markdown-report.ts";
import { renderAnswers, renderDecisions } from "./answers.ts";
import { chooseSubjects } from "./subjects.ts";
import { renderOpening } from "./texts.ts";
import { createGroupFinder, type Thread } from "./thread.ts";

/** What the summary may leave to the threads. It goes by those that exist, so a failed post or edit loses nothing. */
export function describeDiscussion(report: Report, threads: readonly Thread[]): Discussion {
  const groupOf = createGroupFinder(report);
  const links: Discussion["threads"] = new Map();
  for (const subject of chooseSubjects({ report, threads, files: [], limit: 0 })) {
    const { url = "", body } = threads.find((thread) => groupOf(thread) === subject.group) ?? {};
    links.set(subject.group, { url, holds: body === renderOpening(report, subject) ? "all" : "some" });
    for (const repeat of subject.repeats) links.set(repeat, { url, holds: "similar" });
  }
  return { threads: links, renderAnswers, decisions: renderDecisions(report) };
}
