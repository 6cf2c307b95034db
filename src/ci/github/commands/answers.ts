import type { Host } from "../../../support/host.ts";
import { asNumber, asObject, asText } from "../../../support/json.ts";
import { unless } from "../../http/forge-error.ts";
import { callGitHub, listAll } from "../api.ts";
import { keepOwn } from "../own-comments.ts";
import type { Comment } from "./event.ts";

// Answers that are already posted are found by this, so it never changes.
const MARK = /^<!-- spar-answer (\d+) (final|unfinished) -->/;

export interface AnswerDraft {
  text: string;
  /** Nothing is left that another job for the same comment could do. */
  isFinal: boolean;
}

export type PostedAnswer = { id: number; isFinal: boolean };

/** Our answers to a comment, the oldest first. */
export async function listAnswers({ pull, kind, id }: Comment, host: Host): Promise<PostedAnswer[]> {
  const comments = await listAll(pull, `/repos/${pull.repository}/${kind}/${pull.number}/comments`, host);
  const marked = comments.filter(({ body }) => MARK.exec(asText(body))?.[1] === String(id));
  return (await keepOwn(pull, marked, host))
    .map((answer) => ({ id: asNumber(answer.id), isFinal: MARK.exec(asText(answer.body))?.[2] === "final" }))
    .sort((a, b) => a.id - b.id);
}

/** Leaves the comment with one answer. An unfinished one is rewritten, and a final one stays. */
export async function postAnswer(comment: Comment, { text, isFinal }: AnswerDraft, host: Host): Promise<void> {
  const { pull, kind, thread } = comment;
  const body = { body: `<!-- spar-answer ${comment.id} ${isFinal ? "final" : "unfinished"} -->\n${text}` };
  const root = `/repos/${pull.repository}/${kind}`;
  let [first] = await listAnswers(comment, host);
  if (!first) {
    const path = `${root}/${pull.number}/comments${thread ? `/${thread}/replies` : ""}`;
    const id = asNumber(asObject((await callGitHub(pull, { method: "POST", path, body }, host)).data).id);
    // Two jobs can both have found no answer. The later one takes its own back.
    [first] = await listAnswers(comment, host);
    if (!first || first.id === id) return;
    await callGitHub(pull, { method: "DELETE", path: `${root}/comments/${id}` }, host).catch(unless("missing"));
  }
  if (!first.isFinal) await callGitHub(pull, { method: "PATCH", path: `${root}/comments/${first.id}`, body }, host);
}
