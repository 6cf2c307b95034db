import path from "node:path";
import { loadProject } from "../config/load-project.ts";
import type { NextStep, Status } from "../formats/schemas/command-output.ts";
import type { AppliedConfig } from "../formats/schemas/config.ts";
import { CAP_GROUPS } from "../formats/vocabulary.ts";
import { capUse } from "../gate/caps.ts";
import type { JudgedRound } from "../gate/gate-case.ts";
import { suggestNextSteps } from "../gate/next-steps.ts";
import { commitsContainedIn } from "../git/commits.ts";
import { openRepository } from "../git/repository.ts";
import { groupIdOf, listGroups } from "../ledger/groups.ts";
import { readSeries } from "../ledger/read-series.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { findProgram } from "../reviewers/invocation.ts";
import { loadConfig } from "../reviewers/load-config.ts";
import { displayPath } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { type GateView, gateViewOf } from "./gate.ts";
import { seriesRecords } from "./gate-case.ts";
import { locateSeries } from "./locate.ts";

export interface StatusRequest {
  series?: string;
  base?: string;
  repo?: string;
}

/** Where a series stands, and what to do next. It writes nothing. */
export async function readStatus(request: StatusRequest, host: Host): Promise<Status> {
  const repo = await openRepository(host, request.repo);
  const place = await locateSeries(repo, request.series, host);
  const series = readSeries(place.path);
  const view = await gateViewOf({ repo, series: place, records: seriesRecords(series) }, request);
  const config = loadConfig(await loadProject(repo), host);
  const { state, reasons, rounds } = view.judgment;
  return {
    series: series.folder,
    head: view.gateCase.head,
    state,
    reasons: reasons.map(({ message }) => message),
    rounds: rounds.map(({ name, round: { stage, base, head, counted, reviewers }, isSuperseded }) => ({
      round: name,
      stage,
      base,
      head,
      counted,
      superseded: isSuperseded,
      reviewers: Object.fromEntries(Object.values(reviewers).map(({ name, status }) => [name, status])),
    })),
    open_findings: rounds.flatMap(openFindings),
    caps: CAP_GROUPS.map((stage) => capUse(series, stage, config.caps)).map(({ stage, counted, allowed }) => ({
      stage,
      counted,
      allowed,
    })),
    next: await nextSteps(view, config, request, host),
  };
}

function openFindings({ name, states }: JudgedRound): Status["open_findings"] {
  return listGroups(states.filter(({ isOpen }) => isOpen))
    .flatMap(({ members }) => members)
    .map((finding) => ({
      round: name,
      id: finding.id,
      group: groupIdOf(finding),
      reviewer: finding.reviewer,
      class: finding.class,
      location: finding.location,
      claim: finding.claim,
    }));
}

async function nextSteps(
  { repo, series, gateCase, judgment }: GateView,
  config: AppliedConfig,
  request: StatusRequest,
  host: Host,
): Promise<NextStep[]> {
  const seriesName = displayPath(host.cwd, series.path);
  const start =
    gateCase.scope.kind === "series" && typeof gateCase.scope.start === "object" && "commit" in gateCase.scope.start
      ? gateCase.scope.start.commit
      : undefined;
  const reviewed = judgment.lastReviewedHead;
  const isIn = async (commit: string | undefined) =>
    Boolean(reviewed && commit && (await commitsContainedIn(repo, commit, [reviewed])).size > 0);
  const hasMovedOn = reviewed !== undefined && reviewed !== gateCase.head;
  const isDefault = request.series === undefined && request.repo === undefined;
  const repoFlags = request.repo === undefined ? [] : ["--repo", request.repo];
  return suggestNextSteps(judgment, {
    series: seriesName,
    nameRound: ({ name }: RecordedRound) => (isDefault ? name : path.join(seriesName, name)),
    runFlags: [
      ...(request.series === undefined ? [] : ["--series", seriesName]),
      ...(request.base !== undefined && start ? ["--base", start] : []),
      ...repoFlags,
    ],
    gateFlags: [
      ...(request.series === undefined ? [] : [seriesName]),
      ...(request.base === undefined ? [] : ["--base", request.base]),
      ...repoFlags,
    ],
    codeCap: capUse(gateCase.series[0] ?? { rounds: [], extensions: [] }, "code", config.caps),
    requireProof: gateCase.requireProof,
    available: config.reviewers.filter(
      (reviewer) => reviewer.required && (reviewer.preset === "native" || findProgram(reviewer, host.env)),
    ),
    mayBeNewWork: hasMovedOn && (!(await isIn(gateCase.head)) || (await isIn(start))),
  });
}
