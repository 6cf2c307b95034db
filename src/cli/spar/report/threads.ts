import type { PullRequest } from "../../../ci/github/pull-request.ts";
import type { Report } from "../../../formats/schemas/report.ts";
import { workflowCommand } from "../../../report/annotations.ts";
import type { Discussion } from "../../../report/markdown-report.ts";
import { UsageError } from "../../../support/errors.ts";
import type { Context } from "../../context.ts";
import { parseCount } from "../../options.ts";

export function parseThreadLimit(
  { threads, comment }: { threads?: string; comment?: boolean },
  format: string,
): number | undefined {
  if (threads === undefined) return undefined;
  if (!comment || format !== "github")
    throw new UsageError("--threads needs --comment and the format github.", {
      hint: "Add --format github --comment, or leave it out.",
    });
  return threads === "0" ? 0 : parseCount(threads, "--threads");
}

/** Updates the threads, and gives what the summary comment needs to know of them. */
export async function discuss(
  pull: PullRequest,
  report: Report,
  limit: number,
  { host, stdout }: Context,
): Promise<Discussion> {
  const { updateThreads } = await import("../../../ci/github/threads/update.ts");
  const { discussion, problem } = await updateThreads(pull, report, limit, host);
  if (problem) {
    const message = `${problem.message}\nWhat the threads lack is in the summary, and the next run tries again.`;
    stdout.raw(workflowCommand("warning", message, { title: "spar: the threads are not up to date" }));
  }
  return discussion;
}
