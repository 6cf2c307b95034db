import fs from "node:fs";
import path from "node:path";
import { applyConfig, withDigest } from "../../config/applied-config.ts";
import { loadProject } from "../../config/load-project.ts";
import { nameOf } from "../../config/reviewer-entry.ts";
import { loadUserConfig } from "../../config/user-config.ts";
import { type PreparedReview, prepareReview, refuseOversizedPacket } from "../../engine/prepare-review.ts";
import type { AppliedConfig } from "../../formats/schemas/config.ts";
import { capGroupOf, isCodeStage } from "../../formats/vocabulary.ts";
import { capUse, extendCommand } from "../../gate/caps.ts";
import { findChain } from "../../gate/chain.ts";
import { pinPolicy } from "../../gate/policy.ts";
import { refuseDamage } from "../../ledger/read-series.ts";
import { packetKey, type RecordedRound, type Series } from "../../ledger/series.ts";
import { PRESETS } from "../../reviewers/presets.ts";
import { unique } from "../../support/collections.ts";
import { Refusal } from "../../support/errors.ts";
import { displayPath } from "../../support/files.ts";
import { digestOf } from "../../support/hash.ts";
import type { Host } from "../../support/host.ts";
import { shellLine, suggestedCommand } from "../../support/safe-text.ts";
import { gatherDocuments } from "./documents.ts";
import { gatherHistory } from "./earlier-findings.ts";
import { gatherInquiry } from "./inquiry.ts";
import type { RunRequest } from "./request.ts";
import { chooseRoster, type Roster } from "./roster.ts";
import type { RunSetting } from "./setting.ts";
import { chooseTarget } from "./target.ts";

/** A run that nothing refuses. Planning reads, and never writes. */
export interface RoundPlan {
  folder: string;
  sequence: number;
  config: AppliedConfig;
  policyFrom?: string;
  review: PreparedReview;
  extraCheckPaths: string[];
  prior: string[];
  twins: RecordedRound[];
  roster: Roster;
}

export async function planRound(
  request: RunRequest,
  setting: RunSetting,
  series: Series,
  host: Host,
): Promise<RoundPlan> {
  const { repo } = setting;
  refuseDamage(series.damage.filter(({ isTorn }) => !isTorn));
  const user = loadUserConfig(host, PRESETS);
  const asked = await loadProject(repo, setting.policyFrom);
  const target = await chooseTarget(repo, series, {
    ...setting.wish,
    pinned: setting.policyFrom ? pinPolicy(asked) : undefined,
  });
  const inherited = request.out === undefined ? target.repeats : undefined;
  const tip = findChain(series.rounds)?.tip.round;
  // A chain keeps the policy that it was pinned to.
  const policyFrom =
    setting.policyFrom ?? (inherited?.round ?? (target.stage === "fixes" ? tip : undefined))?.policy_from;
  const project = policyFrom === setting.policyFrom ? asked : await loadProject(repo, policyFrom);
  // Pinning the policy is how a round with looser check paths is replaced, so it does not take those over.
  const checkPaths =
    request.checkPaths?.length || setting.policyFrom ? request.checkPaths : inherited?.round.extra_check_paths;
  const applied = applyConfig(user, project, PRESETS, { ...request, checkPaths });
  const config = request.seats ? withDigest({ ...applied, reviewers: [...request.seats] }) : applied;

  const names = unique([...config.reviewers.map(({ name }) => name), ...user.reviewers.map(nameOf)]);
  const sources = {
    request,
    series,
    project,
    stage: target.stage,
    inherited: inherited?.round,
    repo,
    cwd: host.cwd,
  };
  const documents = await gatherDocuments({ ...sources, isPolicyPinned: policyFrom !== undefined });
  const inquiry = gatherInquiry(request, series, inherited, names);
  const history = await gatherHistory(repo, series, target);
  const brief = {
    ...target,
    ...documents,
    ...inquiry,
    earlierFindings: history.findings,
    policyDigest: policyFrom && digestOf(project.policy),
  };
  const review = await prepareReview(repo, brief, config);

  const key = packetKey({
    stage: target.stage,
    base: target.base.id,
    head: target.head.id,
    packet_sha256: review.packetDigest,
  });
  const twins = series.rounds.filter(({ round }) => packetKey(round) === key);
  const isReplaced = isCodeStage(target.stage) && !request.snapshot && tip !== undefined && packetKey(tip) !== key;
  const roster = chooseRoster(config, {
    twins,
    isReplaced,
    wantsEveryone: request.out !== undefined || request.dryRun === true,
  });
  refuseOversizedPacket(review, roster.toStart);
  if (roster.counted && !request.dryRun && !request.snapshot) refuseSpentCap(series, review, host);

  const sequence = series.lastNumber + 1;
  const folder = setting.out ?? path.join(series.folder, `${String(sequence).padStart(2, "0")}-${target.stage}`);
  if (fs.existsSync(folder) && !series.unfinished.includes(folder)) {
    throw new Refusal(`${folder} exists, and a round's folder must be new.`, {
      hint: "Choose another --out, or leave it out.",
    });
  }
  return {
    folder,
    sequence,
    config,
    policyFrom,
    review,
    prior: history.prior,
    twins,
    roster,
    extraCheckPaths: [...(checkPaths ?? [])],
  };
}

function refuseSpentCap(series: Series, { brief, policy }: PreparedReview, host: Host): void {
  const { stage, counted, allowed } = capUse(series, capGroupOf(brief.stage), policy.caps);
  if (counted < allowed) return;
  const name = displayPath(host.cwd, series.folder);
  const report = stage === "code" ? `See why with "${shellLine(["spar", "cap-report", name])}". ` : "";
  const command = extendCommand(name, stage, counted - allowed + 1);
  throw new Refusal(`The ${stage} cap is spent: ${counted} of ${allowed} rounds.`, {
    hint: `${report}Only the user can add rounds: ${suggestedCommand(command)}`,
    command,
  });
}
