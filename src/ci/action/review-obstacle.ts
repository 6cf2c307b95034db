import { findPushProblem } from "../../git/remote.ts";
import { openRepository } from "../../git/repository.ts";
import { openExchange } from "../../series/exchange.ts";
import type { Environment, Host } from "../../support/host.ts";
import { shellLine } from "../../support/safe-text.ts";
import { secretVariables } from "../../support/secrets.ts";
import { resolveRange } from "../verify.ts";
import { type CheckedPull, revisionsOf } from "./read-pull.ts";

const RUNNER_VARIABLE = /^(GITHUB|GH|ACTIONS)_/;

/** Why this job must start no reviewer, with the next step. `willPush` is false for a job that hands its round on. */
export async function findReviewObstacle(
  pull: CheckedPull,
  willPush: boolean,
  host: Host,
): Promise<string | undefined> {
  if (pull.isFork) return `A fork's job gets no keys. ${reviewByHand(pull)}`;
  if (isDependabot(host.env) && !hasSecrets(host.env))
    return `Dependabot's job gets none of the repository's secrets. ${reviewByHand(pull)}`;
  const inHistory = await findHistoryObstacle(pull, host);
  if (inHistory || !willPush) return inHistory;
  const exchange = await openExchange({ series: revisionsOf(pull).series }, host);
  const problem = await findPushProblem(exchange.repo, exchange.remote);
  if (problem === undefined) return undefined;
  host.notify(problem);
  return `This job cannot push records, so it started no reviewer. Give it "contents: write". If its token has to be read-only: ${reviewByHand(pull)}`;
}

/** `verify` blocks such a head whatever reviewers say of it, and its reason has the next step. */
export async function findHistoryObstacle(pull: CheckedPull, host: Host): Promise<string | undefined> {
  const { hasSeveralMergeBases } = await resolveRange(await openRepository(host), revisionsOf(pull));
  return hasSeveralMergeBases ? "No reviewer is started while the head has several merge bases." : undefined;
}

export function isDependabot(env: Environment): boolean {
  return env.GITHUB_ACTOR === "dependabot[bot]";
}

export function reviewByHand({ number, branch, target, isFork }: CheckedPull): string {
  const base = shellLine([`origin/${target}`]);
  const commands = [
    "git fetch origin",
    ...(isFork ? [shellLine(["git", "fetch", "origin", `pull/${number}/head:${branch}`])] : []),
    shellLine(["git", "switch", branch]),
    // Left to itself, a run starts where the branch left the default branch.
    `spar run --base "$(git merge-base ${base} HEAD)" --policy-from ${base}`,
    "spar push",
  ];
  return `A maintainer reviews it, then runs this check again: ${commands.join(" && ")}`;
}

/** A team can give Dependabot secrets of its own. */
function hasSecrets(env: Environment): boolean {
  return secretVariables(env).some(([name]) => !RUNNER_VARIABLE.test(name));
}
