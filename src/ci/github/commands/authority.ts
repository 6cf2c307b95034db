import { isOneOf } from "../../../support/collections.ts";
import { Refusal } from "../../../support/errors.ts";
import type { Host } from "../../../support/host.ts";
import { asObject, asText, type JsonObject } from "../../../support/json.ts";
import { unless } from "../../http/forge-error.ts";
import { callGitHub } from "../api.ts";
import type { Branches } from "./branches.ts";
import type { Comment } from "./event.ts";

// GitHub reports a maintainer as `write`. Only Gitea has `owner`.
const MAY_WRITE = ["owner", "admin", "write"];

/** Any comment of the pull request's conversation or threads as it is now. Undefined if it has been deleted. */
export async function fetchComment({ pull, kind }: Comment, id: number, host: Host): Promise<JsonObject | undefined> {
  const path = `/repos/${pull.repository}/${kind}/comments/${id}`;
  const answer = await callGitHub(pull, { method: "GET", path }, host).catch(unless("missing"));
  return answer && asObject(answer.data);
}

/** Refuses a comment that cannot stand for a decision of the user's. */
export async function requireAuthority(
  comment: Comment,
  current: JsonObject,
  { isOpen }: Branches,
  host: Host,
): Promise<void> {
  const { pull, login } = comment;
  const path = `/repos/${pull.repository}/collaborators/${encodeURIComponent(login)}/permission`;
  const answer = await callGitHub(pull, { method: "GET", path }, host).catch(unless("missing"));
  if (!isOneOf(MAY_WRITE, asObject(answer?.data).permission))
    throw new Refusal(`${login} has no write permission for this repository.`, {
      hint: "Ask a maintainer to post the command.",
    });
  if (!isOpen) throw new Refusal("This pull request is closed.", { hint: "Reopen it, then post the command again." });
  // Any maintainer can edit a comment, and a record must not link to other words than those that it quotes.
  const wordsOf = (body: string) => body.replace(/\s+/g, " ").trim();
  if (wordsOf(asText(current.body)) !== wordsOf(comment.body))
    throw new Refusal("The comment has been edited since it was posted.", {
      hint: "Post the command as a new comment.",
    });
}
