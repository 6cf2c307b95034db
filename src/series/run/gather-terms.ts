import { isDeepStrictEqual } from "node:util";
import { applyConfig, withDigest } from "../../config/applied-config.ts";
import type { ProjectConfig } from "../../config/project-config.ts";
import { nameOf } from "../../config/reviewer-entry.ts";
import type { UserConfig } from "../../config/user-config.ts";
import type { AppliedConfig } from "../../formats/schemas/config.ts";
import type { DocumentRecord, Round } from "../../formats/schemas/round.ts";
import { findCommit, resolveCommit } from "../../git/commits.ts";
import type { Repo } from "../../git/repository.ts";
import type { Series } from "../../ledger/series.ts";
import { PRESETS } from "../../reviewers/presets.ts";
import { unique } from "../../support/collections.ts";
import type { Host } from "../../support/host.ts";
import { loadPinnedProject } from "../pinned-policy.ts";
import { gatherDocuments } from "./documents.ts";
import { gatherInquiry } from "./inquiry.ts";
import type { RunRequest } from "./request.ts";
import type { ResolvedRequest } from "./resolve-request.ts";
import type { Target } from "./target.ts";
/** Under which policy, by whom and against what a target is reviewed. None of it takes the target's commits. */
export interface RunTerms {
  project: ProjectConfig;
  policyFrom?: string;
  config: AppliedConfig;
  extraCheckPaths: string[];
  /** The documents, and what reviewers are asked and told beside them. */
  asked: Awaited<ReturnType<typeof gatherDocuments>> & ReturnType<typeof gatherInquiry>;
}

/** What a run is planned from. */
export interface RunSetting {
  request: RunRequest;
  resolved: ResolvedRequest;
  series: Series;
  user: UserConfig;
  /** That of --policy-from, or else the working tree's. */
  project: ProjectConfig;
  host: Host;
}

export async function gatherTerms(setting: RunSetting, target: Target): Promise<RunTerms> {
  const { request, resolved, series, user, host } = setting;
  const { repo } = resolved;
  const inherited = request.out === undefined ? target.repeats : undefined;
  // A chain keeps the policy that it was pinned to, until a partial round starts it from another base.
  const continued = target.stage === "fixes" && !target.carriedFrom ? target.chain?.tip : undefined;
  const pinned = (inherited ?? continued)?.round.policy_from;
  const policyFrom =
    resolved.policyFrom ?? (pinned && (await findPinned(repo, pinned, target.head.id !== resolved.requested.head.id)));
  const project =
    policyFrom && policyFrom !== resolved.policyFrom
      ? await loadPinnedProject(repo, policyFrom, resolved.requested.head.id)
      : setting.project;
  // Pinning the policy is how a round with looser check paths is replaced, so it does not take those over.
  const checkPaths =
    request.checkPaths?.length || resolved.policyFrom ? request.checkPaths : inherited?.round.extra_check_paths;
  const applied = applyConfig(user, project, PRESETS, { ...request, checkPaths });
  const config = request.reviewerConfigs
    ? withDigest({ ...applied, reviewers: [...request.reviewerConfigs] })
    : applied;
  const names = unique([...config.reviewers.map(({ name }) => name), ...user.reviewers.map(nameOf)]);
  const documents = await gatherDocuments({
    request,
    series,
    project,
    stage: target.stage,
    inherited: inherited?.round,
    repo,
    cwd: host.cwd,
    isPolicyPinned: policyFrom !== undefined,
  });
  const asked = { ...documents, ...gatherInquiry(request, series, inherited, names) };
  return { project, policyFrom, config, extraCheckPaths: [...(checkPaths ?? [])], asked };
}

/** A carried review does without that commit, which is gone if it was a stacked parent's. Any other would be paid for anew. */
async function findPinned(repo: Repo, commit: string, isCarried: boolean): Promise<string | undefined> {
  if (isCarried) return (await findCommit(repo, commit))?.id;
  const hint = "Run git fetch, or name the branch to take the policy from with --policy-from.";
  return (await resolveCommit(repo, commit, "The last round's --policy-from", hint)).id;
}

/** Whether a round was asked all that these terms ask. The project's own documents may have moved on with the base. */
export function wasAskedAlready({ asked, config }: RunTerms, round: Round): boolean {
  const ofProject = [...config.rules, ...(config.criteria ?? [])];
  const hasAll = (had: readonly unknown[] = [], wanted: readonly unknown[]) =>
    wanted.every((item) => had.some((other) => isDeepStrictEqual(item, other)));
  const digests = (documents: readonly DocumentRecord[]) => documents.map(({ sha256 }) => sha256);
  const hasDocuments = (role: "criteria" | "rules" | "subjects") =>
    hasAll(digests(round[role]), digests(asked[role].filter(({ name }) => !ofProject.includes(name))));
  return (
    (["criteria", "rules", "subjects"] as const).every(hasDocuments) &&
    (["questions", "decisions", "standpoints"] as const).every((key) => hasAll(round[key], asked[key]))
  );
}
