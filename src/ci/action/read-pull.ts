import { asNumber, asObject, asText, type JsonObject } from "../../support/json.ts";

/** What the Action needs to know of a pull request. */
export interface CheckedPull {
  number: number;
  head: string;
  /** The name of the branch that it goes into. */
  target: string;
  /** The branch that its series is named after. */
  branch: string;
  isFork: boolean;
  /** Merged, or given up. */
  isClosed: boolean;
  title: string;
  text: string;
  /** In milliseconds. NaN if the forge does not say. */
  updatedAt: number;
}

/** An event and the API describe a pull request alike. */
export function readPull(pull: JsonObject): CheckedPull {
  const [head, base] = [asObject(pull.head), asObject(pull.base)];
  const number = asNumber(pull.number);
  // A fork's branch can have any name, that of one of ours too. The repository of a deleted fork is null.
  const isFork = asObject(head.repo).full_name !== asObject(base.repo).full_name;
  return {
    number,
    head: asText(head.sha),
    target: asText(base.ref),
    branch: isFork ? `pr-${number}` : asText(head.ref),
    isFork,
    isClosed: pull.state === "closed",
    title: asText(pull.title),
    text: asText(pull.body),
    updatedAt: Date.parse(asText(pull.updated_at)),
  };
}

/** Both names are in full, because a tag named origin/main would win over the branch. */
export function revisionsOf({ head, target, branch }: CheckedPull) {
  return { head, base: trackingRefOf(target), series: `refs/heads/${branch}` };
}

export function trackingRefOf(branch: string): string {
  return `refs/remotes/origin/${branch}`;
}
