import type { CriterionVerdict, Recheck } from "../../formats/schemas/result.ts";
import type { PartRecord, ReviewerRecord } from "../../formats/schemas/round.ts";
import { mostCautious } from "../../reviewers/result/match-rechecks.ts";
import { unique, uniqueBy, unlessEmpty } from "../../support/collections.ts";
import { isBlank } from "../../support/wording.ts";

const WORST_FIRST: CriterionVerdict["verdict"][] = ["fail", "unknown", "pass"];

/** Whether an earlier defect, named as `ROUND/ID`, lies in a file of this part. */
export type LiesIn = (finding: string, part: PartRecord) => boolean;

/** What the completed parts of one review say together. Where they differ, the stricter word counts. */
export function mergeAnswers(parts: readonly PartRecord[], liesIn: LiesIn) {
  const unchecked = unique(parts.flatMap((part) => part.angles_unchecked ?? []));
  const reports = parts.flatMap((part) => part.standpoint_report ?? []);
  const verdicts = parts
    .flatMap((part) => part.criteria_verdicts ?? [])
    .sort((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict));
  const detail = byPart(parts, (part) => part.standpoint_report?.detail);
  return {
    verdict: parts.find(({ verdict }) => verdict === "blocking_findings")?.verdict ?? "no_blocking_findings",
    angles_checked: unique(parts.flatMap((part) => part.angles_checked ?? [])).filter(
      (angle) => !unchecked.includes(angle),
    ),
    angles_unchecked: unchecked,
    limits: byPart(parts, ({ limits }) => limits),
    standpoint_report: reports.length > 0 ? { checked: reports.every(({ checked }) => checked), detail } : null,
    criteria_verdicts: unlessEmpty(uniqueBy(verdicts, ({ criterion }) => criterion)),
    rechecks: unlessEmpty(mergeRechecks(parts, liesIn)),
  } satisfies Partial<ReviewerRecord>;
}

/** A part that cannot tell about a defect that lies elsewhere leaves the word to those that can. */
function mergeRechecks(parts: readonly PartRecord[], liesIn: LiesIn): Recheck[] {
  const all = parts.flatMap((part) => part.rechecks ?? []);
  const informed = parts.flatMap(
    (part) => part.rechecks?.filter(({ finding, verdict }) => verdict !== "unknown" || liesIn(finding, part)) ?? [],
  );
  return uniqueBy([...mostCautious(informed), ...all], ({ finding }) => finding);
}

function byPart(parts: readonly PartRecord[], textOf: (part: PartRecord) => string | undefined): string {
  return parts.flatMap((part) => (isBlank(textOf(part)) ? [] : `Part ${part.part}: ${textOf(part)}`)).join("\n");
}
