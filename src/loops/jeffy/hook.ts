import path from "node:path";
import { UserError } from "../../support/errors.ts";
import { statIfExists } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { withoutCredentials } from "../../support/secrets.ts";
import { reserveWorkingTree } from "../shared/working-tree.ts";
import { advance, type CloseClaim, type Next } from "./advance.ts";
import { attachBudget, stopForBudget } from "./budget.ts";
import { endRun, releaseRun } from "./end-run.ts";
import { lockProject, readMemory } from "./memory.ts";
import { openProject } from "./project.ts";
import { type JeffyRun, remember } from "./run.ts";
import { readLoopState } from "./state/loop-state.ts";
import { LOOP_STATE } from "./state/paths.ts";
import { finishTurn } from "./steps/finish.ts";
import claimText from "./texts/claim.md?raw";

export const HOOK_TIMEOUT_SECONDS = 1800;
const WRITING_SECONDS = 45;
const UNKNOWN_RUN = `jeffy has no record of the run in ${LOOP_STATE}, and leaves it alone. "jeffy cancel" removes it.`;
const DAMAGED_RUN = "jeffy stopped: its state file is damaged, with no number at max_iterations. Start again.";

export const PROMISES = { Improvement: "JEFFY CONVERGED", "High-hunt": "JEFFY HUNT COMPLETE" };

export interface StopEvent {
  sessionId: string;
  lastMessage: string;
  transcriptPath: string;
}

/** What Claude Code reads: `reason` goes to the agent and keeps it going, and `systemMessage` to the user. */
export type HookReply = { decision: "block"; reason: string } | { systemMessage: string };

/** The other driver: called each time a chat ends its turn. Undefined if that chat has no run in `host.cwd`. */
export async function onStop(event: StopEvent, host: Host): Promise<HookReply | undefined> {
  const deadline = Date.now() + (HOOK_TIMEOUT_SECONDS - WRITING_SECONDS) * 1000;
  const state = readLoopState(host.cwd);
  // The original jeffy-loop has a file of the same name, without a run id, and a hook of its own.
  if (!state?.runId || event.sessionId === "" || state.sessionId !== event.sessionId) return undefined;
  const project = await openProject(host);
  const lock = lockProject(project);
  // A hook that is registered twice is started twice at once.
  if ("holder" in lock) return undefined;
  try {
    const memory = readMemory(project);
    if (memory?.run_id !== state.runId) return { systemMessage: UNKNOWN_RUN };
    // A run that 0.1.0 began has no reservation yet.
    if (project.repo) reserveWorkingTree(project.repo, path.join(project.root, LOOP_STATE));
    const run = { project, host, state, memory, deadline };
    attachBudget(run);
    if (state.budget > 0) return await reply(run, event);
    await releaseRun(run);
    return { systemMessage: DAMAGED_RUN };
  } finally {
    lock.release();
  }
}

async function reply(run: JeffyRun, event: StopEvent): Promise<HookReply> {
  const { turn, mode } = run.memory;
  const hasPromised = Object.values(PROMISES).some((words) =>
    event.lastMessage.includes(`<promise>${words}</promise>`),
  );
  const claim: CloseClaim = hasPromised ? "made" : turn?.kind === "claim" ? "implied" : "wanting";
  try {
    if (turn) await finishTurn(run, turn, { status: "answered", answer: await withoutCredentials(event.lastMessage) });
    const next = countChatTurn(run, await advance(run, claim));
    if (next.kind === "end") return { systemMessage: `jeffy\n${(await endRun(run, next.ending)).lines.join("\n")}` };
    if (next.kind === "claim")
      return { decision: "block", reason: `${claimText}\n<promise>${PROMISES[mode]}</promise>` };
    return { decision: "block", reason: `${next.instruction}\n${next.prompt.body}${contextAdvice(run, event)}` };
  } catch (error) {
    await releaseRun(run);
    if (error instanceof UserError)
      return { systemMessage: `jeffy stopped: ${error.message} ${error.hint ?? ""}`.trim() };
    throw error;
  }
}

/** The chat is the one agent that spar does not start. Each step that it is given counts as a call of unknown cost. */
function countChatTurn(run: JeffyRun, next: Next): Next {
  if (next.kind !== "turn") return next;
  try {
    run.host.meter?.begin();
    return next;
  } catch (error) {
    remember(run, { notes: next.notes });
    return { kind: "end", ending: stopForBudget(error) };
  }
}

function contextAdvice(run: JeffyRun, { transcriptPath }: StopEvent): string {
  const bytes = statIfExists(transcriptPath)?.size ?? 0;
  const first = run.memory.first_transcript_bytes || bytes;
  remember(run, { first_transcript_bytes: first });
  const { maxContextGrowth } = run.state;
  if (maxContextGrowth === 0 || bytes === first || bytes < first * maxContextGrowth) return "";
  return `\nThis chat has grown to ${(bytes / first).toFixed(1)} times its first size. Finish this step, and advise the user to wrap up: "jeffy cancel", then a new run in a new chat.\n`;
}
