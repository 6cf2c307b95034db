import type { Host } from "../../../support/host.ts";
import { asNumber, asObject, asText } from "../../../support/json.ts";
import { callGitHub, listAll } from "../api.ts";
import { keepOwnOrWorkflows } from "../own-comments.ts";
import type { PullRequest } from "../pull-request.ts";
import { readThreadMark } from "../thread-mark.ts";
import type { PatchedFile } from "./anchor.ts";
import { readNewsMark } from "./news.ts";
import type { Thread } from "./thread.ts";

/** Our own threads, the oldest first. */
export async function readThreads(pull: PullRequest, host: Host): Promise<Thread[]> {
  const comments = await listAll(pull, `${pathOf(pull)}/comments`, host);
  const marked = comments.filter(({ body, in_reply_to_id: parent }) =>
    (parent ? readNewsMark : readThreadMark)(asText(body)),
  );
  const own = (await keepOwnOrWorkflows(pull, marked, host)).sort((a, b) => asNumber(a.id) - asNumber(b.id));
  return own
    .filter((comment) => !comment.in_reply_to_id)
    .map(({ id, html_url: url, body }) => ({
      id: asNumber(id),
      url: asText(url),
      body: asText(body),
      lastNews: readNewsMark(asText(own.findLast((reply) => reply.in_reply_to_id === id)?.body)),
    }));
}

/** The forge's diff of the pull request. The head is asked for last, so that a push in between shows. */
export async function readDiff(pull: PullRequest, host: Host): Promise<{ head: string; files: PatchedFile[] }> {
  const files = await listAll(pull, `${pathOf(pull)}/files`, host);
  const { data } = await callGitHub(pull, { method: "GET", path: pathOf(pull) }, host);
  return {
    head: asText(asObject(asObject(data).head).sha),
    files: files.map((file) => ({
      path: asText(file.filename),
      oldPath: asText(file.previous_filename ?? file.filename),
      patch: asText(file.patch),
    })),
  };
}

export function pathOf({ repository, number }: PullRequest): string {
  return `/repos/${repository}/pulls/${number}`;
}
