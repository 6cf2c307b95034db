import { Refusal, UserError } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { asObject } from "../../support/json.ts";
import { callGitHub } from "../github/api.ts";
import { findGitHubRepository } from "../github/pull-request.ts";
import { ForgeError } from "../http/forge-error.ts";
import { type CheckedPull, readPull } from "./read-pull.ts";

export interface CurrentPull extends CheckedPull {
  /** The pull request has moved on from this head. */
  isOutdated: boolean;
}

/** A job that is run again gets its old event. So the head is the event's, whose check this is, and the rest is today's. */
export async function findCurrentPull(announced: CheckedPull, host: Host): Promise<CurrentPull> {
  try {
    const github = findGitHubRepository(host.env);
    const path = `/repos/${github.repository}/pulls/${announced.number}`;
    const present = readPull(asObject((await callGitHub(github, { method: "GET", path }, host)).data));
    if (!present.target) throw new ForgeError(github, "GitHub's answer names no base");
    return reconcilePull(announced, present);
  } catch (error) {
    if (!(error instanceof ForgeError || error instanceof UserError)) throw error;
    const problem = `The pull request's present base could not be looked up: ${error.message}`;
    if (Number(host.env.GITHUB_RUN_ATTEMPT) > 1)
      throw new Refusal(problem, { hint: 'Give the job "pull-requests: read", and run it again.', cause: error });
    host.notify(`${problem}\nThis is the job's first attempt, so the event's base is used.`);
    return { ...announced, isOutdated: false };
  }
}

/** Just after a push or an edit, the API can be behind the event. */
export function reconcilePull(announced: CheckedPull, present: CheckedPull): CurrentPull {
  if (present.updatedAt < announced.updatedAt) return { ...announced, isOutdated: false };
  const { target, title, text, isClosed } = present;
  const isOutdated = present.head !== announced.head && present.updatedAt > announced.updatedAt;
  return { ...announced, target, title, text, isClosed, isOutdated };
}

/** Why nobody waits for a review of this head any more, if that is so. */
export function explainObsolete({ isClosed, isOutdated }: CurrentPull): string | undefined {
  if (isClosed) return "The pull request is closed, so it gets neither a review nor a comment.";
  if (!isOutdated) return undefined;
  // GitHub keeps one waiting run for a pull request, and this one may have taken that place.
  return "The pull request has a newer head, so this one gets neither a review nor a comment. If the newer head's check was cancelled, run it again.";
}
