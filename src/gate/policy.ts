import type { FullPolicy } from "../config/policy-keys.ts";
import { POLICY_KEY_NAMES, policyKey } from "../config/policy-keys.ts";
import type { ProjectConfig } from "../config/project-config.ts";
import type { DocumentRecord, Round } from "../formats/schemas/round.ts";
import { SEVERITIES } from "../formats/vocabulary.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { sha256 } from "../support/hash.ts";

type NamedDigest = Pick<DocumentRecord, "name" | "sha256">;

/** A project's policy at some commit, with the documents that it names. */
export interface PinnedPolicy {
  policy: FullPolicy;
  rules: readonly NamedDigest[];
  criteria: readonly NamedDigest[];
}

/** Each way in which a round was reviewed under looser terms than the policy's. */
export function findLooseness(round: Round, pinned: PinnedPolicy): string[] {
  const unchanged = (role: "rules" | "criteria") =>
    pinned[role].filter(({ sha256 }) => round[role].some((had) => had.sha256 === sha256)).map(({ name }) => name);
  const had: Partial<FullPolicy> = { ...round.config, rules: unchanged("rules"), criteria: unchanged("criteria") };
  return POLICY_KEY_NAMES.flatMap((key) => policyKey(key).looseness(had[key], pinned.policy[key]));
}

/** The round as it is judged today: some keys that the project has changed since apply to it too. */
export function underPolicy(recorded: RecordedRound, policy: FullPolicy): RecordedRound {
  const had: Partial<FullPolicy> = recorded.round.config;
  const tightened = POLICY_KEY_NAMES.map((key) => [key, policyKey(key).judgedBy?.(had[key], policy[key]) ?? had[key]]);
  return {
    ...recorded,
    round: { ...recorded.round, config: { ...recorded.round.config, ...Object.fromEntries(tightened) } },
  };
}

/** The project's policy, with what the newest round adds: its demand for proof, and the terms that it was pinned to. */
export function policyInForce(rounds: readonly RecordedRound[], project: FullPolicy): FullPolicy {
  const newest = rounds.at(-1)?.round;
  const pinnedBar = newest?.policy_from && newest.config.block_on;
  return {
    ...project,
    caps: newest?.policy_from ? newest.config.caps : project.caps,
    block_on: SEVERITIES.findLast((bar) => bar === project.block_on || bar === pinnedBar) ?? project.block_on,
    require_proof: project.require_proof || (newest?.config.require_proof ?? false),
    require_reviewed: [...project.require_reviewed, ...((newest?.policy_from && newest.config.require_reviewed) || [])],
  };
}

export function pinPolicy({ policy, rules, criteria }: ProjectConfig): PinnedPolicy {
  const digests = (files: ProjectConfig["rules"]) => files.map(({ name, bytes }) => ({ name, sha256: sha256(bytes) }));
  return { policy, rules: digests(rules), criteria: digests(criteria) };
}
