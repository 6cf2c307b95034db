import fs from "node:fs";
import path from "node:path";
import { refuseUnaddableTree } from "../../../git/checkpoint.ts";
import { lineEndingConversion } from "../../../git/local-settings.ts";
import { Refusal } from "../../../support/errors.ts";
import { ifExists } from "../../../support/files.ts";
import type { Host } from "../../../support/host.ts";
import { quote } from "../../../support/wording.ts";
import { findCommandProblem } from "../../shared/verify.ts";
import { refuseUnfitWorkingTree, withLockOrRefuse } from "../../shared/working-tree.ts";
import { lockProject } from "../memory.ts";
import type { Project } from "../project.ts";
import { readStateText } from "../state/files.ts";
import { describeOwner, readLoopState } from "../state/loop-state.ts";
import { LOOP_STATE, PLAN, RECORD_FOLDERS, STATE_DOCUMENTS, STATE_PATHS } from "../state/paths.ts";
import { readPlan } from "../state/plan.ts";
import type { LaunchRequest } from "./launch.ts";
import { requireStopHook } from "./stop-hook.ts";

/** Refuses a launch that could not work, and says how to mend it. */
export async function checkLaunch(project: Project, request: LaunchRequest, host: Host): Promise<void> {
  refuseUnfitStateFiles(project);
  await refuseLiveRun(project, host);
  await checkPlan(project, request, host);
  await checkGit(project);
  if (request.isHookDriven) requireStopHook(project.root, host);
}

async function refuseLiveRun(project: Project, { env }: Host): Promise<void> {
  const state = readLoopState(project.root);
  if (state && state.sessionId === env.CLAUDE_CODE_SESSION_ID) {
    throw new Refusal(`A run is under way in this project (this chat: ${describeOwner(state)}).`, {
      hint: 'Let it finish, or run "jeffy cancel".',
    });
  }
  // Tries the lock now, so that the user is not first asked about another loop's half-done files.
  await withLockOrRefuse(lockProject(project), async () => {});
}

/** Refuses state files that are links or of the wrong kind. A cloned project could use one to reach other files. */
function refuseUnfitStateFiles({ root }: Project): void {
  const folders = [...RECORD_FOLDERS, path.dirname(LOOP_STATE)];
  for (const name of [...folders, ...STATE_PATHS]) {
    const stats = ifExists(() => fs.lstatSync(path.join(root, name)));
    const kind = folders.includes(name) ? "folder" : "file";
    if (!stats || (kind === "folder" ? stats.isDirectory() : stats.isFile())) continue;
    throw new Refusal(`${name} is ${stats.isSymbolicLink() ? "a symbolic link" : `not a ${kind}`}.`, {
      hint: `Move it away, or replace it with a real ${kind}.`,
    });
  }
}

async function checkPlan({ root }: Project, { mode }: LaunchRequest, host: Host): Promise<void> {
  // Reading refuses a file that is not text, which is better now than in the middle of a run.
  const [text = ""] = STATE_DOCUMENTS.map((name) => readStateText(root, name));
  const plan = readPlan(text);
  if (text.trim() !== "" && plan.mode.toLowerCase() !== mode.toLowerCase()) {
    const flag = { improvement: "Leave out --highs", "high-hunt": "Add --highs" }[plan.mode.toLowerCase()];
    throw new Refusal(`The mode of ${PLAN} is ${quote(plan.mode)}, but this launch is ${mode}.`, {
      hint: `${flag ? `${flag}, or write` : "Write"} "${mode}" as the first word under "## Mode".`,
    });
  }
  const found = plan.command && (await findCommandProblem(plan.command, host));
  if (found) {
    throw new Refusal(`The verify command ${quote(plan.command ?? "")} ${found.problem}.`, {
      hint: `${found.fix} on the "Command:" line of ${PLAN}.`,
    });
  }
}

async function checkGit({ repo, root }: Project): Promise<void> {
  if (!repo) return;
  await refuseUnfitWorkingTree(repo, path.join(root, LOOP_STATE));
  const conversion = await lineEndingConversion(repo);
  if (conversion) {
    throw new Refusal(`core.autocrlf is ${conversion}, so a revert could rewrite line endings.`, {
      hint: "Run: git config core.autocrlf false",
    });
  }
  await refuseUnaddableTree(repo);
}
