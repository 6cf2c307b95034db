import path from "node:path";
import type { FinalRound, OpenFinding, PersistState } from "../../../formats/schemas/persist.ts";
import type { Reason } from "../../../gate/gate-case.ts";
import { stateOf } from "../../../ledger/finding-states.ts";
import { viewGate } from "../../../series/gate.ts";
import { draftTriage, type TriageRequest, triageFinding } from "../../../series/triage.ts";
import { ignoreUserError } from "../../../support/errors.ts";
import { isRed } from "../../shared/verify.ts";
import { describeCheck, dissentOn, redCheck } from "../feedback.ts";
import { openFindings } from "../findings.ts";
import { markFailedContent, newJob } from "../jobs.ts";
import type { PersistRun } from "../run.ts";
import { gateRequestOf, readJudgedRounds } from "../series.ts";
import { openVoteDefects, settleVoteDefects } from "../vote-defects.ts";
import { criteriaToRework, finalScore, isPass, recheckId, voteResultOn, voteResultOnFix, votesOn } from "../votes.ts";

/** Draws the consequences of a final round: the criteria's standing, the fixes that it confirmed, and the gate. */
export async function settleFinal(run: PersistRun, final: FinalRound): Promise<undefined> {
  const { state, host, listener } = run;
  for (const criterion of state.criteria) {
    criterion.votes = votesOn(state, final.reviews, criterion.id);
    criterion.met = voteResultOn(state, final.reviews, criterion.id) === "confirmed";
  }
  for (const defect of final.rechecks) {
    if (voteResultOnFix(state, final.reviews, defect) === "confirmed") await recordFix(run, final, defect);
  }
  const { judgment } = await viewGate(gateRequestOf(run), host);
  const obstacles = judgment.reasons.filter((reason) => isObstacle(reason, state)).map(({ message }) => message);
  settleVoteDefects(run, final, judgment.rounds);
  state.gate = { open: [...openFindings(judgment.rounds), ...openVoteDefects(run)], obstacles };
  const met = state.criteria.filter(({ met }) => met).length;
  listener.announce(
    `Final verification: score ${finalScore(state)}, ${met} of ${state.criteria.length} met, gate ${judgment.state}.`,
  );
}

/** Turns what the final verification found wanting into jobs. */
export function sendBack({ state, listener }: PersistRun): undefined {
  const reviews = state.final?.reviews ?? [];
  const ids = isRed(state.check) ? [] : criteriaToRework(state, reviews);
  const failuresOf = (id: string) => [{ reasons: dissentOn(reviews, [id]), said: "" }];
  const reworks = ids.map((id) => ({ ...newJob("criterion", id), failures: failuresOf(id) }));
  const jobs = reworks.length > 0 ? reworks : [newJob(isRed(state.check) ? "verify" : "defects")];
  const others = [...state.criteria.map(({ id }) => id), ...(state.final?.rechecks.map(recheckId) ?? [])];
  const outvoted = others.filter((id) => !ids.includes(id));
  for (const criterion of state.criteria) if (ids.includes(criterion.id)) criterion.met = false;
  state.jobs = jobs.map((job) => markFailedContent(state, job));
  state.dissent = [...redCheck(state), ...dissentOn(reviews, outvoted)];
  state.returns++;
  listener.announce(`Back to the implementer: ${jobs.map(({ id }) => id).join(", ")}.`);
}

/** Records a fix that the verifiers confirmed. Nobody ran a test for the defect itself, so it is only attested. */
async function recordFix(run: PersistRun, final: FinalRound, defect: OpenFinding): Promise<void> {
  const { state, series, host } = run;
  const recorded = (await readJudgedRounds(run)).find(({ name }) => name === defect.round);
  if (!recorded || !stateOf(recorded, defect.id).isOpen) return;
  const passes = votesOn(state, final.reviews, recheckId(defect)).filter(isPass);
  const votes = passes.map(({ seat, reason }) => `${seat}: ${reason}`).join("; ");
  const request: TriageRequest = {
    round: path.join(series.path, defect.round),
    finding: defect.id,
    disposition: "fix",
    commit: state.head.id,
    failed_before: readable(`Reported in ${defect.round}, not reproduced by a check: ${defect.failure_scenario}`),
    passed_after: readable(
      `Verifiers in ${final.round} read the code and voted it gone (${votes}). ${describeCheck(state)}`,
    ),
    note: "Recorded by spar persist.",
  };
  // Another round may have seen the defect in this code. It then stays open, and goes back to the implementer.
  if (await draftTriage(request, host).catch(ignoreUserError)) await triageFinding(request, host);
}

/** Escapes replacement characters. A reviewer may quote one, and triage would take it for a wrong encoding. */
function readable(text: string): string {
  return text.replaceAll("\uFFFD", "\\ufffd");
}

/** Whether only the user can clear a reason. A missing reviewer only degrades, and --until consensus ignores findings. */
function isObstacle(reason: Reason, { options }: PersistState): boolean {
  if (reason.kind === "missing-reviewer" || reason.kind === "no-review" || reason.kind === "open-finding") return false;
  return options.until === "gate" || !("finding" in reason);
}
