import { loadProject } from "../../config/load-project.ts";
import { loadUserConfig } from "../../config/user-config.ts";
import type { PreparedReview } from "../../engine/prepare-review.ts";
import { capGroupOf } from "../../formats/vocabulary.ts";
import { capUse } from "../../gate/caps.ts";
import { commandLineOf } from "../../gate/steps/command-line.ts";
import { extensionSteps } from "../../gate/steps/rounds.ts";
import { findCommits } from "../../git/commits.ts";
import type { Series } from "../../ledger/series.ts";
import { withSamePacket } from "../../ledger/series.ts";
import { PRESETS } from "../../reviewers/presets.ts";
import { Refusal } from "../../support/errors.ts";
import { displayPath } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { shellLine, suggestedCommand } from "../../support/safe-text.ts";
import { loadPinnedProject } from "../pinned-policy.ts";
import { findUsualFork } from "../remembered-base.ts";
import type { RunSetting } from "./gather-terms.ts";
import { gatherTerms, wasAskedAlready } from "./gather-terms.ts";
import { unfinishedRounds } from "./next-round.ts";
import type { RoundPlan } from "./plan-round.ts";
import { planRound, wantsEveryone } from "./plan-round.ts";
import type { RunRequest } from "./request.ts";
import type { ResolvedRequest } from "./resolve-request.ts";
import { chooseRoster } from "./roster.ts";
import type { CarriedTarget } from "./target.ts";
import { chooseTarget, lastTargetOf } from "./target.ts";
/** A head whose change was reviewed under other commits, and for which nobody is left to start. */
export interface CarriedRun extends Pick<RoundPlan, "samePacketRounds" | "roster" | "policy"> {
  carriedFrom: string;
}

/** What a run will do. Planning reads, never writes, and makes every refusal. */
export async function planRun(
  request: RunRequest,
  resolved: ResolvedRequest,
  series: Series,
  host: Host,
): Promise<RoundPlan | CarriedRun> {
  const { repo, requested, policyFrom } = resolved;
  const user = loadUserConfig(host, PRESETS);
  const [project, fork] = await Promise.all([
    policyFrom ? loadPinnedProject(repo, policyFrom, requested.head.id) : loadProject(repo),
    requested.base ? undefined : findUsualFork(repo, series.rounds, requested.head.id),
  ]);
  const setting = { request, resolved, series, user, project, host };
  const target = await chooseTarget(repo, series, requested, { fork, policy: project.policy, policyFrom });
  const plan = "carried" in target ? await planCarried(setting, target) : await planRound(setting, target);
  if ("review" in plan && plan.roster.counted && !plan.exempt && !request.dryRun && !request.snapshot)
    refuseSpentCap(plan.restartsCap ? { ...series, rounds: [] } : series, plan.review, host);
  return plan;
}

/** Nothing, a rerun on the reviewed commits for those who are missing, or a new review if the run asks something new. */
async function planCarried(setting: RunSetting, { carried, fresh }: CarriedTarget): Promise<RoundPlan | CarriedRun> {
  const { request, resolved, series } = setting;
  const last = lastTargetOf(carried);
  const terms = await gatherTerms(setting, last);
  if (wantsEveryone(request) || !wasAskedAlready(terms, carried.tip.round)) return planRound(setting, fresh);
  const samePacketRounds = withSamePacket(series.rounds, carried.tip.round);
  const roster = chooseRoster(terms.config, {
    samePacketRounds,
    wantsEveryone: false,
    isReplaced: false,
    waiverTerms: request.waiverTerms,
  });
  const nothing = {
    carriedFrom: last.head.id,
    samePacketRounds,
    roster: { ...roster, toStart: [] },
    policy: terms.project.policy,
  };
  const isUnfinished = unfinishedRounds(carried).length > 0;
  // Jobs that each run one reviewer have to choose the same packet, whether or not theirs is the one that is missed.
  if (roster.toStart.length === 0 && !(isUnfinished && request.reviewers)) return nothing;
  const commits = await findCommits(resolved.repo, [last.base.id, last.head.id]);
  const rerun = commits.has(last.base.id) && commits.has(last.head.id) && (await planRound(setting, last));
  if (rerun && !rerun.roster.counted) return rerun;
  // The packet cannot be made again. That is worth a whole review only if someone is missed or asked for.
  return isUnfinished || request.reviewers ? planRound(setting, fresh) : nothing;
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
