import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import tasksSchema from "../../../../schemas/persist-tasks.schema.json" with { type: "json" };
import { defineFormat } from "../../../formats/format.ts";
import type { ReviewerConfig } from "../../../formats/schemas/config.ts";
import type { Job, JobTask, TasksAnswer } from "../../../formats/schemas/persist.ts";
import { type Repo, withSignal } from "../../../git/repository.ts";
import { snapshotTree } from "../../../git/snapshot.ts";
import { applyTree, mergeTrees, openTaskWorktree, removeTaskWorktree } from "../../../git/task-worktrees.ts";
import { findWithheld } from "../../../git/withheld/find-withheld.ts";
import { makePrivateFolder } from "../../../support/files.ts";
import { countOf } from "../../../support/wording.ts";
import { ask, briefingFor, remainingImplementers, work } from "../agents.ts";
import { readObjection } from "../objection.ts";
import type { PersistRun } from "../run.ts";
import { saveState } from "../store.ts";
import splitText from "../texts/split.md?raw";

const tasksFormat = defineFormat<TasksAnswer>(tasksSchema);

/** Has the criterion split into tasks. That only saves time, so without a usable answer it is built in one piece. */
export async function splitJob(run: PersistRun, job: Job): Promise<undefined> {
  const instruction = `${splitText}Up to ${run.state.options.jobs} parts can be built at once.`;
  const answer = await ask(run, { instruction, body: await briefingFor(run, job) }, tasksFormat);
  if (answer.status === "unavailable") return;
  const texts = answer.status === "answered" && answer.value.tasks.length > 1 ? answer.value.tasks : [];
  // Not under .git, where the vendors' CLIs refuse to write; and not removed after a kill, so that no work is lost.
  const newWorktree = () => path.join(os.tmpdir(), `spar-task-${randomUUID()}`);
  job.tasks = texts.map((text) => ({ text, status: "open", worktree: newWorktree() }));
  job.phase = texts.length > 0 ? "parallel" : "implement";
}

/** Builds the next tasks at once. The implementers take them in turn. */
export async function buildTasks(run: PersistRun, job: Job): Promise<undefined> {
  const { state, repo, listener } = run;
  const tasks = job.tasks.filter(({ status }) => status === "open").slice(0, state.options.jobs);
  const agents = remainingImplementers(run);
  listener.announce(`${job.id}: ${countOf(tasks.length, "task")} side by side.`, "detail");
  const places: { task: JobTask; checkout: Repo }[] = [];
  // One after the other, because git reads the list of worktrees while it adds one.
  for (const task of tasks) {
    makePrivateFolder(task.worktree ?? "");
    const checkout = await openTaskWorktree(repo, task.worktree ?? "", state.head.id);
    // A task that is built is recorded, even if the time runs out just then.
    places.push({ task, checkout: withSignal(checkout, undefined) });
  }
  const builds = places.map((place, index) => buildTask(run, job, place, agents[index % agents.length]));
  await Promise.allSettled(builds);
  await Promise.all(builds);
}

/** Brings the tasks' work into the working tree. A task that conflicts is done again there, after the others. */
export async function mergeTasks({ state, repo, store, listener }: PersistRun, job: Job): Promise<undefined> {
  let tree = state.head.tree;
  const merged: JobTask[] = [];
  for (const task of job.tasks) {
    const next = task.status === "built" && task.tree && (await mergeTrees(repo, state.head, tree, task.tree));
    if (!next || (await wouldReplaceWithheld(repo, state.head.tree, next))) continue;
    tree = next;
    merged.push(task);
  }
  state.owns_changes = true;
  saveState(store, state);
  // These two are not cancelled, so that the files and the state agree on which tasks are merged.
  const isApplied = await applyTree(withSignal(repo, undefined), state.head, tree);
  await removeWorktrees(withSignal(repo, undefined), job);
  for (const task of job.tasks) task.status = isApplied && merged.includes(task) ? "done" : "queued";
  const left = job.tasks.filter(({ status }) => status === "queued").length;
  if (left > 0) listener.announce(`${job.id}: ${countOf(left, "task")} could not be merged.`, "detail");
  job.phase = left > 0 ? "implement" : "commit";
}

export async function removeWorktrees(repo: Repo, { tasks }: Job): Promise<void> {
  for (const { worktree } of tasks) if (worktree) await removeTaskWorktree(repo, worktree);
}

/** git overwrites an ignored file without asking, such as the user's own `.env`. */
async function wouldReplaceWithheld(repo: Repo, base: string, tree: string): Promise<boolean> {
  const withheld = await findWithheld(repo, base, tree);
  return withheld.some((file) => file.version === "" && fs.existsSync(path.join(repo.root, file.path)));
}

async function buildTask(
  run: PersistRun,
  job: Job,
  { task, checkout }: { task: JobTask; checkout: Repo },
  agent: ReviewerConfig | undefined,
): Promise<void> {
  const result = await work(run, job, { agent, cwd: checkout.root, part: task.text });
  // What blocks a task may be that its worktree lacks the ignored files, so it is tried in the working tree.
  if (result.status === "worked" && !readObjection(result.said))
    Object.assign(task, { tree: await snapshotTree(checkout, "worktree"), status: "built" });
  else if (result.status !== "unavailable") task.status = "queued";
  saveState(run.store, run.state);
}
