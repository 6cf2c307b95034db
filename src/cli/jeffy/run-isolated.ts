import { openRepository } from "../../git/repository.ts";
import { openIsolation } from "../../loops/jeffy/isolated.ts";
import { launchCommandOf } from "../../loops/jeffy/launch/command-line.ts";
import { readMemory } from "../../loops/jeffy/memory.ts";
import { openProject } from "../../loops/jeffy/project.ts";
import {
  describeIsolation,
  discardIsolation,
  hasWorktree,
  hostIn,
  isIsolated,
  releaseIsolation,
} from "../../loops/shared/isolation.ts";
import type { Context } from "../context.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { type LaunchArguments, readRequest } from "./arguments.ts";
import { runJeffy } from "./run.ts";

/** `jeffy --isolate`. The worktree stays for as long as another run would have something to go on with. */
export async function runIsolated(args: LaunchArguments, context: Context): Promise<number> {
  const { focus } = readRequest(args, context.argv, false);
  const repo = await openRepository(context.host);
  if (await isIsolated(repo, "jeffy")) return runJeffy(args, context, false);
  const isolation = await openIsolation(repo, focus, context.host);
  const { branch, folder, isNew } = isolation;
  const host = hostIn(isolation, repo, context.host);
  const project = await openProject(host);
  context.stderr.line(`${isNew ? "Working" : "Going on"} on the branch ${branch}, in ${folder}`);
  try {
    const exitCode = await runJeffy(args, { ...context, host }, false);
    if (exitCode === EXIT_CODES.ok || exitCode === EXIT_CODES.degraded) await releaseIsolation(repo, isolation);
    else if (readMemory(project) && exitCode === EXIT_CODES.needsUser)
      context.stdout.line(`The state files are in the worktree. To go on there: ${await launchCommandOf(project)}`);
    return exitCode;
  } finally {
    if (isNew && !readMemory(project)) await discardIsolation(repo, isolation);
    else
      for (const line of describeIsolation(branch, hasWorktree(isolation) ? folder : undefined))
        context.stdout.line(line);
  }
}
