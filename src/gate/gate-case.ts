import type { FullPolicy } from "../config/policy-keys.ts";
import type { ReviewerIdentity } from "../formats/schemas/config.ts";
import type { Omission } from "../formats/schemas/round.ts";
import type { GateState } from "../formats/vocabulary.ts";
import type { FindingState } from "../ledger/finding-states.ts";
import type { Damage, RecordedRound, Series } from "../ledger/series.ts";
import type { Attendance } from "./attendance.ts";
import type { CapUse } from "./caps.ts";
import type { Chain } from "./chain.ts";

/** Where the chain has to start: at a commit, anywhere (the head is on the base branch), or nobody can tell. */
export type Start = { commit: string; branch: string; tip?: { name: string } } | "anywhere" | { problem: string };

/** How the records bear on the expected head. */
export type Fit =
  /** The chain counts only as far as its commits are the branch's. `differing` is known if the changes were compared. */
  | { kind: "by-commits"; chain?: Chain; differing?: readonly string[] }
  /** The chain reviewed the same change under other commits. */
  | { kind: "carried"; chain: Chain }
  /** The commits are the chain's, but its partial rounds were not put together from their change. */
  | { kind: "misrecorded"; chain: Chain }
  /** The base's `skip_paths` holds the whole change. */
  | { kind: "skipped"; chain?: undefined; paths: readonly string[] };

/** Everything that a gate is decided from. The caller has asked git; nothing from here on does. */
export interface GateCase {
  /** A whole series is judged as a branch lives, with superseded rounds. A list is judged round by round. */
  scope: { kind: "series" | "list"; start: Start };
  rounds: readonly RecordedRound[];
  /** The series that the rounds belong to. */
  series: readonly Series[];
  damage: readonly Damage[];
  /** The expected head: a commit id, or what was asked for if that names no commit. */
  head: string;
  fit: Fit;
  /** Those of the head and the rounds' commits that the repository has. */
  existingCommits: ReadonlySet<string>;
  /** Those of the fix commits that the head contains. */
  fixesInHead: ReadonlySet<string>;
  /** The changed files that no packet has shown in full. */
  notReviewed: readonly Omission[];
  policy: FullPolicy;
  /** What the base asks for, whatever `policy` says. */
  basePolicy?: Pick<FullPolicy, "require_reviewed"> & { revision: string };
  /** Whether a round that its own caps allowed stays allowed under lower ones. `verify` trusts only the base's. */
  trustsRecordedCaps: boolean;
}

export interface JudgedRound extends RecordedRound {
  states: FindingState[];
  attendance: Attendance;
  isSuperseded: boolean;
}

export type Reason = { message: string } & (
  | { kind: "damage"; damage: Damage }
  | { kind: "open-finding" | "fix-not-in-head" | "unproved-fix"; round: JudgedRound; finding: FindingState }
  | { kind: "head-not-reviewed" | "needs-candidate" | "wrong-start" | "failed-criterion" | "not-acceptable" }
  | { kind: "not-reviewed"; file: Omission; canBeShown: boolean; policyFrom?: string }
  | { kind: "over-cap"; use: CapUse }
  | { kind: "missing-reviewer"; round: JudgedRound; reviewer: ReviewerIdentity }
  | { kind: "no-review"; round: JudgedRound }
);

export interface Judgment {
  state: GateState;
  /** Those that block come first. */
  reasons: Reason[];
  rounds: JudgedRound[];
  /** Only for a series. */
  chain?: Chain;
  lastReviewedHead?: string;
  /** The reviewed head, if the expected one has its change under other commits. */
  carriedFrom?: string;
  /** The fix commits of which the last reviewed head has lost something. */
  lostFixes: readonly string[];
  /** What a list of rounds leaves out of the change, even if it is complete in itself. */
  notCovered?: string;
}
