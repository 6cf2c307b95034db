import type { ExcerptLine, Report, ReportGroup } from "../formats/schemas/report.ts";
import { describeKind } from "../ledger/severity.ts";
import { describeModel, describeOutcome, describeUsage } from "../ledger/wording.ts";
import { bulletList, joinBlocks, section } from "../support/markdown.ts";
import {
  fenced,
  markdownLink,
  markdownTable,
  markdownText,
  oneLine,
  suggestedCommand,
  visible,
} from "../support/safe-text.ts";
import { countOf, shortId, truncate } from "../support/wording.ts";
import { DIFF_SIGNS } from "./excerpt.ts";
import {
  describeAgreement,
  describeCapSignals,
  describeCut,
  describeDetails,
  describePlace,
  describeVerdict,
  explainNoGroups,
  sortReasons,
} from "./phrases.ts";

// Escaped and in any script, the head of a report that is cut to these fits the smallest limit that we have to keep.
const CUT = { items: 20, characters: 500 };
const ROOM_FOR_OMISSION = 200;

/** What a pull request adds to a report that is posted on it. The texts are Markdown. */
export interface Discussion {
  /** A group is told briefly only if its thread holds all of it. */
  threads: Map<ReportGroup, { url: string; holds: "all" | "some" | "similar" }>;
  renderAnswers(group: ReportGroup): string;
  decisions: string;
}

/** If it has to be shorter than `maxBytes`, whole blocks are left out, and it says how many. The state never is. */
export function renderMarkdownReport(
  report: Report,
  maxBytes = Number.POSITIVE_INFINITY,
  discussion?: Discussion,
): string {
  const groups = report.groups.map((group) => renderGroup(group, discussion));
  const reasons = listReasons(report);
  const whole = joinBlocks([
    ...renderHead(report, reasons, discussion),
    ...groups,
    renderNotes(report.notes),
    ...renderRecord(report),
  ]);
  if (Buffer.byteLength(whole) <= maxBytes) return whole;

  const head = renderHead(report, cutList(reasons), discussion);
  let room = maxBytes - Buffer.byteLength(joinBlocks(head)) - ROOM_FOR_OMISSION;
  const fits = (block: string, reserve = 0) => {
    const size = Buffer.byteLength(block) + 2;
    if (size > room - reserve) return false;
    room -= size;
    return true;
  };
  // Notes go first, as nothing else names what was set aside. They leave the findings up to half of the room.
  const forFindings = Math.min(room / 2, Buffer.byteLength(joinBlocks(groups)) + 2);
  const notes = report.notes.map(cutItem).filter((note) => fits(bulletList([note]), forFindings));
  const kept = groups.filter((group) => fits(group));
  const record = [renderNotes(notes), ...renderRecord(report).filter((block) => fits(block))];
  const leftOut = `${countOf(groups.length - kept.length, "finding")} and ${countOf(report.notes.length - notes.length, "note")}`;
  return joinBlocks([
    ...head,
    ...kept,
    ...record,
    `**Shortened to fit, with ${leftOut} left out.** \`spar report\` shows everything.`,
  ]);
}

/** The first reason about each group also gives its place and claim. */
function listReasons(report: Report): string[] {
  const { general, byGroup } = sortReasons(report);
  const explained = byGroup.flatMap(([group, [first = "", ...more]]) => [
    `${first.replace(/\.$/, "")}. At ${describePlace(group)}: ${group.claim}`,
    ...more,
  ]);
  return [...general, ...explained];
}

function cutList(items: readonly string[]): string[] {
  const more = items.length > CUT.items ? [`and ${items.length - CUT.items} more`] : [];
  return [...items.slice(0, CUT.items).map(cutItem), ...more];
}

function cutItem(item: string): string {
  return truncate(oneLine(item), CUT.characters);
}

function renderHead(report: Report, reasons: readonly string[], discussion?: Discussion): string[] {
  const subject = `${report.series} at ${shortId(report.head)}.`;
  return [
    `# spar: ${report.state}`,
    markdownText(`${subject} ${describeVerdict(report)}`),
    bulletList(reasons),
    discussion?.decisions ?? "",
    `## Findings${report.round ? ` of ${markdownText(report.round)}` : ""}`,
    report.groups.length === 0 ? explainNoGroups(report) : "",
  ];
}

function renderGroup(group: ReportGroup, discussion?: Discussion): string {
  const isClosed = group.status === "closed";
  const thread = discussion?.threads.get(group);
  const isBrief = isClosed || thread?.holds === "all";
  const link =
    thread && markdownLink(thread.holds === "similar" ? "a similar finding's thread" : "its thread", thread.url);
  const commands = isBrief ? [] : group.triage.map(({ argv }) => oneLine(suggestedCommand(argv)));
  return joinBlocks([
    `### ${markdownText(`${group.status} ${describeKind(group)}: ${describePlace(group)}`)}`,
    markdownText(`${group.round}; ${describeAgreement(group)}`) + (link ? `; see ${link}` : ""),
    renderFindings(group, { withDetails: !isBrief }),
    !isBrief && group.excerpt.length > 0 ? fenced(group.excerpt.map(diffLine).join("\n"), "diff") : "",
    isBrief ? "" : describeCut(group),
    commands.length > 0 ? fenced(commands.join("\n"), "sh") : "",
    discussion && !isClosed ? `To answer, comment ${discussion.renderAnswers(group)}.` : "",
  ]).trimEnd();
}

export function renderFindings({ findings }: ReportGroup, { withDetails }: { withDetails: boolean }): string {
  return findings
    .flatMap((finding) => [
      `- **${markdownText(finding.id)}** (${markdownText(finding.state)}): ${markdownText(finding.claim)}`,
      ...(withDetails ? describeDetails(finding) : []).map(([label, text]) => `  - ${label}: ${markdownText(text)}`),
    ])
    .join("\n");
}

function diffLine({ kind, base, head, text }: ExcerptLine): string {
  return `${DIFF_SIGNS[kind]}${String(head ?? base).padStart(5)}  ${visible(text)}`;
}

function renderNotes(notes: readonly string[]): string {
  return section("Also on record", bulletList(notes));
}

function renderRecord({ rounds, cap_report: capReport }: Report): string[] {
  const rows = rounds.flatMap(({ round, head, superseded, reviewers }) =>
    reviewers.map((record) => [
      `${round}${superseded ? " (superseded)" : ""}`,
      shortId(head),
      record.name,
      describeOutcome(record),
      [describeModel(record), describeUsage(record.usage)].filter(Boolean).join("; "),
    ]),
  );
  const signals = capReport && rounds.length > 0 ? describeCapSignals(capReport) : [];
  return [
    section("Rounds", rows.length > 0 ? markdownTable(["Round", "Head", "Reviewer", "Outcome", "Model"], rows) : ""),
    section("Cap signals", bulletList(signals.map(([name, text]) => `${name}: ${text}`))),
  ];
}
