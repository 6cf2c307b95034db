import type { Finding } from "../../formats/schemas/findings.ts";
import type { Remark, RemarkSeverity } from "../../formats/schemas/watch.ts";
import type { FindingClass } from "../../formats/vocabulary.ts";
import { readBlobs } from "../../git/blobs.ts";
import type { Repo } from "../../git/repository.ts";
import { listTree } from "../../git/trees.ts";
import { listGroups } from "../../ledger/groups.ts";
import { placeOf } from "../../ledger/reference.ts";
import { digestOf } from "../../support/hash.ts";
import type { WatchedChange } from "./changes.ts";
import { SEVERITIES } from "./settings.ts";

const SEVERITY_OF: Record<FindingClass, RemarkSeverity> = {
  defect: "high",
  "requirement-question": "medium",
  hardening: "medium",
  note: "low",
};

export interface KeyedRemark {
  remark: Remark;
  /** A later remark that shares one of these says the same about the same code. */
  keys: string[];
}

/** One remark per group of findings, the most severe first. None carries a fix. */
export async function makeRemarks(
  repo: Repo,
  change: WatchedChange,
  findings: readonly Finding[],
): Promise<KeyedRemark[]> {
  const remarks: KeyedRemark[] = [];
  for (const { members, reviewers } of listGroups(findings)) {
    const lead = members.find((member) => member.class === "defect") ?? members[0];
    const { class: kind, claim, failure_scenario } = lead;
    const location = lead.location.trim().replace(/^(?:head|\.)\//, "");
    const severity = kind === "defect" && lead.severity === "minor" ? "medium" : SEVERITY_OF[kind];
    const remark = { severity, class: kind, location, claim, failure_scenario, reviewers };
    remarks.push({ remark, keys: keysOf(lead, await citedCode(repo, change, lead)) });
  }
  return remarks.sort((a, b) => rankOf(b.remark.severity) - rankOf(a.remark.severity));
}

export function worthSaying(
  remarks: readonly KeyedRemark[],
  threshold: RemarkSeverity,
  said: readonly string[],
): KeyedRemark[] {
  return remarks.filter(
    ({ remark, keys }) => rankOf(remark.severity) >= rankOf(threshold) && !keys.some((key) => said.includes(key)),
  );
}

/** What a finding is known by: its words and, because a model rewords itself, its lines with what it links to. */
function keysOf({ path, class: kind, claim, link, location }: Finding, code: string): string[] {
  const concerns = [claim.toLowerCase().trim(), ...(code && placeOf(location).lines ? [`link ${link}`] : [])];
  return concerns.map((concern) => digestOf([path, code, kind, concern]).slice(0, 20));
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

function rankOf(severity: RemarkSeverity): number {
  return SEVERITIES.indexOf(severity);
}
