import type { Finding } from "../formats/schemas/findings.ts";
import type { LedgerLine } from "../formats/schemas/ledger.ts";
import { isBlockingClass } from "../formats/vocabulary.ts";
import { groupBy } from "../support/collections.ts";
import { dispositionProblem } from "./disposition-rules.ts";
import { groupIdOf } from "./groups.ts";
import type { RecordedRound } from "./series.ts";

export interface FindingState extends Finding {
  /** The last ledger line for it, if that line keeps the rules. */
  line?: LedgerLine;
  isClosed: boolean;
  /** It stands in the way of the gate. */
  isOpen: boolean;
}

export function findingStates({
  round,
  findings,
  ledger,
}: Pick<RecordedRound, "round" | "findings" | "ledger">): FindingState[] {
  const context = { ...round.config, findings: new Map(findings.map((finding) => [finding.id, finding])) };
  const lines = new Map(ledger.map((line) => [line.finding, line]));
  for (const [id, line] of lines) {
    const finding = context.findings.get(id);
    if (!finding || dispositionProblem(finding, line, context)) lines.delete(id);
  }
  const closed = closedIds(lines);
  return findings.map((finding) => {
    const isClosed = closed.has(finding.id);
    return { ...finding, line: lines.get(finding.id), isClosed, isOpen: !isClosed && isBlockingClass(finding.class) };
  });
}

/** Closure spreads from real dispositions to their duplicates, so it never reaches a cycle. */
function closedIds(lines: ReadonlyMap<string, LedgerLine>): Set<string> {
  const duplicates = groupBy([...lines.values()], (line) => (line.disposition === "duplicate" ? line.of : undefined));
  const closed = new Set(duplicates.get(undefined)?.map((line) => line.finding));
  for (const id of closed) {
    for (const duplicate of duplicates.get(id) ?? []) closed.add(duplicate.finding);
  }
  return closed;
}

/** The findings that `--group` closes with this one: those of its group and class that nobody has decided about. */
export function untriagedPeers(recorded: RecordedRound, id: string): Finding[] {
  const states = findingStates(recorded);
  const named = states.find((state) => state.id === id);
  return states.filter(
    (state) =>
      named &&
      state !== named &&
      groupIdOf(state) === groupIdOf(named) &&
      state.class === named.class &&
      (!state.line || state.line.auto),
  );
}
