import { roundFolderName } from "../formats/round-files.ts";
import type { ReviewerIdentity } from "../formats/schemas/config.ts";
import type { ReviewerRecord, Round } from "../formats/schemas/round.ts";
import { completedReviews, hasCompleted, uncoveredStandpoints } from "../gate/attendance.ts";
import { appealKey } from "../ledger/appeals.ts";
import { finaliseFindings } from "../ledger/classify.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { withoutPlaces } from "../ledger/sharing/machine-paths.ts";
import type { SharedRound } from "../ledger/sharing/records.ts";
import { compareText } from "../support/collections.ts";

/** One reviewer's record, and the round of the job that ran it. */
export interface JobReview {
  record: ReviewerRecord;
  job: RecordedRound;
}

export interface Joining {
  /** A round of the packet, which gives all that the reviews have in common. */
  model: Round;
  sequence: number;
  required: readonly ReviewerIdentity[];
  /** The series' earlier rounds of the same packet. */
  samePacketRounds: readonly RecordedRound[];
}

/** The round that one run with all these reviewers would have recorded. They reviewed one packet. */
export function joinReviews(reviews: readonly JobReview[], joining: Joining): SharedRound {
  const { model, sequence, required, samePacketRounds } = joining;
  const isRequired = (name: string) => required.some((reviewer) => reviewer.name === name);
  const records = reviews.map(({ record }) => ({ ...record, required: isRequired(record.name) }));
  const earlier = completedReviews(samePacketRounds);
  const isSecondReview = ({ name, status }: ReviewerRecord) => status === "completed" && hasCompleted(name, earlier);
  const counted = samePacketRounds.length === 0 || records.some(isSecondReview);
  const configs = reviews.flatMap(({ record, job }) =>
    job.round.config.reviewers.filter((s) => s.name === record.name),
  );
  const times = reviews.flatMap(({ job: { round } }) => [round.started_at, round.finished_at ?? round.started_at]);
  const [startedAt = model.started_at, ...laterTimes] = times.sort(compareText);
  const round: Round = {
    ...model,
    sequence,
    config: {
      ...model.config,
      override: null,
      choices: reviews.flatMap(({ record, job }) =>
        (job.round.config.choices ?? []).filter(({ reviewer }) => reviewer === record.name),
      ),
      reviewers: configs.map((config) => ({ ...config, required: isRequired(config.name) })),
      configured_required: [...required],
    },
    standpoints_uncovered: model.standpoints && uncoveredStandpoints(model.standpoints, [...records, ...earlier]),
    requested_reviewers: records.map(({ name }) => name),
    required_reviewers: required.map(({ name }) => name),
    counted: counted && !model.exempt,
    exempt: counted ? model.exempt : undefined,
    rerun_of: counted ? [] : samePacketRounds.map(({ name }) => name),
    started_at: startedAt,
    finished_at: laterTimes.at(-1) ?? model.finished_at,
    reviewers: Object.fromEntries(records.map((record) => [record.name, record])),
  };
  const parts = reviews.map(({ record, job }) => {
    const findings = job.findings.filter(({ reviewer }) => reviewer === record.name);
    const ids = new Set(findings.flatMap(({ id }) => [id, appealKey(id)]));
    return { findings, ledger: job.ledger.filter(({ finding }) => ids.has(finding)) };
  });
  return {
    name: roundFolderName(round),
    round: withoutPlaces(round),
    ...finaliseFindings(
      parts.flatMap(({ findings }) => findings),
      parts.flatMap(({ ledger }) => ledger),
    ),
    waivers: [],
  };
}
