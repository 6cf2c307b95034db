import type { Decision } from "../../formats/schemas/round.ts";
import { isCodeStage } from "../../formats/vocabulary.ts";
import { commitsContainedIn } from "../../git/commits.ts";
import type { Repo } from "../../git/repository.ts";
import { findingStates } from "../../ledger/finding-states.ts";
import { hasSameStageAndRange, type RecordedRound, type Series, withSamePacket } from "../../ledger/series.ts";
import type { EarlierFinding } from "../../packet/brief.ts";
import { uniqueBy } from "../../support/collections.ts";
import { isAfter } from "../../support/time.ts";
import type { Target } from "./target.ts";

export interface History {
  /** The names of the rounds that the findings were drawn from. */
  prior: string[];
  findings: EarlierFinding[];
}

/** The earlier findings that a stage is shown. A rerun sees them as they stood for the round that it repeats. */
export async function gatherHistory(
  repo: Repo,
  series: Series,
  { stage, base, head, repeats }: Target,
): Promise<History> {
  if (stage === "plan") return { prior: [], findings: [] };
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
  if (stage !== "candidate") return { prior: rounds.map(({ name }) => name), findings: all };
  const fixed = all.filter(({ disposition }) => disposition?.disposition === "fix");
  const inHead = await commitsContainedIn(
    repo,
    head.id,
    fixed.map(({ disposition }) => disposition?.commit ?? ""),
  );
  const findings = fixed.filter(({ disposition }) => !inHead.has(disposition?.commit ?? ""));
  return { prior: [...new Set(findings.map(({ round }) => round))], findings };
}

/** What the user has settled in the series so far: decisions, and answers to reviewers' questions. */
export function settledDecisions({ rounds }: Series): Decision[] {
  return uniqueDecisions(
    rounds.flatMap((recorded) => [
      ...(recorded.round.decisions ?? []),
      ...findingStates(recorded).flatMap(({ claim, line }) =>
        line?.disposition === "answer" ? [{ settles: claim, user_quote: line.user_quote ?? "" }] : [],
      ),
    ]),
  );
}

export function uniqueDecisions(decisions: readonly Decision[]): Decision[] {
  return uniqueBy(decisions, ({ settles, user_quote }) => `${settles}\0${user_quote}`);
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
