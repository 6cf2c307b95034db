import type { ReviewerRecord, Round } from "../formats/schemas/round.ts";
import { isDemoted } from "../ledger/classes.ts";
import { type FindingState, findingStates } from "../ledger/finding-states.ts";
import { type FindingGroup, listGroups } from "../ledger/groups.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { describeKind } from "../ledger/severity.ts";
import {
  describeCaveats,
  describeLink,
  describeModel,
  describeOutcome,
  describeQuote,
  describeRechecks,
  describeStandpointReport,
  describeState,
  describeUsage,
  explainNoFindings,
} from "../ledger/wording.ts";
import { bulletList, joinBlocks, section } from "../support/markdown.ts";
import { fenced, markdownTable, markdownText, visible } from "../support/safe-text.ts";
import { isBlank } from "../support/wording.ts";

/** summary.md: all that is needed to triage a round. */
export function renderSummary(recorded: RecordedRound): string {
  const { round, waivers } = recorded;
  const states = findingStates(recorded);
  const groups = listGroups(states);
  const ranked = groups.flatMap(({ members }) => members);
  return joinBlocks([
    `# Round ${markdownText(recorded.name)}`,
    bulletList(describeRound(round, states)),
    section("Purpose", round.purpose ? fenced(visible(round.purpose.text)) : ""),
    section("Reviewers", bulletList(Object.values(round.reviewers).map(describeReviewer))),
    section("Waivers", bulletList(waivers.map((waiver) => `${waiver.reviewer}: ${describeQuote(waiver)}`))),
    section("Standpoints", bulletList(describeStandpoints(round))),
    section("Findings", groups.length > 0 ? findingsTable(groups) : explainNoFindings(Object.values(round.reviewers))),
    section(
      "Failure scenarios",
      bulletList(
        ranked.map(
          ({ id, failure_scenario, evidence }) =>
            `${id}: ${failure_scenario}${isBlank(evidence) ? "" : ` Evidence: ${evidence}`}`,
        ),
      ),
    ),
    section(
      "Smallest fixes",
      bulletList(
        ranked
          .filter(({ smallest_fix }) => !isBlank(smallest_fix))
          .map(({ id, smallest_fix }) => `${id}: ${smallest_fix}`),
      ),
    ),
    section(
      "Reported as defects, and classed otherwise",
      bulletList(ranked.filter(isDemoted).map(({ id, class_reason }) => `${id}: ${class_reason}`)),
    ),
    section("Rechecks of earlier defects", bulletList(Object.values(round.reviewers).flatMap(describeRechecks))),
    section("Left out of the diff", bulletList((round.omitted ?? []).map(({ path, reason }) => `${path} (${reason})`))),
  ]);
}

function describeRound(round: Round, states: readonly FindingState[]): string[] {
  const kind = round.dry_run
    ? " (dry run)"
    : round.rerun_of.length > 0
      ? ` (rerun of ${round.rerun_of.join(", ")})`
      : "";
  return [
    `Stage: ${round.stage}${kind}`,
    ...(round.label ? [`Label: ${round.label}`] : []),
    `Base: ${round.base}`,
    `Head: ${round.head}`,
    `Open findings that block the gate: ${states.filter(({ isOpen }) => isOpen).length}`,
  ];
}

function describeReviewer(record: ReviewerRecord): string {
  const { name, preset, required } = record;
  return [
    `${name} (${preset}, ${required ? "required" : "optional"}): ${describeOutcome(record)}`,
    describeModel(record),
    describeUsage(record.usage),
    ...describeCaveats(record),
  ]
    .filter(Boolean)
    .join("; ");
}

function describeStandpoints({ standpoints = [], reviewers }: Round): string[] {
  return standpoints.map(({ reviewer, text }) => {
    const record = reviewers[reviewer];
    return (
      (record && describeStandpointReport(record)) ??
      `the standpoint of ${reviewer} is uncovered in this round: "${text}"`
    );
  });
}

/** A group's first row says who agrees. The rows under it keep the other reviewers' own wording. */
function findingsTable(groups: readonly FindingGroup<FindingState>[]): string {
  const rows = groups.flatMap(({ members, reviewers }, index) =>
    members.map((finding, position) => [
      position === 0 ? `${index + 1} (${reviewers.join(", ")})` : "",
      finding.id,
      describeKind(finding),
      describeState(finding),
      finding.location_unreadable ? `${finding.location} (unreadable)` : finding.location,
      describeLink(finding),
      finding.claim,
    ]),
  );
  return markdownTable(["Group", "Finding", "Class", "State", "Location", "Link", "Claim"], rows);
}
