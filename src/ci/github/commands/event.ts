import { Refusal } from "../../../support/errors.ts";
import type { Environment } from "../../../support/host.ts";
import { asNumber, asObject, asText, type JsonObject } from "../../../support/json.ts";
import { findPullRequest, type PullRequest, readEvent } from "../pull-request.ts";

/** A comment as its author posted it. */
export interface Comment {
  pull: PullRequest;
  /** The part of the API that has it. The two number their comments separately. */
  kind: "issues" | "pulls";
  id: number;
  /** The first comment of its thread, if it has one. */
  thread?: number;
  body: string;
  login: string;
  url: string;
}

/** The new comment of a person on a pull request, or else why the event is none. */
export function readCommentEvent(env: Environment): Comment | string {
  const isInThread = env.GITHUB_EVENT_NAME === "pull_request_review_comment";
  if (!isInThread && env.GITHUB_EVENT_NAME !== "issue_comment") {
    throw new Refusal("spar respond needs the event of a comment.", {
      hint: "Run it in a workflow on issue_comment and pull_request_review_comment.",
    });
  }
  const pull = findPullRequest(env);
  if (!pull) return "The comment is not on a pull request.";
  const event = readEvent(env);
  if (event.action !== "created") return "Only a new comment can be a command.";
  const comment = asObject(event.comment);
  if (isAutomated(comment)) return "A bot's or an app's comment is never the user's words.";
  const [id, login, url] = [asNumber(comment.id), asText(asObject(comment.user).login), asText(comment.html_url)];
  if (!(id && login && url))
    throw new Refusal("The event's comment has no id, author or link.", {
      hint: "Leave GITHUB_EVENT_PATH as the runner sets it.",
    });
  const thread = isInThread ? asNumber(comment.in_reply_to_id) || id : undefined;
  return { pull, kind: isInThread ? "pulls" : "issues", id, thread, body: asText(comment.body), login, url };
}

/** Gitea's users have no type. Its own accounts, such as that of its workflows, have negative ids. */
export function isAutomated({ user, performed_via_github_app: app }: JsonObject): boolean {
  const { type = "User", login, id } = asObject(user);
  return Boolean(app) || type !== "User" || asText(login).endsWith("[bot]") || asNumber(id) < 0;
}
