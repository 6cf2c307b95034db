import type { DocumentRecord, RecheckTarget } from "../../formats/schemas/round.ts";
import { isCodeStage } from "../../formats/vocabulary.ts";
import { commitsContainedIn, listCommits } from "../../git/commits.ts";
import type { Repo } from "../../git/repository.ts";
import { findRuling } from "../../ledger/appeals.ts";
import type { FindingState } from "../../ledger/finding-states.ts";
import { findingStates } from "../../ledger/finding-states.ts";
import { hasSameStageAndRange, type RecordedRound, type Series, withSamePacket } from "../../ledger/series.ts";
import { describeAppeal, describeOverruled } from "../../ledger/wording.ts";
import type { Brief, EarlierFinding } from "../../packet/brief.ts";
import { rechecksAskedOf, referenceOf } from "../../packet/brief.ts";
import { criteriaDigest } from "../../packet/documents.ts";
import { isFixLost } from "../../proof/lost-fix.ts";
import { groupBy, unique } from "../../support/collections.ts";
import { isAfter } from "../../support/time.ts";
import type { Target } from "./target.ts";

/** A rebase on a busy base branch brings in all of its commits. */
const MAX_RECHECKED_COMMITS = 5000;

export interface History {
  /** The names of the rounds that the findings were drawn from. */
  prior: string[];
  findings: (EarlierFinding & { recorded: RecordedRound })[];
  /** The fix commits of which the head has lost something. */
  lostFixes: string[];
  /** What the head has gained since the first of those rounds' base. */
  commits?: string[];
}

/** The earlier findings that a stage is shown. A rerun sees them as they stood for the round that it repeats. */
export async function gatherHistory(
  repo: Repo,
  series: Series,
  { stage, base, head, repeats }: Target,
  subjects: readonly DocumentRecord[],
): Promise<History> {
  if (stage === "plan") return { prior: [], findings: [], lostFixes: [] };
  // A plan outside git changes without a commit.
  const isRepeated = ({ round }: RecordedRound) =>
    hasSameStageAndRange(round, { stage, base: base.id, head: head.id }) &&
    (isCodeStage(stage) || criteriaDigest(round.subjects) === criteriaDigest(subjects));
  const first = repeats && isRepeated(repeats) ? withSamePacket(series.rounds, repeats.round)[0] : undefined;
  const rounds = (first ? series.rounds.slice(0, series.rounds.indexOf(first)) : series.rounds)
    .filter((recorded) => isCodeStage(recorded.round.stage) === isCodeStage(stage) && !isRepeated(recorded))
    .map((recorded) => (first ? asItStood(recorded, first.round.started_at) : recorded));
  const all = rounds.flatMap((recorded) =>
    findingStates(recorded).map((state) => ({ ...earlierFindingOf(recorded, state), recorded })),
  );
  const lostFixes = isCodeStage(stage) ? await findLostFixes(repo, rounds, head.id) : [];
  const start = all.length > 0 && rounds[0]?.round.base;
  const commits = start ? await listCommits(repo, { base: start, head: head.id }, MAX_RECHECKED_COMMITS) : [];
  if (stage !== "candidate") return { prior: rounds.map(({ name }) => name), findings: all, lostFixes, commits };
  const fixOf = ({ disposition }: EarlierFinding) => (disposition?.disposition === "fix" && disposition.commit) || "";
  const fixed = all.filter(fixOf);
  const inHead = await commitsContainedIn(repo, head.id, fixed.map(fixOf));
  // A candidate is shown every defect. Of the rest it needs only those whose fix a rebase or a merge may have lost.
  const mayBeLost = (fix: string) => fix !== "" && (!inHead.has(fix) || lostFixes.includes(fix));
  const findings = all.filter((each) => each.finding.class === "defect" || mayBeLost(fixOf(each)));
  return { prior: unique(findings.map(({ round }) => round)), findings, lostFixes, commits };
}

function earlierFindingOf({ name }: RecordedRound, finding: FindingState): EarlierFinding {
  const { line, overruled, appeals } = finding;
  const ruling = line && findRuling(appeals, line);
  // What the policy still asks for is no news about the finding, and changes when the policy does.
  const isSettledByReviewer = overruled?.kind === "still-present" || overruled?.kind === "appeal-lost";
  const outcome = isSettledByReviewer ? describeOverruled(overruled) : ruling && describeAppeal(ruling);
  return { round: name, finding, disposition: line ?? overruled?.line, outcome };
}

/** The record of what a round's reviewers are asked about. */
export function recheckTargetsOf({ findings }: History, brief: Brief): RecheckTarget[] {
  const asked = new Set(rechecksAskedOf(brief));
  return findings
    .filter((each) => asked.has(each))
    .map((each) => ({
      finding: referenceOf(each),
      sequence: each.recorded.round.sequence,
      started_at: each.recorded.round.started_at,
      fix: each.disposition?.disposition === "fix" ? each.disposition.commit : undefined,
    }));
}

async function findLostFixes(repo: Repo, rounds: readonly RecordedRound[], head: string): Promise<string[]> {
  const lost = new Set<string>();
  for (const recorded of rounds) {
    const fixOf = ({ line }: FindingState) => (line?.disposition === "fix" && line.commit) || "";
    for (const [fix, findings] of groupBy(findingStates(recorded), fixOf))
      if (fix && (await isFixLost(repo, { reviewed: recorded.round.head, fix, head }, findings))) lost.add(fix);
  }
  return [...lost];
}

function asItStood(recorded: RecordedRound, time: string): RecordedRound {
  const hadAnswered = (reviewer: string) =>
    !isAfter(recorded.round.reviewers[reviewer]?.attempts.at(-1)?.finished_at ?? time, time);
  return {
    ...recorded,
    findings: recorded.findings.filter(({ reviewer }) => hadAnswered(reviewer)),
    ledger: recorded.ledger.filter(({ recorded_at }) => !isAfter(recorded_at, time)),
    rechecks: recorded.rechecks?.filter(({ answeredAt }) => !isAfter(answeredAt, time)),
  };
}
