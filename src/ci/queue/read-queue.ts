import { findMergeBase, resolveCommit, UNSHALLOW } from "../../git/commits.ts";
import { listBranches, updateRef } from "../../git/refs.ts";
import { openRepository } from "../../git/repository.ts";
import { Refusal } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { asText, type JsonObject } from "../../support/json.ts";
import { quote, shortId } from "../../support/wording.ts";
import { type CheckedPull, readPull, trackingRefOf } from "../action/read-pull.ts";
import { listAll } from "../github/api.ts";
import { fetchRef } from "../github/commands/branches.ts";
import { findGitHubRepository } from "../github/pull-request.ts";
import { ForgeError } from "../http/forge-error.ts";
import { findQueueEntries, type QueueEntry } from "./find-entries.ts";

/**
 * The pull requests that a merge group would bring into its branch. It refuses a group that would bring anything else.
 * The group's `base_sha` can be an earlier entry, which a queue may merge although its own check failed. So what counts
 * is all that the branch lacks.
 */
export async function readQueue(group: JsonObject, host: Host): Promise<QueueEntry[]> {
  const repo = await openRepository(host);
  if (repo.isShallow) throw new Refusal("A merge queue's check needs the whole history.", { hint: UNSHALLOW });
  const target = asText(group.base_ref).replace(/^refs\/heads\//, "");
  const head = (await resolveCommit(repo, asText(group.head_sha), "The merge group's head")).id;
  // In this order, an entry that is merged meanwhile is either still open or already in the branch.
  const open = (await listOpenPulls(host)).filter((pull) => pull.target === target);
  const tip = await fetchRef(repo, `refs/heads/${target}`);
  await updateRef(repo, trackingRefOf(target), tip);
  const base = await findMergeBase(repo, head, [tip]);
  if (!base || base === head) {
    throw new Refusal(`The merge group ${base ? "is already in" : "shares no history with"} ${quote(target)}.`, {
      hint: "If its pull request is still open, add that to the queue again.",
    });
  }
  const branches = (await listBranches(repo)).filter((name) => name.startsWith(`gh-readonly-queue/${target}/`));
  const { entries, stray } = await findQueueEntries(repo, { base, head }, open, [asText(group.head_ref), ...branches]);
  if (!stray) return entries;
  throw new Refusal(
    `The queue's commit ${shortId(stray.id)} ${quote(stray.subject)} is not what merging any open pull request into ${quote(target)} gives, so nobody has reviewed it.`,
    { hint: "Rebase its pull request, have that pass the check, and add it to the queue again." },
  );
}

async function listOpenPulls(host: Host): Promise<CheckedPull[]> {
  const github = findGitHubRepository(host.env);
  try {
    return (await listAll(github, `/repos/${github.repository}/pulls`, host)).map(readPull);
  } catch (cause) {
    if (!(cause instanceof ForgeError)) throw cause;
    throw new Refusal(`The open pull requests could not be listed: ${cause.message}`, {
      hint: 'Give the job "pull-requests: read", and add the pull request to the queue again.',
      cause,
    });
  }
}
