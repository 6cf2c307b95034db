import type { FullPolicy } from "../../config/policy-keys.ts";
import type { Report, ReportRound, Verdict } from "../../formats/schemas/report.ts";
import { GATE_STATES } from "../../formats/vocabulary.ts";
import { describeGateNotes } from "../../gate/notes.ts";
import { underPolicy } from "../../gate/policy.ts";
import { readSeries } from "../../ledger/read-series.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { capReportOf } from "../../series/cap-report.ts";
import { gateRecordOf, gateViewOf } from "../../series/gate.ts";
import { seriesRecords } from "../../series/gate-case.ts";
import { unique } from "../../support/collections.ts";
import { loadCredentialScanner } from "../../support/credential-scanner.ts";
import { mapTexts } from "../../support/json.ts";
import { VERSION } from "../../support/version.ts";
import { listOpenDecisions } from "./decisions.ts";
import { describeGroups, groupSettingOf } from "./groups.ts";
import type { ReportTarget } from "./target.ts";

export interface ReportTerms {
  expectHead?: string;
  base?: string;
  /** What another check, such as `spar verify`, said. The worse of the two states is shown. */
  verdict?: Verdict;
}

/** Everything that any format shows, with credentials masked. It changes no record, file or ref. */
export async function readReport(target: ReportTarget, terms: ReportTerms): Promise<Report> {
  const { repo, only } = target;
  const series = readSeries(target.series.path);
  const verifiedBy = terms.verdict && policyOf(terms.verdict);
  const view = await gateViewOf({ ...target, records: seriesRecords(series) }, { ...terms, verifiedBy });
  const gate = await gateRecordOf(view);
  const verdicts = [gate, ...(terms.verdict ? [terms.verdict] : [])];
  const judged = view.judgment.rounds;
  const groups = await describeGroups(
    only ? [judged.find(({ folder }) => folder === only.folder) ?? underPolicy(only, view.gateCase.policy)] : judged,
    groupSettingOf(target, gate.expect_head, terms.base),
  );
  const rounds = view.judgment.rounds.map((round) => describeRound(round, round.isSuperseded));
  // A dry run, or a round that a restart left behind.
  if (only && !rounds.some(({ round }) => round === only.name)) rounds.unshift(describeRound(only, true));
  const report: Report = {
    schema: "spar-report/v1",
    spar_version: VERSION,
    series: series.name,
    round: only?.name,
    head: gate.expect_head,
    state: GATE_STATES.findLast((state) => verdicts.some((verdict) => verdict.state === state)) ?? gate.state,
    // A report travels, and the paths of this machine are of no use to its readers.
    reasons: unique(verdicts.flatMap(({ reasons }) => reasons.map((text) => text.replaceAll(`${series.folder}/`, "")))),
    notes: describeGateNotes(gate, view.judgment),
    rounds,
    groups,
    cap_report: series.damage.length === 0 ? { ...(await capReportOf(repo, series)), series: series.name } : undefined,
    ...listOpenDecisions(view, series),
  };
  const scanner = await loadCredentialScanner();
  return mapTexts(report, (text) => scanner.mask(text));
}

/** The keys that a verdict was reached by. Only verify names a base, and it leaves out defaults. */
function policyOf({ base, block_on = "minor", require_appeal, require_quote_to_reject }: Verdict): Partial<FullPolicy> {
  return {
    ...(base && { block_on }),
    ...(require_appeal && { require_appeal }),
    ...(require_quote_to_reject && { require_quote_to_reject }),
  };
}

function describeRound({ name, round }: RecordedRound, superseded: boolean): ReportRound {
  const { stage, label, purpose, base, head, started_at, counted } = round;
  const reviewers = Object.values(round.reviewers);
  return { round: name, stage, label, purpose, base, head, started_at, counted, superseded, reviewers };
}
