import { Refusal } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { oneLine } from "../../support/safe-text.ts";
import { isIsolated } from "../shared/isolation.ts";
import { withLockOrRefuse } from "../shared/working-tree.ts";
import { launchCommandOf } from "./launch/command-line.ts";
import { lockProject } from "./memory.ts";
import { openProject, type Project } from "./project.ts";
import { fileTasks, type NewTask, readProposals, readTasks, removeProposal } from "./state/backlog.ts";
import { readHistory, readStateText, writeStateText } from "./state/files.ts";
import { BACKLOG } from "./state/paths.ts";
import { loadPlan } from "./state/plan.ts";

const LIST_HINT = '"jeffy accept" lists the proposals with their numbers.';

/** Each with the number that `jeffy accept` takes. */
export function numberProposals(backlog: string): string[] {
  return readProposals(backlog).map((proposal, at) => `${at + 1}. ${oneLine(proposal)}`);
}

export function listProposals({ cwd }: Host): string[] {
  const proposals = numberProposals(readStateText(cwd, BACKLOG));
  return proposals.length > 0
    ? [...proposals, 'To make one a task, run "jeffy accept NUMBER".']
    : [`There are no proposals in ${BACKLOG} here.`];
}

/** Turns proposals into tasks, all or none, and returns what to tell the user. */
export async function acceptProposals(numbers: readonly number[], host: Host): Promise<string[]> {
  const project = await openProject(host);
  const { root } = project;
  return withLockOrRefuse(lockProject(project), async () => {
    const before = readStateText(root, BACKLOG);
    const proposals = readProposals(before);
    const chosen = numbers.map((number) => {
      const proposal = proposals[number - 1];
      if (proposal === undefined) throw new Refusal(`${BACKLOG} has no proposal ${number}.`, { hint: LIST_HINT });
      return proposal;
    });
    // Anything less would not keep a run from closing, and so might never be done.
    const severity = loadPlan(root).mode.toLowerCase() === "high-hunt" ? "High" : "Medium";
    const tasks = chosen.map((title) => taskOf(title, severity));
    const after = fileTasks(chosen.reduce(removeProposal, before), tasks, readHistory(root));
    writeStateText(root, BACKLOG, after);
    const known = new Set(readTasks(before).map(({ line }) => line));
    const filed = readTasks(after).filter(({ line }) => !known.has(line));
    return [
      ...filed.map(({ id, title }) => `Accepted as ${id} (${severity}): ${title}`),
      ...(filed.length > 0 ? await describeNextRun(project) : [`${BACKLOG} has that task already.`]),
    ];
  });
}

async function describeNextRun(project: Project): Promise<string[]> {
  const command = await launchCommandOf(project);
  const next = `The next run of "${command}" takes it from there. You can reword a task in ${BACKLOG} first.`;
  const isCheckout = project.repo && !(await isIsolated(project.repo, "jeffy"));
  return isCheckout ? [next, `A new run with --isolate sees it only once you have committed ${BACKLOG}.`] : [next];
}

function taskOf(title: string, severity: NewTask["severity"]): NewTask {
  const acceptance =
    "it is carried out. The user has accepted this proposal, even if it adds a feature or a dependency";
  return { severity, class: "runtime", dimension: "proposal", title, acceptance };
}
