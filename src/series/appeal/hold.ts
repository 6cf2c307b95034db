import fs from "node:fs";
import path from "node:path";
import { loadProject } from "../../config/load-project.ts";
import type { OnReviewEvent } from "../../engine/events.ts";
import { type PartsPlan, planParts } from "../../engine/parts/plan-parts.ts";
import type { PreparedReview } from "../../engine/prepare-review.ts";
import { prepareReview } from "../../engine/prepare-review.ts";
import { NATIVE_PROMPT, runReviewers } from "../../engine/run-reviewers.ts";
import type { AppealOutput } from "../../formats/schemas/command-output.ts";
import { underPolicy } from "../../gate/policy.ts";
import { openRepository } from "../../git/repository.ts";
import { loadConfig, startableReviewers } from "../../reviewers/load-config.ts";
import { Refusal } from "../../support/errors.ts";
import { makePrivateFolder, removeTree, writeFileAtomic } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { formatJson } from "../../support/json.ts";
import { locateFinding } from "../locate-finding.ts";
import { locateSeries } from "../locate-series.ts";
import { pointOutRefutedLessons } from "../remember.ts";
import { updateSeries } from "../store.ts";
import { appealBrief } from "./brief.ts";
import { PENDING_APPEAL } from "./native.ts";
import { appealFolder, recordAppeal } from "./outcome.ts";
import type { AppealRequest, Hearing } from "./plan.ts";
import { planHearings } from "./plan.ts";

type PlannedHearing = Hearing & { parts: PartsPlan };

/** Puts rejected defects and the author's evidence to a reviewer. It spends no round. */
export async function holdAppeals(
  request: AppealRequest,
  host: Host,
  onEvent?: OnReviewEvent,
): Promise<AppealOutput & { folder: string }> {
  const repo = await openRepository(host, request.repo);
  const inRepo = { ...host, cwd: request.repo === undefined ? host.cwd : repo.root };
  const only =
    request.finding === undefined ? undefined : await locateFinding({ ...request, finding: request.finding }, inRepo);
  const folder = only ? path.dirname(only.recorded.folder) : (await locateSeries(repo, request.series, host)).path;
  const project = await loadProject(repo);
  const candidates = startableReviewers(loadConfig(project, host), host);
  if (!fs.existsSync(folder)) throw new Refusal(`No round is recorded in ${folder}.`, { hint: "Run: spar run" });
  return updateSeries({ path: folder, kind: "folder", amends: true, staysInRounds: true }, host, async (series) => {
    const rounds = series.rounds.filter((each) => each.folder === (only?.recorded ?? each).folder);
    const prepared: [PlannedHearing, PreparedReview][] = [];
    for (const hearing of planHearings(
      rounds.map((each) => underPolicy(each, project.policy)),
      candidates,
      only?.id,
    )) {
      const review = await prepareReview(repo, await appealBrief(repo, hearing), hearing.recorded.round.config);
      prepared.push([{ ...hearing, parts: planParts(review, [hearing.judge]) }, review]);
    }
    return async () => {
      const output: AppealOutput = { appeals: [], pending: [] };
      for (const [hearing, review] of prepared)
        if (!host.signal.aborted) await hear(hearing, review, output, host, onEvent);
      return { ...output, folder };
    };
  });
}

async function hear(
  { recorded, judge, rejections, parts }: PlannedHearing,
  review: PreparedReview,
  output: AppealOutput,
  host: Host,
  onEvent?: OnReviewEvent,
): Promise<void> {
  // A judge has one folder in a round, so its next appeal there has to wait for this answer.
  if (output.pending.some(({ round, reviewer }) => round === recorded.name && reviewer === judge.name)) return;
  const folder = appealFolder(recorded, judge.name);
  const { base, head } = review.brief;
  const later = rejections[0].dispute && { head: head.id, head_tree: head.tree, base_tree: base.tree };
  const lines = rejections.map(({ line, related }) => ({
    ...line,
    shown: [line.finding, ...related.map(({ id }) => id)],
  }));
  removeTree(folder);
  makePrivateFolder(folder);
  for (const { record, result } of await runReviewers(review, { reviewers: [judge], parts, folder, onEvent }, host)) {
    const { name: reviewer, preset, status, reason, usage, warnings, attempts } = record;
    if (status === "pending") {
      writeFileAtomic(path.join(folder, PENDING_APPEAL), formatJson({ lines, later }));
      output.pending.push({ round: recorded.name, reviewer, prompt: path.join(folder, reviewer, NATIVE_PROMPT) });
    } else {
      const model = record.observed_model ?? record.requested_model ?? undefined;
      const appeals = recordAppeal(recorded, lines, {
        reviewer,
        preset,
        status,
        reason,
        not_started: (attempts.length > 0 && attempts.every(({ not_started }) => not_started)) || undefined,
        usage,
        head: later?.head,
        model,
        result,
        warnings,
      });
      output.appeals.push(...appeals);
      await pointOutRefutedLessons(review.repo, recorded, appeals, host);
    }
  }
}
