import { recordIn } from "../attendance.ts";
import type { JudgedRound, Reason } from "../gate-case.ts";

export function* attendanceReasons(round: JudgedRound): Generator<Reason> {
  const { missing, hasReview, required } = round.attendance;
  for (const reviewer of missing) {
    const record = recordIn(round.round, reviewer);
    const lacksParts = record?.status === "completed" && record.parts?.some(({ kept }) => kept);
    const why = lacksParts
      ? "the round with its other parts is not among these"
      : record
        ? [record.status, record.reason].filter(Boolean).join(": ")
        : "not run";
    yield {
      kind: "missing-reviewer",
      round,
      reviewer,
      message: `${round.name}: required reviewer ${reviewer.name} did not complete (${why})`,
    };
  }
  if (hasReview) return;
  const advice = required.length === 0 ? " (none is required; a command reviewer needs required = true)" : "";
  yield { kind: "no-review", round, message: `${round.name}: no required reviewer completed this round${advice}` };
}
