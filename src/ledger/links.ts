import { findCriterionIds, namesSameCriterion } from "../formats/criterion-ids.ts";
import type { ReportedFinding } from "../formats/schemas/result.ts";
import type { Links } from "../formats/schemas/round.ts";
import { parseReference, type Reference } from "./reference.ts";

type ClaimedLink = Pick<ReportedFinding, "link_kind" | "link">;

export interface LinkTargets extends Links {
  /** The number of lines of each regular file of the head that `contractPaths` asked for. */
  headLines: ReadonlyMap<string, number>;
}

/** `path` is the document or file that a rule or contract link names. */
export type ConfirmedLink = { path?: string };

export function confirmLink({ link_kind: kind, link }: ClaimedLink, targets: LinkTargets): ConfirmedLink | undefined {
  if (kind === "none") return undefined;
  if (kind === "criterion") {
    const ids = findCriterionIds(link);
    const isKnown = (id: string) => targets.criteria_ids.some((known) => namesSameCriterion(id, known));
    return ids.length > 0 && ids.every(isKnown) ? {} : undefined;
  }
  for (const reference of parseReference(link, "link")) {
    const target = findRule(reference, targets) ?? (kind === "contract" ? findHeadFile(reference, targets) : undefined);
    if (target) return (reference.lines?.to ?? 0) <= target.lines ? { path: target.path } : undefined;
  }
  return undefined;
}

/** The files of the head whose lines have to be counted before these links can be confirmed. */
export function contractPaths(claims: readonly ClaimedLink[]): Set<string> {
  const references = claims.flatMap(({ link_kind, link }) =>
    link_kind === "contract" ? parseReference(link, "link") : [],
  );
  return new Set(references.map(({ path }) => path));
}

function findRule({ path }: Reference, { rules }: Links) {
  const sameFileName = rules.filter(({ file_name }) => file_name === path);
  const rule =
    rules.find(({ names }) => names.includes(path)) ?? (sameFileName.length === 1 ? sameFileName[0] : undefined);
  return rule && { path: rule.names[0], lines: rule.lines };
}

function findHeadFile({ path }: Reference, { headLines }: LinkTargets) {
  const lines = headLines.get(path);
  return lines === undefined ? undefined : { path, lines };
}
