import { fetchTip, findDefaultRemote } from "../../../git/remote.ts";
import type { Repo } from "../../../git/repository.ts";
import { seriesNameOf } from "../../../ledger/series-name.ts";
import { Refusal } from "../../../support/errors.ts";
import { asObject, asText, type JsonObject } from "../../../support/json.ts";
import { readPull } from "../../action/read-pull.ts";

/** What the API says of a pull request's two sides. */
export interface Branches {
  number: number;
  isOpen: boolean;
  /** The name of its series. */
  series: string;
  head: { ref: string; commit: string; repository: string };
  baseRef: string;
  defaultRef: string;
}

export interface PullTips {
  head: string;
  base: string;
}

export function branchesOf(pull: JsonObject): Branches {
  const { number, branch, head: commit, target } = readPull(pull);
  const head = asObject(pull.head);
  return {
    number,
    isOpen: pull.state === "open",
    series: seriesNameOf(branch),
    head: { ref: asText(head.ref), commit, repository: asText(asObject(head.repo).full_name) },
    baseRef: target,
    defaultRef: asText(asObject(asObject(pull.base).repo).default_branch),
  };
}

/** Fetches the commits of both sides, and checks nothing out. */
export async function fetchTips(repo: Repo, { number, baseRef }: Branches): Promise<PullTips> {
  return {
    head: await fetchRef(repo, `refs/pull/${number}/head`),
    base: await fetchRef(repo, `refs/heads/${baseRef}`),
  };
}

export async function fetchRef(repo: Repo, ref: string): Promise<string> {
  const remote = await findDefaultRemote(repo);
  const tip = await fetchTip(repo, { remote, ref });
  if (tip) return tip;
  throw new Refusal(`${remote} has no ${ref}.`, { hint: "Check out the repository that the pull request is in." });
}
