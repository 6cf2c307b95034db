import { isCodeStage } from "../../formats/vocabulary.ts";
import { commitsContainedIn } from "../../git/commits.ts";
import type { Repo } from "../../git/repository.ts";
import { findingStates } from "../../ledger/finding-states.ts";
import { hasSameStageAndRange, type RecordedRound, type Series, withSamePacket } from "../../ledger/series.ts";
import type { EarlierFinding } from "../../packet/brief.ts";
import { isFixLost } from "../../proof/lost-fix.ts";
import { unique } from "../../support/collections.ts";
import { isAfter } from "../../support/time.ts";
import type { Target } from "./target.ts";

export interface History {
  /** The names of the rounds that the findings were drawn from. */
  prior: string[];
  findings: EarlierFinding[];
  /** The fix commits of which the head has lost something. */
  lostFixes: string[];
}

/** The earlier findings that a stage is shown. A rerun sees them as they stood for the round that it repeats. */
export async function gatherHistory(
  repo: Repo,
  series: Series,
  { stage, base, head, repeats }: Target,
): Promise<History> {
  if (stage === "plan") return { prior: [], findings: [], lostFixes: [] };
  const first = repeats && withSamePacket(series.rounds, repeats.round)[0];
  const rounds = (first ? series.rounds.slice(0, series.rounds.indexOf(first)) : series.rounds)
    .filter(
      ({ round }) =>
        isCodeStage(round.stage) === isCodeStage(stage) &&
        !hasSameStageAndRange(round, { stage, base: base.id, head: head.id }),
    )
    .map((recorded) => (first ? asItStood(recorded, first.round.started_at) : recorded));
  const all = rounds.flatMap((recorded) =>
    findingStates(recorded).map((finding) => ({ round: recorded.name, finding, disposition: finding.line })),
  );
  const lostFixes = isCodeStage(stage) ? await findLostFixes(repo, rounds, head.id) : [];
  if (stage !== "candidate") return { prior: rounds.map(({ name }) => name), findings: all, lostFixes };
  const fixOf = ({ disposition }: EarlierFinding) => (disposition?.disposition === "fix" && disposition.commit) || "";
  const fixed = all.filter(fixOf);
  const inHead = await commitsContainedIn(repo, head.id, fixed.map(fixOf));
  const findings = fixed.filter((each) => !inHead.has(fixOf(each)) || lostFixes.includes(fixOf(each)));
  return { prior: unique(findings.map(({ round }) => round)), findings, lostFixes };
}

async function findLostFixes(repo: Repo, rounds: readonly RecordedRound[], head: string): Promise<string[]> {
  const lost = new Set<string>();
  for (const recorded of rounds) {
    const fixes = findingStates(recorded).flatMap(({ line }) => (line?.disposition === "fix" && line.commit) || []);
    for (const fix of unique(fixes))
      if (await isFixLost(repo, { reviewed: recorded.round.head, fix, head })) lost.add(fix);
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
  };
}
