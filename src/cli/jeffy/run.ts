import path from "node:path";
import type { Mode } from "../../formats/schemas/jeffy.ts";
import { drive } from "../../loops/jeffy/drive.ts";
import { endOrphanedAgent } from "../../loops/jeffy/end-run.ts";
import { isClose, needsUser } from "../../loops/jeffy/endings.ts";
import { checkLaunch } from "../../loops/jeffy/launch/checks.ts";
import { describeLaunch, launch } from "../../loops/jeffy/launch/launch.ts";
import { findOtherRuns, findQuestions, type LaunchQuestion } from "../../loops/jeffy/launch/questions.ts";
import { lockProject } from "../../loops/jeffy/memory.ts";
import { withPausedRun } from "../../loops/jeffy/pause.ts";
import { openProject, type Project } from "../../loops/jeffy/project.ts";
import type { JeffyReport } from "../../loops/jeffy/report.ts";
import { LOOP_STATE } from "../../loops/jeffy/state/paths.ts";
import { findImplementers } from "../../loops/shared/implementer.ts";
import { refuseUnfitWorkingTree, withLockOrRefuse } from "../../loops/shared/working-tree.ts";
import { oneLine } from "../../support/safe-text.ts";
import { withActivity } from "../activity.ts";
import type { Context } from "../context.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { confirm } from "../prompts.ts";
import { styled } from "../terminal.ts";
import { type LaunchArguments, readRequest } from "./arguments.ts";

/** Launches a run, and drives it too unless the Stop hook will. */
export async function runJeffy(args: LaunchArguments, context: Context, isHookDriven: boolean): Promise<number> {
  const { stdout, stderr } = context;
  const host = { ...context.host, notify: (text: string) => stderr.line(oneLine(text)) };
  const typed = readRequest(args, context.argv, isHookDriven);
  const project = await openProject(host);
  const request = withPausedRun(project, typed);
  await endOrphanedAgent(project);
  await checkLaunch(project, request, host);
  const implementer = isHookDriven ? undefined : findImplementers(host, args.implementer)[0];
  const banner = await describeLaunch(project, request, host, implementer);
  if (!(await askFirst(project, request.mode, args.yes === true, context))) return EXIT_CODES.needsUser;
  return withLockOrRefuse(lockProject(project), async () => {
    // Another loop may have reserved the tree while the user was asked.
    if (project.repo) await refuseUnfitWorkingTree(project.repo, path.join(project.root, LOOP_STATE));
    for (const line of banner) host.notify(line);
    const run = await launch(project, request, host);
    if (!implementer) {
      stdout.line("The run is ready. End your turn now, and the Stop hook will give you the first step.");
      stdout.line(`The hook finds the run only if this chat was opened in ${oneLine(project.root)}.`);
      return EXIT_CODES.ok;
    }
    const report = await withActivity(stderr, (onActivity) => drive({ ...run, onActivity }, implementer));
    const [headline = "", ...details] = report.lines;
    stdout.line(styled(exitCodeOf(report) === EXIT_CODES.ok ? "green" : "yellow", oneLine(headline)));
    for (const line of details) stdout.line(line);
    return exitCodeOf(report);
  });
}

/** False if the run may not begin. */
async function askFirst(project: Project, mode: Mode, hasAgreed: boolean, context: Context): Promise<boolean> {
  for (const other of findOtherRuns(project, context.host)) {
    if (!(await ask([other], context))) return false;
    context.stderr.line(await other.remove());
  }
  return hasAgreed || ask(await findQuestions(project, mode, context.host), context);
}

/** Whether the user agrees to every question. Without a terminal it prints them all, for one `--yes` to answer. */
async function ask(questions: readonly LaunchQuestion[], { isInteractive, stdout, host }: Context): Promise<boolean> {
  for (const { text, hint } of questions) {
    if (isInteractive && !(await confirm(oneLine(text), host, false))) return false;
    if (!isInteractive) stdout.line(oneLine(text), "\n", styled("cyan", "hint: "), hint);
  }
  return isInteractive || questions.length === 0;
}

function exitCodeOf({ ending }: JeffyReport): number {
  if (needsUser(ending)) return EXIT_CODES.needsUser;
  if (!isClose(ending)) return EXIT_CODES.unfinished;
  return ending.isUnevaluated ? EXIT_CODES.degraded : EXIT_CODES.ok;
}
