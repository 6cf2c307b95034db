import type { Finding } from "../formats/schemas/findings.ts";
import type { Appeal, LedgerLine } from "../formats/schemas/ledger.ts";
import { isBlockingClass } from "../formats/vocabulary.ts";
import { groupBy } from "../support/collections.ts";
import { isAfter } from "../support/time.ts";
import { isBlank } from "../support/wording.ts";
import type { AppealLine } from "./appeals.ts";
import { appealsOf, findRuling, isUsersToDecide, lostAppeals } from "./appeals.ts";
import { dispositionProblem, isRejection } from "./disposition-rules.ts";
import { groupIdOf } from "./groups.ts";
import { contradictsFix } from "./rechecks.ts";
import type { LaterRecheck, RecordedRound } from "./series.ts";
import { advisoryReason } from "./severity.ts";

export interface FindingState extends Finding {
  /** The last disposition for it, if that keeps the rules and no reviewer has overruled it. */
  line?: LedgerLine;
  /** A disposition that keeps the rules, and does not count all the same. */
  overruled?: Overruled;
  appeals: AppealLine[];
  /** Each `present` that a later round has said of it or of a duplicate of it, in order. */
  disputes: LaterRecheck[];
  isClosed: boolean;
  /** A defect that is not closed, and that the project lets pass, with the reason. */
  advisory?: string;
  /** It stands in the way of the gate. */
  isOpen: boolean;
}

export type Overruled = { line: LedgerLine } & (
  | { kind: "still-present"; recheck: LaterRecheck }
  | { kind: "appeal-lost"; appeal: Appeal }
  | { kind: "needs-appeal" | "needs-user" }
);

/** Where each finding of a round stands, by its ledger, the policy in its `config`, and what reviewers have said since. */
export function findingStates(
  recorded: Pick<RecordedRound, "round" | "findings" | "ledger" | "rechecks">,
): FindingState[] {
  const { round, findings, ledger, rechecks = [] } = recorded;
  const context = { ...round.config, findings: new Map(findings.map((finding) => [finding.id, finding])) };
  const lines = new Map(ledger.flatMap((line) => (line.appeal ? [] : [[line.finding, line]])));
  for (const [id, line] of lines) {
    const finding = context.findings.get(id);
    if (!finding || dispositionProblem(finding, line, context)) lines.delete(id);
  }
  const duplicates = groupBy([...lines.values()], (line) => (line.disposition === "duplicate" ? line.of : undefined));
  // Closure spreads from a finding to its duplicates. A set takes each id once, so a cycle ends.
  const withDuplicates = (ids: Iterable<string>, counts: (id: string) => boolean = () => true) => {
    const all = new Set([...ids].filter(counts));
    for (const id of all) for (const { finding } of duplicates.get(id) ?? []) if (counts(finding)) all.add(finding);
    return all;
  };
  const fixed = withDuplicates([...lines.values()].flatMap((line) => (line.disposition === "fix" ? line.finding : [])));
  const present = rechecks.filter(({ verdict }) => verdict === "present");
  const disputesOf = (id: string) => present.filter(({ finding }) => withDuplicates([id]).has(finding));
  const overruled = new Map(
    findings.map((finding) => {
      const line = lines.get(finding.id);
      const disputes = disputesOf(finding.id);
      if (line?.disposition !== "fix")
        return [finding.id, line && judgeRejection({ ...finding, disputes }, line, recorded, fixed)];
      const contradiction = disputes.findLast((each) => contradictsFix(each, line));
      return [finding.id, stillPresent(line, contradiction)];
    }),
  );
  const closed = withDuplicates(
    (duplicates.get(undefined) ?? []).map((line) => line.finding),
    (id) => !overruled.get(id),
  );
  return findings.map((finding) => {
    const isClosed = closed.has(finding.id);
    const advisory = isClosed ? undefined : advisoryReason(finding, round.config.block_on, round);
    return {
      ...finding,
      line: overruled.get(finding.id) ? undefined : lines.get(finding.id),
      overruled: overruled.get(finding.id),
      appeals: appealsOf(ledger, finding.id),
      disputes: disputesOf(finding.id),
      isClosed,
      advisory,
      isOpen: !isClosed && !advisory && isBlockingClass(finding.class),
    };
  });
}

function stillPresent(line: LedgerLine, recheck: LaterRecheck | undefined): Overruled | undefined {
  return recheck && { kind: "still-present", line, recheck };
}

/**
 * The user's words always count. The author's alone do so as far as appeals and the policy let them. A later `present`
 * reopens a rejection only if its appeal was won as `fixed`. Otherwise the gate just notes it.
 */
function judgeRejection(
  finding: Finding & Pick<FindingState, "disputes">,
  line: LedgerLine,
  { round, findings, ledger, rechecks = [] }: Pick<RecordedRound, "round" | "findings" | "ledger" | "rechecks">,
  fixed: ReadonlySet<string>,
): Overruled | undefined {
  if (finding.class !== "defect" || !isBlank(line.user_quote)) return undefined;
  const appeals = appealsOf(ledger, finding.id);
  const ruling = findRuling(appeals, line);
  if (ruling?.verdict === "present") return { kind: "appeal-lost", line, appeal: ruling };
  if (isUsersToDecide(appeals)) return { kind: "needs-user", line };
  const cleared = appeals.find(({ appeal }) => appeal === ruling && appeal.verdict === "fixed");
  if (cleared) return stillPresent(line, findUnheard(finding.disputes, cleared, rechecks));
  // A judge has found this one real, so it cannot share in the dismissal of another.
  const lost = line.disposition === "duplicate" && !fixed.has(finding.id) && lostAppeals(appeals).at(-1);
  if (lost) return { kind: "appeal-lost", line, appeal: lost };
  return round.config.require_appeal && !ruling && isRejection(finding, line, findings)
    ? { kind: "needs-appeal", line }
    : undefined;
}

/** A `present` that a judge's `fixed` does not answer: of a finding that it was not shown, or of other files since. */
function findUnheard(
  disputes: readonly LaterRecheck[],
  { appeal, shown, recorded_at }: AppealLine,
  rechecks: readonly LaterRecheck[],
): LaterRecheck | undefined {
  const at = rechecks.findLastIndex(
    ({ head, answeredAt }) => head === appeal.head && !isAfter(answeredAt, recorded_at),
  );
  const since = rechecks.slice(at + 1).filter(({ tree }) => tree !== rechecks[at]?.tree);
  return disputes.findLast((each) => !shown?.includes(each.finding) || since.includes(each));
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
      (state.line ? state.line.auto : !state.overruled || state.overruled.kind === "still-present"),
  );
}

/** The state of a finding that the round is known to have. */
export function stateOf(recorded: RecordedRound, id: string): FindingState {
  const state = findingStates(recorded).find((each) => each.id === id);
  if (!state) throw new Error(`${recorded.name} has no finding ${id}.`);
  return state;
}

/** What a duplicate leads to, and is closed by. Any other finding is its own original. */
export function originalOf(finding: FindingState, states: readonly FindingState[]): FindingState {
  const chain = new Set([finding]);
  for (const { line } of chain) chain.add(states.find(({ id }) => id === line?.of) ?? finding);
  return [...chain].at(-1) ?? finding;
}
