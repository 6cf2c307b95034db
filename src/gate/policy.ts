import type { ProjectConfig } from "../config/project-config.ts";
import type { Policy } from "../formats/schemas/config.ts";
import type { DocumentRecord, Round } from "../formats/schemas/round.ts";
import { sha256 } from "../support/hash.ts";

type NamedDigest = Pick<DocumentRecord, "name" | "sha256">;

/** A project's policy at some commit, with the documents that it names. */
export interface PinnedPolicy {
  policy: Required<Policy>;
  rules: readonly NamedDigest[];
  criteria: readonly NamedDigest[];
}

/** Each way in which a round was reviewed under looser terms than the policy's. */
export function findLooseness({ config, rules, criteria }: Round, pinned: PinnedPolicy): string[] {
  const { policy } = pinned;
  const beyond = (items: readonly string[], allowed: readonly string[]) =>
    items.filter((item) => !allowed.includes(item));
  const lacking = (wanted: readonly NamedDigest[], had: readonly NamedDigest[]) =>
    wanted.filter(({ sha256 }) => !had.some((document) => document.sha256 === sha256)).map(({ name }) => name);
  return [
    ...beyond(config.check_paths, policy.check_paths).map((glob) => `the extra check path ${glob}`),
    ...beyond(config.exclude ?? [], policy.exclude).map((glob) => `the extra exclude ${glob}`),
    ...beyond(policy.angles, config.angles).map((angle) => `no ${angle} angle`),
    ...lacking(pinned.rules, rules).map((name) => `the rules ${name} missing or different`),
    ...lacking(pinned.criteria, criteria).map((name) => `the criteria ${name} missing or different`),
    ...(["plan", "plan_delta", "code"] as const)
      .filter((key) => config.caps[key] > policy.caps[key])
      .map((key) => `a higher ${key} cap`),
    ...(["baseline_rules", "require_proof", "require_quote_to_reject"] as const)
      .filter((key) => policy[key] && !config[key])
      .map((key) => `${key} off`),
  ];
}

export function pinPolicy({ policy, rules, criteria }: ProjectConfig): PinnedPolicy {
  const digests = (files: ProjectConfig["rules"]) => files.map(({ name, bytes }) => ({ name, sha256: sha256(bytes) }));
  return { policy, rules: digests(rules), criteria: digests(criteria) };
}
