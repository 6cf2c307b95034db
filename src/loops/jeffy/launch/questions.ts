import fs from "node:fs";
import path from "node:path";
import type { Mode } from "../../../formats/schemas/jeffy.ts";
import type { Host } from "../../../support/host.ts";
import { quote } from "../../../support/wording.ts";
import { describePaths } from "../../shared/wording.ts";
import { findUncommitted } from "../checkpoint.ts";
import { cancelRun } from "../inspect.ts";
import { findPassedOver } from "../isolated.ts";
import { hasRunBefore } from "../memory.ts";
import { type Product, readProduct } from "../product.ts";
import { inRepository, type Project } from "../project.ts";
import { readTasks } from "../state/backlog.ts";
import { readHistory, readStateText } from "../state/files.ts";
import { hasAudit } from "../state/journal.ts";
import { describeOwner, readLoopState } from "../state/loop-state.ts";
import { BACKLOG, JOURNAL, PLAN } from "../state/paths.ts";
import { loadPlan } from "../state/plan.ts";

const RALPH_STATE = ".claude/ralph-loop.local.md";

export interface LaunchQuestion {
  text: string;
  /** How to settle it without a terminal. */
  hint: string;
}

/** Other loops' state files. Only the user's own answer removes one, never `--yes`. `remove` says what it did. */
export function findOtherRuns(project: Project, host: Host): (LaunchQuestion & { remove(): Promise<string> })[] {
  const state = readLoopState(project.root);
  const ralph = path.join(project.root, RALPH_STATE);
  const jeffyRun = state && {
    text: `Another run left its state file here (${describeOwner(state)}). Cancel that run?`,
    hint: 'If it is over, run "jeffy cancel".',
    remove: () => cancelRun(project, state, host),
  };
  const ralphLoop = fs.existsSync(ralph) && {
    text: `${RALPH_STATE} shows that another loop may be working here. Delete it?`,
    hint: 'If that loop is over, run "jeffy cancel".',
    async remove() {
      fs.rmSync(ralph);
      return `Deleted ${RALPH_STATE}.`;
    },
  };
  return [jeffyRun || [], ralphLoop || []].flat();
}

/** What `--yes` answers. */
export async function findQuestions(project: Project, mode: Mode, host: Host): Promise<LaunchQuestion[]> {
  const product = await readProduct(project);
  const { paths, areOnlySymlinks } = await findUncommitted(project, product, mode);
  const nested = findNestedProjects(project, product);
  const { command } = loadPlan(project.root);
  const dirt = areOnlySymlinks ? "Only symbolic links differ from the last commit" : "The tree has uncommitted changes";
  const isFirstRun = !hasAudit(readHistory(project.root));
  const inherited = isFirstRun ? readTasks(readStateText(project.root, BACKLOG)) : [];
  const isolated = project.repo && (await findPassedOver(project.repo, host));
  return [
    isolated !== undefined && {
      text: `The last run is isolated, on the branch ${isolated.branch}. Leave it, and work in this checkout instead?`,
      hint: 'Run "jeffy --isolate" to go on there, or add --yes to commit on your own branch.',
    },
    inherited.length > 0 && {
      text: `${BACKLOG} has items that jeffy did not write: ${inherited.map(({ title }) => quote(title)).join(", ")}. Have the agent carry them out?`,
      hint: 'Add --yes if so. If not, move them under "## Proposed", from where "jeffy accept" takes single ones.',
    },
    // Between runs, the backlog is there to be edited.
    paths.some((file) => isFirstRun || file !== inRepository(project, BACKLOG)) && {
      text: `${dirt} (${describePaths(paths)}). Commit them as salvage?`,
      hint: "Commit or stash them, or add --yes.",
    },
    project.prefix !== "" && {
      text: `This folder is below the repository's root, and checkpoints will commit all of ${project.repo?.root}. Go on?`,
      hint: "Start from the root, or add --yes.",
    },
    nested.length > 0 && {
      text: `Another jeffy project lies inside or around this one (${describePaths(nested)}). Go on here?`,
      hint: "Start from that folder, or add --yes.",
    },
    command !== undefined &&
      !hasRunBefore(project, command) && {
        text: `${PLAN} names a verify command that you have not run here before: \`${command}\`. Run it with your rights?`,
        hint: "Read it, and add --yes if you trust it.",
      },
  ].filter((question) => question !== false);
}

function findNestedProjects({ prefix }: Project, { files }: Product): string[] {
  const own = prefix || ".";
  const contains = (outer: string, inner: string) => outer === "." || inner.startsWith(`${outer}/`);
  return [...files.keys()]
    .filter((file) => path.basename(file) === PLAN)
    .map((file) => path.dirname(file))
    .filter((folder) => [BACKLOG, JOURNAL].every((name) => files.has(path.join(folder, name))))
    .filter((folder) => contains(own, folder) || contains(folder, own));
}
