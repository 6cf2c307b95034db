import type { PersistReport, PersistState } from "../../formats/schemas/persist.ts";
import type { Judgment } from "../../gate/gate-case.ts";
import { listChanges } from "../../git/diff.ts";
import { writeGate } from "../../series/gate.ts";
import { displayPath } from "../../support/files.ts";
import { formatJson } from "../../support/json.ts";
import { countOf } from "../../support/wording.ts";
import { spentBy } from "./budget.ts";
import { askEarly } from "./early-questions.ts";
import { explainEnding } from "./endings.ts";
import { openFindings } from "./findings.ts";
import type { PersistEnding, PersistRun } from "./run.ts";
import { gateRequestOf, prepareSeries, writeToSeries } from "./series.ts";
import { listVoteDefects, openVoteDefects } from "./vote-defects.ts";
import { finalScore } from "./votes.ts";

export const REPORT_FILE = "persist-report.json";

/** Once the criteria are accepted, every ending leaves the report and the gate in the series, whatever they say. */
export async function writeReport(run: PersistRun, ending: PersistEnding): Promise<PersistReport> {
  const { state, repo, series, host } = run;
  const { base, head, panel, deslop } = state;
  if (state.accepted) prepareSeries(run);
  const [written, changes] = await Promise.all([
    state.accepted ? writeGate(gateRequestOf(run), host) : undefined,
    listChanges(repo, { base: base.id, head: head.id }),
  ]);
  const explanation = explainEnding(state, ending, displayPath(host.cwd, series.path));
  const open = [...openFindings(written?.judgment.rounds ?? []), ...openVoteDefects(run)];
  const isDegraded = explanation.outcome === "done" && lacksReviewers(state, written?.judgment);
  const report: PersistReport = {
    schema: "spar-persist-report/v1",
    ...explanation,
    ...(ending.cause && { ...askEarly(state, ending.cause), cause: ending.cause }),
    ...(ending.kind === "done" &&
      open.length > 0 && {
        message: `${explanation.message} ${countOf(open.length, "finding is", "findings are")} still open.`,
      }),
    ...(isDegraded && { outcome: "done-degraded" }),
    ending: ending.kind,
    goal: state.goal,
    base: base.id,
    head: head.id,
    tier: panel.tier,
    seats: panel.seats,
    criteria: state.criteria,
    score: finalScore(state),
    returns: state.returns,
    changed_files: changes.map(({ path }) => path),
    verify: {
      command: state.verify || null,
      outcome: state.verify ? (state.check?.outcome ?? "not-run") : "untested",
      exit_code: state.check?.exit_code,
    },
    deslop: deslop && { status: deslop.status, items: deslop.items, regression: deslop.regression },
    ...spentBy(state),
    limits: { max_calls: state.options.max_calls, max_cost: state.options.max_cost },
    gate: written ? describeGate(written) : null,
    open_findings: open,
    vote_defects: listVoteDefects(run),
  };
  if (state.accepted) writeToSeries(run, REPORT_FILE, formatJson(report));
  return report;
}

function describeGate({ gate, file }: Awaited<ReturnType<typeof writeGate>>): PersistReport["gate"] {
  return { state: gate.state, reasons: gate.reasons, notes: gate.notes, file };
}

/** Whether the review was not a full one. It goes by the gate's reasons, as a blocked gate never says `degraded`. */
function lacksReviewers({ panel }: PersistState, judgment: Judgment | undefined): boolean {
  const reasons = judgment?.reasons ?? [];
  return panel.tier === 3 || reasons.some(({ kind }) => kind === "missing-reviewer" || kind === "no-review");
}
