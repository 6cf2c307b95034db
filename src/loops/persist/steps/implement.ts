import type { Job } from "../../../formats/schemas/persist.ts";
import { watchForMessage } from "../../../git/commit-message.ts";
import { truncate } from "../../../support/wording.ts";
import { isRed } from "../../shared/verify.ts";
import { work } from "../agents.ts";
import { CHANGED_NOTHING } from "../feedback.ts";
import { failAttempt } from "../jobs.ts";
import { askAboutMessage, keepWork } from "../keep-work.ts";
import { FAILURES_BEFORE_NEW_APPROACH } from "../next-step.ts";
import { readObjection } from "../objection.ts";
import { commitMessage } from "../prompts.ts";
import type { PersistEnding, PersistRun } from "../run.ts";

const MAX_SAID = 2000;

/** One attempt in the working tree, or the next of its queued tasks. Whatever happens, the files stay as they are left. */
export async function implement(run: PersistRun, job: Job): Promise<PersistEnding | undefined> {
  const { state, listener } = run;
  const queued = job.tasks.filter(({ status }) => status === "queued");
  const [task] = queued;
  const manner = job.streak >= FAILURES_BEFORE_NEW_APPROACH ? ", with a different approach" : "";
  const pace = task ? ", one task at a time" : "";
  listener.announce(`${job.id}: attempt ${job.failures.length + 1}${manner}${pace}.`, "detail");
  state.owns_changes = true;
  const result = await work(run, job, { part: task?.text });
  if (result.status === "unavailable") return undefined;
  if (result.status !== "worked") return reject(run, job, `The implementer did not finish: ${result.reason}`);
  job.said = truncate(result.said.trim(), MAX_SAID);
  const cause = readObjection(result.said);
  if (cause) {
    const said = result.said.trim().slice(-MAX_SAID);
    failAttempt(job, [`The implementer gave up, and the user was asked. It said: ${said}`]);
    return { kind: "stuck", cause, details: [said] };
  }
  if (task) task.status = "done";
  if (queued.length <= 1) job.phase = "commit";
  return undefined;
}

/** Commits an attempt, so that it can be judged. Commits that the implementer made by itself are kept too. */
export async function commitAttempt(run: PersistRun, job: Job): Promise<PersistEnding | undefined> {
  const { state } = run;
  const hasMessage = watchForMessage(run.repo);
  const refusal = await keepWork(run, commitMessage(state, job));
  if (refusal) return hasMessage() ? askAboutMessage(refusal) : reject(run, job, refusal);
  // The cause of a red check may lie outside the commit, such as a package that is installed by now.
  if (isRed(state.check)) state.check = undefined;
  const isFailedContent = state.head.tree === job.failed_on?.tree && !job.failed_on.was_red;
  if (isFailedContent && job.was_undecided) return askAboutUndecided(run, job);
  if (state.head.tree === state.base.tree || isFailedContent) return reject(run, job, CHANGED_NOTHING);
  job.phase = "judge";
  return undefined;
}

/** Neither the verifiers nor the implementer find fault with the work, so further attempts would be in vain. */
function askAboutUndecided(run: PersistRun, job: Job): PersistEnding {
  const lastVote = job.failures.findLast(({ reasons }) => !reasons.includes(CHANGED_NOTHING))?.reasons ?? [];
  reject(run, job, CHANGED_NOTHING);
  return { kind: "stuck", cause: "undecided", details: [...lastVote, CHANGED_NOTHING] };
}

function reject({ listener }: PersistRun, job: Job, reason: string): undefined {
  listener.announce(`${job.id}: ${reason.split("\n")[0]}`, "detail");
  failAttempt(job, [reason]);
}
