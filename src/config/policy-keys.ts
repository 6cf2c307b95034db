import type { Policy } from "../formats/schemas/config.ts";
import { ANGLES } from "../formats/vocabulary.ts";
import { keysOf } from "../support/collections.ts";
import { digestOf } from "../support/hash.ts";

/** A project's policy with every default filled in. */
export type FullPolicy = Required<Policy>;

interface PolicyKey<T> {
  byDefault: T;
  /**
   * `review` if a round has to be held under it. Only such a key is in a pinned packet's digest, so only such a key may
   * make a round looser: for any other, no new review would be held to mend that.
   */
  bearsOn: "review" | "judging";
  /** What the texts of a list are. Globs are checked, and documents are read and compared by their content. */
  holds?: "globs" | "documents";
  /** Each way in which a round's value is looser than the one asked for. A round older than the key has none. */
  looseness(had: T | undefined, asked: T): string[];
  /** For a key that also applies to rounds recorded before it was set: the value that such a round is judged by. */
  judgedBy?(had: T | undefined, asked: T): T;
}

/** Reading a project's file, `verify`, the gate and sharing all go by this table. */
const POLICY_KEYS: { [Key in keyof FullPolicy]: PolicyKey<FullPolicy[Key]> } = {
  angles: {
    byDefault: [...ANGLES],
    bearsOn: "review",
    looseness: (had, asked) => beyond(asked, had).map((angle) => `no ${angle} angle`),
  },
  caps: {
    byDefault: { plan: 1, plan_delta: 1, code: 3 },
    bearsOn: "review",
    looseness: (had, asked) =>
      (["plan", "plan_delta", "code"] as const).flatMap((key) =>
        had && had[key] <= asked[key] ? [] : `a higher ${key} cap`,
      ),
  },
  check_paths: looseningGlobs("check path"),
  rules: documents("rules"),
  criteria: documents("criteria"),
  exclude: looseningGlobs("exclude"),
  baseline_rules: tighteningFlag("baseline_rules", true),
  require_proof: tighteningFlag("require_proof", false),
  require_quote_to_reject: { ...tighteningFlag("require_quote_to_reject", false), judgedBy: eitherOn },
  require_appeal: { ...judgingKey(false), judgedBy: eitherOn },
  block_on: { ...judgingKey("minor"), judgedBy: (_, asked) => asked },
  // Rounds that are older than the key could not have found any.
  find_rules: {
    byDefault: true,
    bearsOn: "review",
    looseness: (had, asked) => (asked && had === false ? ["find_rules off"] : []),
  },
  // Reviewers are shown it, but an author can state any purpose, and a new one alone asks for no new review.
  purpose: judgingKey("none"),
  // A round without a glob is not looser in itself. The gate blocks on the files that it really left out.
  require_reviewed: { byDefault: [], bearsOn: "review", holds: "globs", looseness: () => [] },
  carry_reviews: judgingKey(true),
  skip_paths: { ...judgingKey([]), holds: "globs" },
  max_parts: judgingKey(8),
};

export const POLICY_KEY_NAMES = keysOf(POLICY_KEYS);

export function policyKey<Key extends keyof FullPolicy>(key: Key): PolicyKey<FullPolicy[Key]> {
  return POLICY_KEYS[key];
}

/** Builds a policy from a value for each key. */
export function mapPolicy(valueFor: <Key extends keyof FullPolicy>(key: Key) => FullPolicy[Key]): FullPolicy {
  return Object.fromEntries(POLICY_KEY_NAMES.map((key) => [key, valueFor(key)])) as FullPolicy;
}

/** Covers the keys that bear on a review, so that changing any other costs no round. */
export function reviewDigestOf(policy: FullPolicy): string {
  const keys = POLICY_KEY_NAMES.filter((key) => policyKey(key).bearsOn === "review");
  return digestOf(Object.fromEntries(keys.map((key) => [key, policy[key]])));
}

/** Globs of which each one more makes a review looser. */
function looseningGlobs(noun: string): PolicyKey<string[]> {
  return {
    byDefault: [],
    bearsOn: "review",
    holds: "globs",
    looseness: (had, asked) => beyond(had, asked).map((glob) => `the extra ${noun} ${glob}`),
  };
}

/** The caller counts a document as had only if its content was the same. */
function documents(noun: string): PolicyKey<string[]> {
  return {
    byDefault: [],
    bearsOn: "review",
    holds: "documents",
    looseness: (had, asked) => beyond(asked, had).map((name) => `the ${noun} ${name} missing or different`),
  };
}

/** A round is worth the same under any value of it. Whoever judges applies their own. */
function judgingKey<T>(byDefault: T): PolicyKey<T> {
  return { byDefault, bearsOn: "judging", looseness: () => [] };
}

function tighteningFlag(name: string, byDefault: boolean): PolicyKey<boolean> {
  return { byDefault, bearsOn: "review", looseness: (had, asked) => (asked && !had ? [`${name} off`] : []) };
}

/** For a demand on how findings are closed. The ledger is judged by it, whatever the round was held under. */
function eitherOn(had: boolean | undefined, asked: boolean): boolean {
  return had || asked;
}

function beyond(items: readonly string[] = [], others: readonly string[] = []): string[] {
  return items.filter((item) => !others.includes(item));
}
