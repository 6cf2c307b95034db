import fs from "node:fs";
import path from "node:path";
import type { FullPolicy } from "../../config/policy-keys.ts";
import { reviewDigestOf } from "../../config/policy-keys.ts";
import type { PartsPlan } from "../../engine/parts/plan-parts.ts";
import { planParts } from "../../engine/parts/plan-parts.ts";
import type { PreparedReview } from "../../engine/prepare-review.ts";
import { roundFolderName } from "../../formats/round-files.ts";
import type { Purpose } from "../../formats/schemas/round.ts";
import type { Stage } from "../../formats/vocabulary.ts";
import { isCodeStage } from "../../formats/vocabulary.ts";
import { findChain } from "../../gate/chain.ts";
import { isNextRoundFree, wasComplete } from "../../gate/free-round.ts";
import { packetKey, type RecordedRound } from "../../ledger/series.ts";
import { unique } from "../../support/collections.ts";
import { Refusal } from "../../support/errors.ts";
import { findBranchToRemember } from "../remembered-base.ts";
import type { Coverage } from "./coverage.ts";
import { prepareCovering, withoutLostFixes } from "./coverage.ts";
import type { History } from "./earlier-findings.ts";
import { gatherHistory } from "./earlier-findings.ts";
import type { RunSetting, RunTerms } from "./gather-terms.ts";
import { gatherTerms } from "./gather-terms.ts";
import { gatherPlanChanges } from "./plan-changes.ts";
import { gatherPurpose } from "./purpose.ts";
import type { RunRequest } from "./request.ts";
import { chooseRoster, findCompletedParts, type Roster } from "./roster.ts";
import type { Target } from "./target.ts";

/** A round that is ready to be held. */
export interface RoundPlan extends Pick<RunTerms, "config" | "policyFrom" | "extraCheckPaths"> {
  folder: string;
  sequence: number;
  policy: FullPolicy;
  review: PreparedReview;
  coverage: Coverage;
  baseBranch?: string;
  history: History;
  purpose?: Purpose;
  samePacketRounds: RecordedRound[];
  roster: Roster;
  parts: PartsPlan;
  exempt?: "after-complete" | "skip-paths";
  restartsCap: boolean;
}

export async function planRound(setting: RunSetting, target: Target): Promise<RoundPlan> {
  const { request, resolved, series } = setting;
  const { repo } = resolved;
  const { stage, chain, head, skipped } = target;
  const { project, asked, ...terms } = await gatherTerms(setting, target);
  const history = await gatherHistory(repo, series, target, asked.subjects);
  const carriedFrom =
    target.carriedFrom &&
    (target.repeats ? target.carriedFrom : await withoutLostFixes(repo, target.carriedFrom, history));
  const start = (stage === "fixes" && !carriedFrom && chain?.opening.round.base) || target.base.id;
  // A plan-delta starts where the plan round ended, which is on the branch.
  const guidanceFrom =
    (stage === "plan-delta" && series.rounds.findLast(({ round }) => round.stage === "plan")?.round.base) || start;
  const purpose = await gatherPurpose(repo, resolved.purpose, series, {
    policy: project.policy,
    base: start,
    head: head.id,
    isScratch: request.snapshot !== undefined,
  });
  const brief = {
    stage,
    base: target.base,
    head,
    guidanceFrom,
    purpose: purpose?.text,
    ...asked,
    subjectChanges: await gatherPlanChanges(repo, series, target, asked.subjects),
    earlierFindings: history.findings,
    settled: skipped ? { files: skipped, withdrawn: [] } : carriedFrom,
    policyDigest: terms.policyFrom && reviewDigestOf(project.policy),
  };
  // The gate asks for the working tree's require_reviewed even of a pinned chain, so the round has to show those files.
  const required = unique([...project.policy.require_reviewed, ...setting.project.policy.require_reviewed]);
  const { review, coverage } = await prepareCovering(setting, { ...target, carriedFrom, start }, brief, {
    ...terms.config,
    require_reviewed: required,
  });

  const key = packetKey({ stage, base: target.base.id, head: head.id, packet_sha256: review.packetDigest });
  const samePacketRounds = series.rounds.filter(({ round }) => packetKey(round) === key);
  const isReplaced =
    isCodeStage(stage) && !request.snapshot && chain !== undefined && packetKey(chain.tip.round) !== key;
  const roster = skipped
    ? { toStart: [], pending: [], counted: false }
    : chooseRoster(terms.config, {
        samePacketRounds,
        isReplaced,
        wantsEveryone: wantsEveryone(request),
        waiverTerms: request.waiverTerms,
      });
  const repeated = roster.counted || request.dryRun ? [] : samePacketRounds;
  const isFree =
    roster.counted && isCodeStage(stage) && !request.snapshot && isNextRoundFree(series, chain, project.policy);
  return {
    ...terms,
    ...placeNewRound(setting, stage),
    policy: project.policy,
    review,
    coverage,
    baseBranch: await findBranchToRemember(repo, series.rounds, request.base, { stage, start, head: head.id }),
    history,
    purpose,
    samePacketRounds,
    roster,
    parts: planParts(review, roster.toStart, (reviewer) => findCompletedParts(repeated, reviewer)),
    exempt: skipped ? "skip-paths" : isFree ? "after-complete" : undefined,
    restartsCap:
      request.opensWork === true && roster.counted && wasComplete(series, findChain(series.rounds), project.policy),
  };
}

export function wantsEveryone({ out, dryRun }: RunRequest): boolean {
  return out !== undefined || dryRun === true;
}

function placeNewRound({ resolved, series }: RunSetting, stage: Stage): Pick<RoundPlan, "folder" | "sequence"> {
  const sequence = series.lastNumber + 1;
  const folder = resolved.series.out ?? path.join(series.folder, roundFolderName({ sequence, stage }));
  if (!fs.existsSync(folder) || series.unfinished.includes(folder)) return { folder, sequence };
  throw new Refusal(`${folder} exists, and a round's folder must be new.`, {
    hint: "Choose another --out, or leave it out.",
  });
}
