import type { Report } from "../../formats/schemas/report.ts";
import { type Discussion, renderMarkdownReport } from "../../report/markdown-report.ts";
import type { Host } from "../../support/host.ts";
import { asNumber } from "../../support/json.ts";
import { type Forge, keepSummary, MAX_SUMMARY_BYTES } from "../forge.ts";
import { callGitHub, listAll } from "./api.ts";
import { keepOwn } from "./own-comments.ts";
import type { PullRequest } from "./pull-request.ts";

/** Keeps the report in one comment of the pull request. */
export function postComment(
  pull: PullRequest,
  report: Report,
  host: Host,
  discussion?: Discussion,
): Promise<"created" | "updated"> {
  return keepSummary(gitHubForge(pull, host), renderMarkdownReport(report, MAX_SUMMARY_BYTES, discussion));
}

function gitHubForge(pull: PullRequest, host: Host): Forge {
  const issues = `/repos/${pull.repository}/issues`;
  const comments = `${issues}/${pull.number}/comments`;
  return {
    listComments: () => listAll(pull, comments, host),
    keepOwn: (marked) => keepOwn(pull, marked, host),
    createComment: (body) => callGitHub(pull, { method: "POST", path: comments, body: { body } }, host),
    updateComment: ({ id }, body) =>
      callGitHub(pull, { method: "PATCH", path: `${issues}/comments/${asNumber(id)}`, body: { body } }, host),
  };
}
