import { fetchTip, findDefaultRemote } from "../../../git/remote.ts";
import type { Repo } from "../../../git/repository.ts";
import { seriesNameOf } from "../../../ledger/series-name.ts";
import { Refusal } from "../../../support/errors.ts";
import { asNumber, asObject, asText, type JsonObject } from "../../../support/json.ts";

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

export interface Tips {
  head: string;
  base: string;
}

export function branchesOf(pull: JsonObject): Branches {
  const [head, base, number] = [asObject(pull.head), asObject(pull.base), asNumber(pull.number)];
  const repository = asText(asObject(head.repo).full_name);
  // A fork's branch can have any name, that of one of ours too. The repository of a deleted fork is null.
  const isFork = repository !== asObject(base.repo).full_name;
  return {
    number,
    isOpen: pull.state === "open",
    series: seriesNameOf(isFork ? `pr-${number}` : asText(head.ref)),
    head: { ref: asText(head.ref), commit: asText(head.sha), repository },
    baseRef: asText(base.ref),
    defaultRef: asText(asObject(base.repo).default_branch),
  };
}

/** Fetches the commits of both sides, and checks nothing out. */
export async function fetchTips(repo: Repo, { number, baseRef }: Branches): Promise<Tips> {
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
