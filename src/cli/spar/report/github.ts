import fs from "node:fs";
import { postComment } from "../../../ci/github/comment.ts";
import { findPullRequest, type PullRequest } from "../../../ci/github/pull-request.ts";
import { ForgeError } from "../../../ci/http/forge-error.ts";
import type { Report } from "../../../formats/schemas/report.ts";
import { workflowCommand } from "../../../report/annotations.ts";
import { renderMarkdownReport } from "../../../report/markdown-report.ts";
import { statIfExists } from "../../../support/files.ts";
import type { Host } from "../../../support/host.ts";
import type { Context } from "../../context.ts";
import type { Publish, PublishOptions } from "./publish.ts";
import { discuss } from "./threads.ts";

// The runner drops a step's whole summary if it is larger.
const MAX_SUMMARY_BYTES = 1024 * 1024;

export function prepareGitHub(options: PublishOptions, context: Context): Publish {
  const pull = options.comment ? findPullRequest(context.host.env) : undefined;
  return async (report) => {
    appendStepSummary(report, context.host);
    if (options.comment) await comment(pull, report, options, context);
  };
}

function appendStepSummary(report: Report, { env, notify }: Host): void {
  const file = env.GITHUB_STEP_SUMMARY;
  if (!file) {
    notify("GITHUB_STEP_SUMMARY is not set, so no step summary is written.");
    return;
  }
  const used = statIfExists(file)?.size ?? 0;
  fs.appendFileSync(file, `${used > 0 ? "\n" : ""}${renderMarkdownReport(report, MAX_SUMMARY_BYTES - used - 1)}`);
}

async function comment(
  pull: PullRequest | undefined,
  report: Report,
  { threads }: PublishOptions,
  context: Context,
): Promise<void> {
  const { host, stdout } = context;
  if (!pull) return host.notify("This event is about no pull request, so there is no comment.");
  const discussion = threads === undefined ? undefined : await discuss(pull, report, threads, context);
  try {
    host.notify(`The comment on pull request ${pull.number} is ${await postComment(pull, report, host, discussion)}.`);
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    const advice =
      error.kind === "forbidden"
        ? 'The token is read-only, as on a pull request from a fork. Otherwise give the job "pull-requests: write".'
        : "An earlier comment may be out of date.";
    stdout.raw(workflowCommand("warning", `${error.message}\n${advice}`, { title: "spar: no comment was posted" }));
  }
}
