import type { Report, ReportGroup } from "../formats/schemas/report.ts";
import { digestOf } from "../support/hash.ts";
import { describeVerdict, sortReasons } from "./phrases.ts";

// What the formats share that list problems for another tool: SARIF, rdjson, Code Quality and annotations.

/** The groups, with those open again whose closing the gate does not accept, as when the head lacks the fix. */
export function groupsAsJudged(report: Report): ReportGroup[] {
  const objections = new Map(sortReasons(report).byGroup);
  return report.groups.map((group) => {
    const state = objections.get(group)?.join("; ");
    if (group.status !== "closed" || !state) return group;
    const findings = group.findings.map((finding, index) => (index === 0 ? { ...finding, state } : finding));
    return { ...group, status: "open", findings };
  });
}

/** These tools refuse a problem without a file, so the repository's root stands in. */
export function pathOf({ in_head: inHead, findings }: ReportGroup): string {
  return inHead?.path || findings[0]?.path || ".";
}

/** The gate as one more entry, because an empty list would read as a pass. Undefined if it has nothing to add. */
export function describeGate(report: Report): string[] | undefined {
  const { state, reasons, notes } = report;
  if (state === "complete" && notes.length === 0) return undefined;
  return [`The gate is ${state}. ${describeVerdict(report)}`, ...reasons, ...notes];
}

/**
 * The groups, each with a fingerprint of its own. That comes from the file and wording of the group's first finding,
 * which neither triage nor a moved line changes.
 */
export function withFingerprints(groups: readonly ReportGroup[]): (ReportGroup & { fingerprint: string })[] {
  // Triage reorders the groups, and must not renumber those that read alike.
  const inOrder = groups.toSorted((a, b) => orderOf(a).localeCompare(orderOf(b), "en", { numeric: true }));
  const seen = new Map<string, number>();
  return inOrder.map((group) => {
    const first = group.findings.find(({ id }) => id === group.id) ?? group.findings[0];
    const digest = digestOf([first?.path, first?.claim]).slice(0, 32);
    const occurrence = (seen.get(digest) ?? 0) + 1;
    seen.set(digest, occurrence);
    return { ...group, fingerprint: `${digest}:${occurrence}` };
  });
}

function orderOf({ round, id }: ReportGroup): string {
  return `${round} ${id}`;
}
