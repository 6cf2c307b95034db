import type { Report } from "../../formats/schemas/report.ts";
import { renderMarkdownReport } from "../../report/markdown-report.ts";
import type { Host } from "../../support/host.ts";
import { asArray, asNumber, asObject, asText, type JsonObject } from "../../support/json.ts";
import { callGitHub, GitHubError } from "./api.ts";
import type { PullRequest } from "./pull-request.ts";

// Comments that are already posted are found by this, so it never changes.
const MARKER = "<!-- spar-report -->\n";
// GitHub counts characters, and no text has fewer bytes than characters.
const MAX_BODY_BYTES = 65_536;
const MAX_PAGES = 100;

/** Keeps the report in one comment of the pull request. It throws a `GitHubError` if GitHub will not have it. */
export async function postComment(pull: PullRequest, report: Report, host: Host): Promise<"created" | "updated"> {
  const body = { body: MARKER + renderMarkdownReport(report, MAX_BODY_BYTES - MARKER.length) };
  const issues = `/repos/${pull.repository}/issues`;
  const own = await findOwnComment(pull, host);
  if (own) {
    const path = `${issues}/comments/${asNumber(own.id)}`;
    // Someone may have deleted it since it was listed.
    if (await callGitHub(pull, { method: "PATCH", path, body }, host).catch(unless("missing"))) return "updated";
  }
  await callGitHub(pull, { method: "POST", path: `${issues}/${pull.number}/comments`, body }, host);
  return "created";
}

/** Anyone can paste the marker, and could then edit what we wrote. So a person's comment is ours only if the token is theirs. */
async function findOwnComment(pull: PullRequest, host: Host): Promise<JsonObject | undefined> {
  const marked = (await listComments(pull, host)).filter(({ body }) => asText(body).startsWith(MARKER.trim()));
  const isPersonal = ({ user }: JsonObject) => asObject(user).type === "User";
  // A workflow's own token belongs to no user, and GitHub refuses it this question.
  const viewer = marked.some(isPersonal)
    ? await callGitHub(pull, { method: "GET", path: "/user" }, host).catch(unless("forbidden", "missing"))
    : undefined;
  const login = asObject(viewer?.data).login;
  return marked.find((comment) => (login ? asObject(comment.user).login === login : !isPersonal(comment)));
}

/** It counts pages itself, so that the token goes to no address that an answer names. */
async function listComments(pull: PullRequest, host: Host): Promise<JsonObject[]> {
  const comments: JsonObject[] = [];
  for (let page = 1; page <= MAX_PAGES; page++) {
    const path = `/repos/${pull.repository}/issues/${pull.number}/comments?per_page=100&page=${page}`;
    const { data, hasNextPage } = await callGitHub(pull, { method: "GET", path }, host);
    comments.push(...asArray(data).map(asObject));
    if (!hasNextPage) break;
  }
  return comments;
}

function unless(...kinds: GitHubError["kind"][]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof GitHubError && kinds.includes(error.kind)) return undefined;
    throw error;
  };
}
