import fs from "node:fs";
import { GitHubError } from "../../../ci/github/api.ts";
import { postComment } from "../../../ci/github/comment.ts";
import type { PullRequest } from "../../../ci/github/pull-request.ts";
import type { Report } from "../../../formats/schemas/report.ts";
import { workflowCommand } from "../../../report/annotations.ts";
import { type Discussion, renderMarkdownReport } from "../../../report/markdown-report.ts";
import { statIfExists } from "../../../support/files.ts";
import type { Host } from "../../../support/host.ts";
import type { Context } from "../../context.ts";

// The runner drops a step's whole summary if it is larger.
const MAX_SUMMARY_BYTES = 1024 * 1024;

export function appendStepSummary(report: Report, { env, notify }: Host): void {
  const file = env.GITHUB_STEP_SUMMARY;
  if (!file) {
    notify("GITHUB_STEP_SUMMARY is not set, so no step summary is written.");
    return;
  }
  const used = statIfExists(file)?.size ?? 0;
  fs.appendFileSync(file, `${used > 0 ? "\n" : ""}${renderMarkdownReport(report, MAX_SUMMARY_BYTES - used - 1)}`);
}

/** The comment is a courtesy and the gate is another step, so nothing that GitHub answers fails this one. */
export async function comment(
  pull: PullRequest | undefined,
  report: Report,
  { host, stdout }: Context,
  discussion?: Discussion,
): Promise<void> {
  if (!pull) return host.notify("This event is about no pull request, so there is no comment.");
  try {
    host.notify(`The comment on pull request ${pull.number} is ${await postComment(pull, report, host, discussion)}.`);
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error;
    const advice =
      error.kind === "forbidden"
        ? 'The token is read-only, as on a pull request from a fork. Otherwise give the job "pull-requests: write".'
        : "An earlier comment may be out of date.";
    stdout.raw(workflowCommand("warning", `${error.message}\n${advice}`, { title: "spar: no comment was posted" }));
  }
}
