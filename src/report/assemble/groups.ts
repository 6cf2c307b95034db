import path from "node:path";
import { loadProject } from "../../config/load-project.ts";
import type { Policy } from "../../formats/schemas/config.ts";
import type { ReportFinding, ReportGroup } from "../../formats/schemas/report.ts";
import type { Disposition } from "../../formats/vocabulary.ts";
import { EVIDENCE, FIX_COMMIT, PROVED, USER_QUOTE } from "../../gate/placeholders.ts";
import { neededFields, type TextField } from "../../ledger/disposition-rules.ts";
import { type FindingState, findingStates } from "../../ledger/finding-states.ts";
import { type FindingGroup, listGroups } from "../../ledger/groups.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { describeState } from "../../ledger/wording.ts";
import { displayPath } from "../../support/files.ts";
import { type CodeFinder, createCodeFinder } from "./code-finder.ts";
import type { Subject } from "./subject.ts";

const STATUS_ORDER: ReportGroup["status"][] = ["open", "advisory", "closed"];

// One check stands for both of the texts that an attested fix needs.
const FLAGS: Record<TextField, string[]> = {
  commit: FIX_COMMIT,
  failed_before: PROVED,
  passed_after: [],
  evidence: EVIDENCE,
  of: ["--of", "<the finding that it repeats>"],
  to: ["--to", "<where it is tracked>"],
  user_quote: USER_QUOTE,
};

interface GroupSetting {
  findCode: CodeFinder;
  /** How a command line names the round. */
  nameRound(recorded: RecordedRound): string;
  /** The project's, as it is now. */
  policy: Policy;
}

/** `head` is the commit in which the groups' code is looked for. */
export async function groupSettingOf({ repo, series, isBranchSeries }: Subject, head: string): Promise<GroupSetting> {
  const folder = isBranchSeries ? "" : displayPath(repo.root, series.path);
  return {
    findCode: createCodeFinder(repo, head),
    nameRound: ({ name }) => path.join(folder, name),
    policy: (await loadProject(repo)).policy,
  };
}

/** One entry per group: the open ones first, and among equals the most agreed. */
export async function describeGroups(rounds: readonly RecordedRound[], setting: GroupSetting): Promise<ReportGroup[]> {
  const groups: ReportGroup[] = [];
  for (const recorded of rounds) {
    for (const { id, members, reviewers } of listGroups(findingStates(recorded))) {
      const lead = leadOf(members);
      const others = members.filter((member) => member !== lead);
      groups.push({
        round: recorded.name,
        id,
        status: lead.isOpen ? "open" : lead.isClosed && !lead.line?.auto ? "closed" : "advisory",
        class: lead.class,
        location: lead.location,
        claim: lead.claim,
        reviewers,
        findings: [lead, ...others].map(describeFinding),
        ...(await setting.findCode(recorded.round, lead)),
        triage: lead.isOpen ? triageCommands(recorded, lead, others, setting) : [],
      });
    }
  }
  const rank = ({ status }: ReportGroup) => STATUS_ORDER.indexOf(status);
  return groups.sort((a, b) => rank(a) - rank(b) || b.reviewers.length - a.reviewers.length);
}

/** The finding to act on, or the one that says how the group was closed. */
function leadOf(members: FindingGroup<FindingState>["members"]): FindingState {
  const open = members.filter(({ isOpen }) => isOpen);
  const candidates = open.length > 0 ? open : members.filter((member) => member.class === members[0].class);
  return candidates.find(({ line }) => line?.disposition !== "duplicate") ?? candidates[0] ?? members[0];
}

function describeFinding(state: FindingState): ReportFinding {
  const { line, isOpen, isClosed, ...finding } = state;
  return { ...finding, open: isOpen, closed: isClosed, state: describeState(state), ledger_line: line };
}

function triageCommands(
  recorded: RecordedRound,
  lead: FindingState,
  others: readonly FindingState[],
  { nameRound, policy }: GroupSetting,
): ReportGroup["triage"] {
  const dispositions: Disposition[] = lead.class === "defect" ? ["fix", "reject", "defer"] : ["answer", "fix", "defer"];
  const needsQuote = policy.require_quote_to_reject || recorded.round.config.require_quote_to_reject;
  const hasPeers = others.some((other) => !other.line && other.class === lead.class);
  return dispositions.map((disposition) => ({
    disposition,
    argv: [
      ...["spar", "triage", nameRound(recorded), lead.id, disposition],
      ...neededFields(lead, { disposition }, { require_quote_to_reject: needsQuote }).flatMap((field) => FLAGS[field]),
      ...(hasPeers ? ["--group"] : []),
    ],
  }));
}
