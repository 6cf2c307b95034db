import type { Anchor } from "./anchor.ts";
import { describeNews, STANDS, type ThreadNews, VANISHED } from "./news.ts";
import { chooseSubjects, type ThreadCase } from "./subjects.ts";
import { fitsInComment, renderOpening } from "./texts.ts";
import { createGroupFinder, type Thread } from "./thread.ts";

export interface ThreadPlan {
  posts: { anchor: Anchor; body: string }[];
  /** An edit notifies nobody, so it is for what has changed about a finding that still stands. */
  edits: { thread: Thread; body: string }[];
  /** A reply says that the finding was closed or reopened, and the thread is resolved or unresolved with it. */
  replies: { thread: Thread; news: ThreadNews }[];
}

/** What brings the threads in line with the report. Once that is done, the same case gives an empty plan. */
export function planThreads(threadCase: ThreadCase): ThreadPlan {
  const { report, threads } = threadCase;
  const subjects = chooseSubjects(threadCase);
  const groupOf = createGroupFinder(report);
  // One round's report, or one of damaged records, lacks findings that are still on record.
  const isWhole = report.round === undefined && report.cap_report !== undefined;
  const plan: ThreadPlan = { posts: [], edits: [], replies: [] };
  for (const { anchor, ...subject } of subjects)
    if (anchor) plan.posts.push({ anchor, body: renderOpening(report, subject) });
  for (const thread of threads) {
    const subject = subjects.find(({ group }) => group === groupOf(thread));
    const news = subject ? describeNews(subject) : isWhole ? VANISHED : undefined;
    if (news && news.mark !== (thread.lastNews ?? STANDS)) plan.replies.push({ thread, news });
    if (!subject) continue;
    const body = renderOpening(report, subject);
    if (body !== thread.body && fitsInComment(body)) plan.edits.push({ thread, body });
  }
  return plan;
}
