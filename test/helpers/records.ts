import { mapPolicy, policyKey } from "../../src/config/policy-keys.ts";
import type { Finding } from "../../src/formats/schemas/findings.ts";
import type { ReviewerRecord, Round } from "../../src/formats/schemas/round.ts";
import { ANGLES, type ReviewerStatus } from "../../src/formats/vocabulary.ts";
import { findChain } from "../../src/gate/chain.ts";
import type { GateCase } from "../../src/gate/gate-case.ts";
import type { RecordedRound, Series } from "../../src/ledger/series.ts";
import { startRecord } from "../../src/reviewers/reviewer-record.ts";
import { reportedFinding } from "./reviewers.ts";

// Records made in memory, for testing the pure rules.

export const SOME_TIME = "2026-01-01T00:00:00Z";

export function findingOf(id: string, fields: Partial<Finding> = {}): Finding {
  const judged = { class: "defect", class_reason: "proposed class", path: "app.js", in_check_paths: false } as const;
  return {
    ...reportedFinding(),
    ...judged,
    id,
    reviewer: id.split("-")[0] ?? "",
    reviewer_id: "F1",
    claimed_link_kind: "criterion",
    claimed_link: "AC-1",
    ...fields,
  };
}

export function reviewerRecordOf(name: string, status: ReviewerStatus): ReviewerRecord {
  return {
    ...startRecord({ name, preset: "command", isolation: "unverified", required: true, timeout_seconds: 1 }, undefined),
    status,
  };
}

export function recordedRoundOf(fields: Partial<Round> = {}, rest: Partial<RecordedRound> = {}): RecordedRound {
  const round: Round = {
    schema: "review-round/v1",
    spar_version: "0",
    stage: "candidate",
    series: "/series",
    sequence: 1,
    repo: "/repo",
    base: "base",
    head: "head",
    base_tree: "base tree",
    head_tree: `${fields.head} tree`,
    diff_sha256: "",
    criteria: [],
    criteria_digest: "",
    rules: [],
    subjects: [],
    questions: [],
    prior: [],
    packet_sha256: "packet",
    config: {
      source: { kind: "default" },
      override: null,
      files: [],
      reviewers: [],
      angles: [...ANGLES],
      caps: { plan: 9, plan_delta: 9, code: 9 },
      check_paths: [],
      rules: [],
      digest: "",
    },
    links: { criteria_ids: [], rules: [] },
    requested_reviewers: [],
    required_reviewers: [],
    dry_run: false,
    counted: true,
    rerun_of: [],
    started_at: SOME_TIME,
    reviewers: {},
    ...fields,
  };
  const name = `${round.sequence}-${round.stage}`;
  return { name, folder: `/series/${name}`, round, findings: [], ledger: [], waivers: [], ...rest };
}

function seriesOf(rounds: RecordedRound[]): Series {
  return {
    folder: "/series",
    name: "series",
    rounds,
    dryRuns: [],
    extensions: [],
    restarts: [],
    damage: [],
    retired: [],
    unfinished: [],
    lastNumber: rounds.length,
  };
}

export const DEFAULT_POLICY = mapPolicy((key) => policyKey(key).byDefault);

/** A series whose change starts at c0, in a repository with the commits c0 to c3. */
export function gateCaseOf(rounds: RecordedRound[], head: string): GateCase {
  return {
    scope: { kind: "series", start: { commit: "c0", branch: "main" } },
    rounds,
    series: [seriesOf(rounds)],
    damage: [],
    head,
    fit: { kind: "by-commits", chain: findChain(rounds) },
    existingCommits: new Set(["c0", "c1", "c2", "c3"]),
    fixesInHead: new Set(),
    notReviewed: [],
    policy: DEFAULT_POLICY,
    trustsRecordedCaps: true,
  };
}
