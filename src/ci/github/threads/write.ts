import type { Host } from "../../../support/host.ts";
import { countOf } from "../../../support/wording.ts";
import { ForgeError, unless } from "../../http/forge-error.ts";
import { callGitHub } from "../api.ts";
import type { PullRequest } from "../pull-request.ts";
import type { Anchor } from "./anchor.ts";
import type { ThreadPlan } from "./plan.ts";
import { pathOf } from "./read.ts";
import { setResolved } from "./resolve.ts";

/** New threads go out as one review, so that people are notified once. */
export async function postThreads(pull: PullRequest, head: string, { posts }: ThreadPlan, host: Host): Promise<void> {
  if (posts.length === 0) return;
  const post = (route: string, body: object) =>
    callGitHub(pull, { method: "POST", path: `${pathOf(pull)}/${route}`, body: { commit_id: head, ...body } }, host);
  const comments = posts.map(({ anchor, body }) => ({ ...fieldsOf(anchor), body }));
  const body = `spar has ${countOf(posts.length, "finding")} on these lines. Its summary comment has the verdict and the rest.`;
  if (await post("reviews", { event: "COMMENT", body, comments }).catch(unless("invalid"))) return;
  // One line that is not in the diff fails the whole review, and GitHub does not say which.
  for (const comment of comments) {
    if (!(await post("comments", comment).catch(unless("invalid"))))
      host.notify(`GitHub accepts no thread at ${comment.path}:${comment.line}, so that finding is in the summary.`);
  }
}

/** Somebody may have deleted a thread since it was listed, which is no reason to leave the others. */
export async function editThreads(pull: PullRequest, { edits }: ThreadPlan, host: Host): Promise<void> {
  for (const { thread, body } of edits) {
    const path = `/repos/${pull.repository}/pulls/comments/${thread.id}`;
    await callGitHub(pull, { method: "PATCH", path, body: { body } }, host).catch(unless("missing"));
  }
}

/** The reply comes last, because it tells later runs that nothing is left to do. So a person's own choice then stays. */
export async function replyInThreads(pull: PullRequest, { replies }: ThreadPlan, host: Host): Promise<void> {
  if (replies.length === 0) return;
  const wanted = new Map(replies.map(({ thread, news }) => [thread.url, news.isSettled]));
  await setResolved(pull, wanted, host).catch((error) => {
    // A failure that may pass holds back the replies, so that the next run tries again. A refusal would only come again.
    if (!(error instanceof ForgeError) || error.kind === "temporary") throw error;
    const need = error.kind === "forbidden" ? ', which needs "contents: write"' : "";
    host.notify(`Threads are not resolved or unresolved${need}. ${error.message}`);
  });
  for (const { thread, news } of replies) {
    const path = `${pathOf(pull)}/comments/${thread.id}/replies`;
    const body = `${news.mark}\n\n${news.text}`;
    await callGitHub(pull, { method: "POST", path, body: { body } }, host).catch(unless("missing"));
  }
}

function fieldsOf({ path, side, from, to }: Anchor) {
  return { path, side, line: to, ...(from < to && { start_side: side, start_line: from }) };
}
