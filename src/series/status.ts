import { loadProject } from "../config/load-project.ts";
import type { Status } from "../formats/schemas/command-output.ts";
import { CAP_GROUPS } from "../formats/vocabulary.ts";
import { capUse } from "../gate/caps.ts";
import { isNextRoundFree } from "../gate/free-round.ts";
import type { JudgedRound } from "../gate/gate-case.ts";
import { describeGateNotes } from "../gate/notes.ts";
import type { CommandScope } from "../gate/steps/command-line.ts";
import { suggestNextSteps } from "../gate/steps/next-steps.ts";
import type { Situation, SuggestedStep } from "../gate/steps/step.ts";
import { commitsContainedIn } from "../git/commits.ts";
import { openRepository } from "../git/repository.ts";
import type { FindingState } from "../ledger/finding-states.ts";
import { listGroups } from "../ledger/groups.ts";
import { readSeries } from "../ledger/read-series.ts";
import type { Series } from "../ledger/series.ts";
import { compareSeverity } from "../ledger/severity.ts";
import { loadConfig, startableReviewers } from "../reviewers/load-config.ts";
import { displayPath } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { type GateView, gateRecordOf, gateViewOf } from "./gate.ts";
import { seriesRecords } from "./gate-case.ts";
import { locateSeries } from "./locate-series.ts";
import { findRememberedFork } from "./remembered-base.ts";

export interface StatusRequest {
  series?: string;
  base?: string;
  repo?: string;
  /** What those names stand for, if the caller has looked them up already. */
  found?: Pick<GateView, "repo" | "series">;
}

/** Where a series stands, and what to do next. `next` is data, which the CLI words with `scope`. It writes nothing. */
export async function readStatus(
  request: StatusRequest,
  host: Host,
): Promise<Omit<Status, "next"> & { next: SuggestedStep[]; scope: CommandScope; goesInto?: string }> {
  const repo = request.found?.repo ?? (await openRepository(host, request.repo));
  const place = request.found?.series ?? (await locateSeries(repo, request.series, host));
  const series = readSeries(place.path);
  const view = await gateViewOf({ repo, series: place, records: seriesRecords(series) }, request);
  const { policy, scope } = view.gateCase;
  const mergeBase = typeof scope.start === "object" && "commit" in scope.start ? scope.start.commit : undefined;
  const { state, reasons, rounds } = view.judgment;
  return {
    series: series.folder,
    head: view.gateCase.head,
    state,
    reasons: reasons.map(({ message }) => message),
    notes: describeGateNotes(await gateRecordOf(view), view.judgment),
    rounds: rounds.map(({ name, round: { stage, base, head, counted, exempt, reviewers }, isSuperseded }) => ({
      round: name,
      stage,
      base,
      head,
      counted,
      exempt,
      superseded: isSuperseded,
      reviewers: Object.fromEntries(Object.values(reviewers).map(({ name, status }) => [name, status])),
    })),
    open_findings: listFindingsWhere(rounds, ({ isOpen }) => isOpen),
    advisory_findings: listFindingsWhere(rounds, ({ advisory }) => advisory !== undefined),
    caps: CAP_GROUPS.map((stage) => capUse(series, stage, policy.caps)).map(({ stage, counted, allowed }) => ({
      stage,
      counted,
      allowed,
    })),
    next: suggestNextSteps(view.judgment, await describeSituation(view, series, mergeBase, host)),
    goesInto: typeof scope.start === "object" && "commit" in scope.start ? scope.start.tip?.name : undefined,
    scope: {
      series: displayPath(host.cwd, place.path),
      mustNameSeries: request.series !== undefined,
      repo: request.repo,
      base: request.base,
      mergeBase: request.base && mergeBase,
    },
  };
}

function listFindingsWhere(
  rounds: readonly JudgedRound[],
  isListed: (finding: FindingState) => boolean,
): Status["open_findings"] {
  const findings = rounds.flatMap(({ name, states }) =>
    listGroups(states.filter(isListed)).flatMap(({ id: group, members }) =>
      members.map(({ id, reviewer, class: findingClass, severity, location, claim }) => ({
        round: name,
        id,
        group,
        reviewer,
        class: findingClass,
        severity,
        location,
        claim,
      })),
    ),
  );
  return findings.sort(compareSeverity);
}

async function describeSituation(
  { repo, gateCase: { head, policy }, judgment }: GateView,
  series: Series,
  mergeBase: string | undefined,
  host: Host,
): Promise<Situation> {
  const reviewed = judgment.lastReviewedHead;
  const isIn = async (commit: string | undefined) =>
    Boolean(reviewed && commit && (await commitsContainedIn(repo, commit, [reviewed])).size > 0);
  const fork = await findRememberedFork(repo, series.rounds, head);
  return {
    codeCap: capUse(series, "code", policy.caps),
    isNextRoundFree: isNextRoundFree(series, judgment.chain, policy),
    remembered: mergeBase && fork && fork.commit !== mergeBase ? { branch: fork.branch, mergeBase } : undefined,
    requireProof: policy.require_proof,
    available: startableReviewers(loadConfig(await loadProject(repo), host), host),
    mayBeNewWork:
      reviewed !== undefined &&
      reviewed !== head &&
      !judgment.carriedFrom &&
      (!(await isIn(head)) || (await isIn(mergeBase))),
  };
}
