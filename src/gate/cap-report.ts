import { findCriterionIds } from "../formats/criterion-ids.ts";
import type { CapReport } from "../formats/schemas/cap-report.ts";
import type { Policy } from "../formats/schemas/config.ts";
import type { Finding } from "../formats/schemas/findings.ts";
import type { Gate } from "../formats/schemas/gate.ts";
import { type FindingClass, isBlockingClass, isCodeStage } from "../formats/vocabulary.ts";
import type { Change } from "../git/diff.ts";
import { type FindingState, findingStates } from "../ledger/finding-states.ts";
import { packetKey, type RecordedRound, type Series } from "../ledger/series.ts";
import { groupBy, unique } from "../support/collections.ts";
import { capUse } from "./caps.ts";

const LIMITS = {
  churn:
    "It compares files, not lines, so a finding about an untouched part of a changed file counts too. A round is left out if its commits, or the first candidate's, are gone.",
  recurring:
    "It compares links, so it misses one problem that was linked in two ways, and joins two problems with one link.",
  unrelated: "It takes each reviewer's word on whether the change introduced the defect.",
};

export interface RoundChanges {
  recorded: RecordedRound;
  changes: readonly Change[];
}

export interface CapFacts {
  caps: Policy["caps"];
  growth: Gate["growth"];
  /** For each code round after the first counted candidate, what changed from that candidate's head to its own. */
  sinceFirstCandidate: readonly RoundChanges[];
}

/** Evidence for why a review has not converged. It leaves the conclusion to the user. */
export function buildCapReport(series: Series, { caps, growth, sinceFirstCandidate }: CapFacts): CapReport {
  const { cap, extensions, allowed, counted } = capUse(series, "code", caps);
  const rounds = series.rounds.filter(({ round }) => isCodeStage(round.stage));
  const isUnrelated = (finding: Finding) => finding.class === "defect" && finding.introduced_by_change !== "yes";
  return {
    schema: "spar-cap-report/v1",
    series: series.folder,
    cap: { code: cap, extensions, allowed, counted },
    rounds: rounds.map(describeRound),
    skipped: series.dryRuns.map(({ name }) => ({ round: name, reason: "dry run" })),
    open: series.rounds.flatMap((recorded) =>
      findingStates(recorded)
        .filter(({ isOpen }) => isOpen)
        .map((finding) => ({ round: recorded.name, finding: finding.id, class: finding.class })),
    ),
    churn: sinceFirstCandidate.map(describeChurn),
    recurring: findRecurring(rounds),
    unrelated: rounds.flatMap((recorded) =>
      upheld(recorded).flatMap((finding) =>
        isUnrelated(finding) ? { round: recorded.name, finding: finding.id } : [],
      ),
    ),
    check_growth: { ...growth.added_lines, over_hardening: growth.over_hardening },
    limits: LIMITS,
  };
}

function describeRound({ name, round, findings }: RecordedRound): CapReport["rounds"][number] {
  const { stage, sequence, base, head, counted } = round;
  const count = (findingClass: FindingClass) => findings.filter((finding) => finding.class === findingClass).length;
  const blocking = { defect: count("defect"), "requirement-question": count("requirement-question") };
  const classes = { ...blocking, hardening: count("hardening"), note: count("note") };
  return { round: name, stage, sequence, base, head, counted, classes };
}

function describeChurn({ recorded, changes }: RoundChanges): CapReport["churn"][number] {
  const changed = new Set(changes.flatMap(({ path, oldPath }) => [path, oldPath]));
  const findings = upheld(recorded)
    .filter(({ path }) => changed.has(path))
    .map(({ id }) => id);
  return { round: recorded.name, count: findings.length, findings };
}

function findRecurring(rounds: readonly RecordedRound[]): CapReport["recurring"] {
  const uses = rounds.flatMap((recorded) =>
    upheld(recorded).flatMap(({ link_kind, link }) => {
      const links = link_kind === "criterion" ? findCriterionIds(link) : [link.trim()];
      return link_kind === "none" ? [] : links.map((each) => ({ link_kind, link: each, recorded }));
    }),
  );
  return [...groupBy(uses, ({ link_kind, link }) => `${link_kind} ${link}`).values()]
    .filter((same) => unique(same.map(({ recorded }) => packetKey(recorded.round))).length > 1)
    .map((same) => ({
      link_kind: same[0].link_kind,
      link: same[0].link,
      rounds: unique(same.map(({ recorded }) => recorded.name)),
    }));
}

/** The defects and questions that were neither rejected nor said twice. */
function upheld(recorded: RecordedRound): FindingState[] {
  return findingStates(recorded).filter(
    ({ class: findingClass, line }) =>
      isBlockingClass(findingClass) && line?.disposition !== "reject" && line?.disposition !== "duplicate",
  );
}
