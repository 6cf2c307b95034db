import fs from "node:fs";
import path from "node:path";
import { applyConfig, withDigest } from "../../config/applied-config.ts";
import { loadProject } from "../../config/load-project.ts";
import type { FullPolicy } from "../../config/policy-keys.ts";
import { nameOf } from "../../config/reviewer-entry.ts";
import { loadUserConfig } from "../../config/user-config.ts";
import { type PreparedReview, prepareReview, refuseOversizedPacket } from "../../engine/prepare-review.ts";
import { roundFolderName } from "../../formats/round-files.ts";
import type { AppliedConfig } from "../../formats/schemas/config.ts";
import type { Omission, Purpose } from "../../formats/schemas/round.ts";
import { capGroupOf, isCodeStage } from "../../formats/vocabulary.ts";
import { capUse } from "../../gate/caps.ts";
import { findChain } from "../../gate/chain.ts";
import { pinPolicy } from "../../gate/policy.ts";
import { commandLineOf } from "../../gate/steps/command-line.ts";
import { extensionSteps } from "../../gate/steps/rounds.ts";
import { packetKey, type RecordedRound, type Series } from "../../ledger/series.ts";
import { PRESETS } from "../../reviewers/presets.ts";
import { unique } from "../../support/collections.ts";
import { Refusal } from "../../support/errors.ts";
import { displayPath } from "../../support/files.ts";
import { digestOf } from "../../support/hash.ts";
import type { Host } from "../../support/host.ts";
import { shellLine, suggestedCommand } from "../../support/safe-text.ts";
import { findNotReviewed, notReviewedAfter, stepsBefore } from "../not-reviewed.ts";
import { gatherDocuments } from "./documents.ts";
import type { History } from "./earlier-findings.ts";
import { gatherHistory } from "./earlier-findings.ts";
import { gatherInquiry } from "./inquiry.ts";
import { gatherPlanChanges } from "./plan-changes.ts";
import { gatherPurpose } from "./purpose.ts";
import type { RunRequest } from "./request.ts";
import type { ResolvedRequest } from "./resolve-request.ts";
import { chooseRoster, type Roster } from "./roster.ts";
import { chooseTarget } from "./target.ts";

/** A run that nothing refuses. Planning reads, and never writes. */
export interface RoundPlan {
  folder: string;
  sequence: number;
  config: AppliedConfig;
  policy: FullPolicy;
  policyFrom?: string;
  review: PreparedReview;
  notReviewed: Omission[];
  extraCheckPaths: string[];
  history: History;
  purpose?: Purpose;
  samePacketRounds: RecordedRound[];
  roster: Roster;
}

export async function planRound(
  request: RunRequest,
  resolved: ResolvedRequest,
  series: Series,
  host: Host,
): Promise<RoundPlan> {
  const { repo } = resolved;

  const user = loadUserConfig(host, PRESETS);
  const asked = await loadProject(repo, resolved.policyFrom);
  const target = await chooseTarget(repo, series, {
    ...resolved.requested,
    pinned: resolved.policyFrom ? pinPolicy(asked) : undefined,
  });
  const inherited = request.out === undefined ? target.repeats : undefined;
  const chain = findChain(series.rounds);
  const tip = chain?.tip.round;
  // A chain keeps the policy that it was pinned to.
  const policyFrom =
    resolved.policyFrom ?? (inherited?.round ?? (target.stage === "fixes" ? tip : undefined))?.policy_from;
  const project = policyFrom === resolved.policyFrom ? asked : await loadProject(repo, policyFrom);
  // Pinning the policy is how a round with looser check paths is replaced, so it does not take those over.
  const checkPaths =
    request.checkPaths?.length || resolved.policyFrom ? request.checkPaths : inherited?.round.extra_check_paths;
  const applied = applyConfig(user, project, PRESETS, { ...request, checkPaths });
  const config = request.reviewerConfigs
    ? withDigest({ ...applied, reviewers: [...request.reviewerConfigs] })
    : applied;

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
  const start = (target.stage === "fixes" && chain?.candidate.round.base) || target.base.id;
  // A plan-delta starts where the plan round ended, which is on the branch.
  const guidanceFrom =
    (target.stage === "plan-delta" && series.rounds.findLast(({ round }) => round.stage === "plan")?.round.base) ||
    start;
  const purpose = await gatherPurpose(repo, resolved.purpose, series, {
    policy: project.policy,
    base: start,
    head: target.head.id,
    isScratch: request.snapshot !== undefined,
  });
  const brief = {
    guidanceFrom,
    purpose: purpose?.text,
    ...target,
    ...documents,
    subjectChanges: await gatherPlanChanges(repo, series, target, documents.subjects),
    ...inquiry,
    earlierFindings: history.findings,
    policyDigest: policyFrom && digestOf(project.policy),
  };
  const range = { stage: target.stage, base: target.base.id, head: target.head.id };
  const steps = stepsBefore(series.rounds, range);
  const leftOutBefore = await findNotReviewed(repo, steps);
  // The gate asks for the working tree's require_reviewed even of a pinned chain, so the round has to show those files.
  const required = unique([...project.policy.require_reviewed, ...asked.policy.require_reviewed]);
  const review = await prepareReview(repo, brief, { ...config, require_reviewed: required }, leftOutBefore);

  const key = packetKey({ ...range, packet_sha256: review.packetDigest });
  const samePacketRounds = series.rounds.filter(({ round }) => packetKey(round) === key);
  const isReplaced = isCodeStage(target.stage) && !request.snapshot && tip !== undefined && packetKey(tip) !== key;
  const roster = chooseRoster(config, {
    samePacketRounds,
    isReplaced,
    wantsEveryone: request.out !== undefined || request.dryRun === true,
  });
  refuseOversizedPacket(review, roster.toStart);
  if (roster.counted && !request.dryRun && !request.snapshot) refuseSpentCap(series, review, host);

  const sequence = series.lastNumber + 1;
  const folder = resolved.series.out ?? path.join(series.folder, roundFolderName({ sequence, stage: target.stage }));
  if (fs.existsSync(folder) && !series.unfinished.includes(folder)) {
    throw new Refusal(`${folder} exists, and a round's folder must be new.`, {
      hint: "Choose another --out, or leave it out.",
    });
  }
  return {
    folder,
    sequence,
    config,
    policy: project.policy,
    policyFrom,
    review,
    notReviewed: await notReviewedAfter(repo, { steps, leftOutBefore }, review.diff, range.head),
    history,
    purpose,
    samePacketRounds,
    roster,
    extraCheckPaths: [...(checkPaths ?? [])],
  };
}

function refuseSpentCap(series: Series, { brief, policy }: PreparedReview, host: Host): void {
  const use = capUse(series, capGroupOf(brief.stage), policy.caps);
  if (use.counted < use.allowed) return;
  const scope = { series: displayPath(host.cwd, series.folder) };
  const [extension, report] = extensionSteps(use, 1);
  const command = commandLineOf(extension, scope);
  const seeWhy = report ? `See why with "${shellLine(commandLineOf(report, scope))}". ` : "";
  throw new Refusal(`The ${use.stage} cap is spent: ${use.counted} of ${use.allowed} rounds.`, {
    hint: `${seeWhy}Only the user can add rounds: ${suggestedCommand(command)}`,
    command,
  });
}
