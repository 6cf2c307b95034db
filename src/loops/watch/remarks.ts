import type { Finding } from "../../formats/schemas/findings.ts";
import type { Remark, RemarkSeverity } from "../../formats/schemas/watch.ts";
import type { Severity } from "../../formats/vocabulary.ts";
import { readBlobs } from "../../git/blobs.ts";
import type { Repo } from "../../git/repository.ts";
import { listTree } from "../../git/trees.ts";
import { isDemoted } from "../../ledger/classes.ts";
import { listGroups } from "../../ledger/groups.ts";
import { placeOf } from "../../ledger/reference.ts";
import { advisoryReason, compareSeverity } from "../../ledger/severity.ts";
import { unlessEmpty } from "../../support/collections.ts";
import { digestOf } from "../../support/hash.ts";
import type { WatchedChange } from "./changes.ts";
import { SEVERITIES } from "./settings.ts";

export interface KeyedRemark {
  remark: Remark;
  /** A later remark with this `code` is about the same lines, and one with this `key` has the same words too. */
  code: string;
  key: string;
}

/** One remark per group of findings, the most severe first. None carries a fix. */
export async function makeRemarks(
  repo: Repo,
  change: WatchedChange,
  findings: readonly Finding[],
  blockOn?: Severity,
): Promise<KeyedRemark[]> {
  const weightOf = (finding: Finding) => rankOf(remarkSeverity(finding, blockOn)) * 2 + Number(isCalledDefect(finding));
  const heaviestFirst = (a: Finding, b: Finding) => weightOf(b) - weightOf(a) || compareSeverity(a, b);
  const groups = listGroups(findings).map(({ members, reviewers }) => {
    const [lead, ...others] = members.sort(heaviestFirst);
    return { lead, others, reviewers };
  });
  const remarks: KeyedRemark[] = [];
  for (const { lead, others, reviewers } of groups.sort((a, b) => heaviestFirst(a.lead, b.lead))) {
    const { path, class: kind, claim, failure_scenario } = lead;
    const also = unlessEmpty(others.filter((other) => other.claim !== claim).map(placeAndClaim));
    const severity = remarkSeverity(lead, blockOn);
    const cited = await citedCode(repo, change, lead);
    remarks.push({
      remark: { severity, class: kind, ...placeAndClaim(lead), failure_scenario, reviewers, also },
      code: digestOf([path, cited]).slice(0, 20),
      key: digestOf([path, cited, kind, claim.toLowerCase().trim()]).slice(0, 20),
    });
  }
  return remarks;
}

export function rankOf(severity: RemarkSeverity): number {
  return SEVERITIES.indexOf(severity);
}

function remarkSeverity(finding: Finding, blockOn?: Severity): RemarkSeverity {
  if (finding.class === "requirement-question") return "medium";
  if (finding.class === "note" && !isDemoted(finding)) return "low";
  // Hardening, and a defect that a class rule has softened, weigh as much as a minor defect.
  const severity = finding.class === "defect" ? finding.severity : "minor";
  // The base holds the person's own earlier work, so a defect that is there too is still theirs.
  if (advisoryReason({ ...finding, class: "defect", severity }, blockOn, { stage: "fixes" })) return "low";
  return severity === "minor" ? "medium" : "high";
}

function isCalledDefect(finding: Finding): boolean {
  return finding.class === "defect" || isDemoted(finding);
}

function placeAndClaim({ location, claim }: Finding): Pick<Remark, "location" | "claim"> {
  return { location: location.trim().replace(/^(?:head|\.)\//, ""), claim };
}

/** The text of the cited lines, which stays the same when they move. Without lines, the id of the whole file. */
async function citedCode(repo: Repo, { base, head }: WatchedChange, { path, location }: Finding): Promise<string> {
  const { side, lines } = placeOf(location);
  const entries = path === "" ? [] : await listTree(repo, (side === "base" ? base : head).tree, [path]);
  const file = entries.find((entry) => entry.path === path && entry.kind !== "submodule");
  if (!file || !lines) return file?.id ?? "";
  const [content = ""] = await readBlobs(repo, [file.id]);
  const fileLines = content.toString().split("\n");
  const cited = fileLines.slice(lines.from - 1, lines.to);
  return cited.join("\n").trim() || file.id;
}
