import type { CitedCriterion, ReportFinding, ReportGroup } from "../../formats/schemas/report.ts";
import type { Disposition } from "../../formats/vocabulary.ts";
import type { CommandScope } from "../../gate/steps/command-line.ts";
import { commandLineOf } from "../../gate/steps/command-line.ts";
import { triageStep } from "../../gate/steps/findings.ts";
import type { Repo } from "../../git/repository.ts";
import { type FindingState, findingStates } from "../../ledger/finding-states.ts";
import { compareHarm, type FindingGroup, listGroups } from "../../ledger/groups.ts";
import { readSeries } from "../../ledger/read-series.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { describeState } from "../../ledger/wording.ts";
import { displayPath } from "../../support/files.ts";
import { type CodeFinder, createCodeFinder } from "./code-finder.ts";
import { criterionIdsCitedBy, readCitedCriteria } from "./criteria.ts";
import type { ReportTarget } from "./target.ts";

const STATUS_ORDER: ReportGroup["status"][] = ["open", "advisory", "closed"];

interface GroupSetting {
  repo: Repo;
  findCode: CodeFinder;
  scope: CommandScope;
}

/** `head` is the commit in which the groups' code is looked for, and `base` is what that is merged into. */
export function groupSettingOf(
  { repo, series, isBranchSeries }: ReportTarget,
  head: string,
  base?: string,
): GroupSetting {
  const readRounds = () => readSeries(series.path).rounds.map(({ round }) => round);
  return {
    repo,
    findCode: createCodeFinder(repo, { head, base, readRounds }),
    scope: { series: displayPath(repo.root, series.path), mustNameSeries: !isBranchSeries },
  };
}

/** One entry per group of the judged rounds: the open ones first, then the worst, and among equals the most agreed. */
export async function describeGroups(rounds: readonly RecordedRound[], setting: GroupSetting): Promise<ReportGroup[]> {
  const groups: ReportGroup[] = [];
  for (const recorded of rounds) {
    const criteria = await readCitedCriteria(setting.repo, recorded);
    for (const { id, members, reviewers } of listGroups(findingStates(recorded))) {
      const lead = leadOf(members);
      const others = members.filter((member) => member !== lead);
      groups.push({
        round: recorded.name,
        id,
        status: statusOf(lead),
        class: lead.class,
        severity: lead.severity,
        location: lead.location,
        claim: lead.claim,
        reviewers,
        findings: [lead, ...others].map((state) => describeFinding(state, recorded, criteria)),
        ...(await setting.findCode(recorded.round, lead)),
        triage: lead.isOpen || lead.advisory ? triageCommands(recorded, lead, setting.scope) : [],
      });
    }
  }
  const rank = ({ status }: ReportGroup) => STATUS_ORDER.indexOf(status);
  return groups.sort((a, b) => rank(a) - rank(b) || compareHarm(a, b) || b.reviewers.length - a.reviewers.length);
}

/** The finding to act on, or the one that says how the group was closed. */
function leadOf(members: FindingGroup<FindingState>["members"]): FindingState {
  const blocking = members.filter(({ isOpen }) => isOpen);
  const open = blocking.length > 0 ? blocking : members.filter(({ advisory }) => advisory);
  const candidates = open.length > 0 ? open : members.filter((member) => member.class === members[0].class);
  return candidates.find(({ line }) => line?.disposition !== "duplicate") ?? candidates[0] ?? members[0];
}

function statusOf({ isOpen, isClosed, line }: FindingState): ReportFinding["status"] {
  if (isOpen) return "open";
  return isClosed && !line?.auto ? "closed" : "advisory";
}

function describeFinding(
  state: FindingState,
  { rechecks = [] }: RecordedRound,
  criteria: readonly CitedCriterion[],
): ReportFinding {
  const { line, isOpen, isClosed, advisory, overruled, appeals, disputes, ...finding } = state;
  return {
    ...finding,
    status: statusOf(state),
    open: isOpen,
    closed: isClosed,
    advisory: advisory !== undefined,
    state: describeState(state),
    ledger_line: line ?? overruled?.line,
    appeals: appeals.map(({ appeal }) => appeal),
    rechecks: rechecks
      .filter((recheck) => recheck.finding === state.id)
      .map(({ round, reviewer, verdict, reason }) => ({ round, reviewer, verdict, reason })),
    criteria: criteria.filter(({ id }) => criterionIdsCitedBy(state).includes(id)),
  };
}

function triageCommands(recorded: RecordedRound, lead: FindingState, scope: CommandScope): ReportGroup["triage"] {
  const dispositions: Disposition[] = lead.class === "defect" ? ["fix", "reject", "defer"] : ["answer", "fix", "defer"];
  return dispositions.map((disposition) => ({
    disposition,
    argv: commandLineOf(triageStep(recorded, lead, disposition, true), scope),
  }));
}
