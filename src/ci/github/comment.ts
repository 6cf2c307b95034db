import type { Report } from "../../formats/schemas/report.ts";
import { type Discussion, renderMarkdownReport } from "../../report/markdown-report.ts";
import type { Host } from "../../support/host.ts";
import { asNumber, asText } from "../../support/json.ts";
import { callGitHub, listAll, unless } from "./api.ts";
import { keepOwn } from "./own-comments.ts";
import type { PullRequest } from "./pull-request.ts";

// Comments that are already posted are found by this, so it never changes.
const MARKER = "<!-- spar-report -->\n";
// GitHub counts characters, and no text has fewer bytes than characters.
const MAX_BODY_BYTES = 65_536;

/** Keeps the report in one comment of the pull request. It throws a `GitHubError` if GitHub will not have it. */
export async function postComment(
  pull: PullRequest,
  report: Report,
  host: Host,
  discussion?: Discussion,
): Promise<"created" | "updated"> {
  const body = { body: MARKER + renderMarkdownReport(report, MAX_BODY_BYTES - MARKER.length, discussion) };
  const issues = `/repos/${pull.repository}/issues`;
  const comments = await listAll(pull, `${issues}/${pull.number}/comments`, host);
  const marked = comments.filter(({ body }) => asText(body).startsWith(MARKER.trim()));
  const [own] = await keepOwn(pull, marked, host);
  if (own) {
    const path = `${issues}/comments/${asNumber(own.id)}`;
    // Someone may have deleted it since it was listed.
    if (await callGitHub(pull, { method: "PATCH", path, body }, host).catch(unless("missing"))) return "updated";
  }
  await callGitHub(pull, { method: "POST", path: `${issues}/${pull.number}/comments`, body }, host);
  return "created";
}
