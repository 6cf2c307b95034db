import type { Report } from "../../../formats/schemas/report.ts";
import type { Discussion } from "../../../report/markdown-report.ts";
import type { Host } from "../../../support/host.ts";
import { shortId } from "../../../support/wording.ts";
import { ForgeError, unless } from "../../http/forge-error.ts";
import type { PullRequest } from "../pull-request.ts";
import { describeDiscussion } from "./discussion.ts";
import { planThreads } from "./plan.ts";
import { readDiff, readThreads } from "./read.ts";
import { editThreads, postThreads, replyInThreads } from "./write.ts";

/** Brings the threads in line with the report. No answer of GitHub's fails it, as the summary holds what they lack. */
export async function updateThreads(
  pull: PullRequest,
  report: Report,
  limit: number,
  host: Host,
): Promise<{ discussion: Discussion; problem?: ForgeError }> {
  let problem: ForgeError | undefined;
  const note = (error: unknown): undefined => {
    if (!(error instanceof ForgeError)) throw error;
    problem ??= error;
  };
  let threads = await readThreads(pull, host).catch(unless("missing")).catch(note);
  // Gitea has no such list, and without one each run would post every thread again.
  if (!threads && !problem) host.notify("This forge does not list threads, so every finding is in the summary.");
  const diff = threads && (await readDiff(pull, host).catch(note));
  if (threads && diff?.head === report.head) {
    const plan = planThreads({ report, threads, files: diff.files, limit });
    await postThreads(pull, diff.head, plan, host).catch(note);
    await replyInThreads(pull, plan, host).catch(note);
    await editThreads(pull, plan, host).catch(note);
    if (plan.posts.length + plan.edits.length > 0) threads = (await readThreads(pull, host).catch(note)) ?? threads;
  } else if (diff) {
    // Its lines are no longer the diff's, and its records may be older than what the threads say.
    host.notify(`The pull request's head is ${shortId(diff.head)} now, so the threads are left to the run for that.`);
  }
  return { discussion: describeDiscussion(report, threads ?? []), problem };
}
