import path from "node:path";
import { ROUND_FILES } from "../formats/round-files.ts";
import { rechecksAskedOf, referenceOf } from "../packet/brief.ts";
import type { AgentRunner } from "../reviewers/agent-runner.ts";
import { openAgentRunner } from "../reviewers/agent-runner.ts";
import { nativePrompt } from "../reviewers/instruction.ts";
import { invocationOf, writeInputs } from "../reviewers/invocation.ts";
import { INTERRUPTED } from "../reviewers/outcome.ts";
import { schemaForReviewer } from "../reviewers/result/schema.ts";
import type { Review } from "../reviewers/reviewer-record.ts";
import { runReviewer } from "../reviewers/run-reviewer.ts";
import { AGENT_FILES } from "../reviewers/vendor.ts";
import { unique } from "../support/collections.ts";
import { writeFileAtomic } from "../support/files.ts";
import { digestOf } from "../support/hash.ts";
import type { Host } from "../support/host.ts";
import { formatJson } from "../support/json.ts";
import { sweepTempFolders, withTempFolder } from "../support/temp-folder.ts";
import { quote } from "../support/wording.ts";
import { buildWorkspaces } from "../workspace/build.ts";
import { findCaseCollisions } from "../workspace/layout.ts";
import type { ReviewRun } from "./assignments.ts";
import { type Assignment, assignReviewers } from "./assignments.ts";
import { guardWorkspaces } from "./guard-workspaces.ts";
import type { PreparedReview } from "./prepare-review.ts";

export const NATIVE_PROMPT = "prompt.md";

/**
 * Builds the workspaces, starts all reviewers at once, and throws away the results of any whose workspace changed.
 * Each time that one completes, `onProgress` gets all reviews as they would stand if the run ended there.
 */
export async function runReviewers(
  review: PreparedReview,
  run: ReviewRun,
  host: Host,
  onProgress?: (reviews: Review[]) => Promise<void>,
): Promise<Review[]> {
  const { reviewers, folder: roundFolder, onEvent } = run;
  sweepTempFolders();
  writePacket(review, roundFolder, host);
  const runner = await openAgentRunner(review.repo, reviewers, host, [path.dirname(roundFolder)]);
  return withTempFolder(async (tempFolder) => {
    const assignments = assignReviewers(review, run, { roundFolder, tempFolder, sandboxOf: runner.sandboxOf }, host);
    await buildWorkspaces(review.repo, review.files, unique(assignments.map(({ copy }) => copy)), host.signal);
    const guard = guardWorkspaces(assignments, review.files, tempFolder);
    const reviews = assignments.map(
      ({ record }): Review => ({ record: { ...record, status: "failed", reason: INTERRUPTED } }),
    );
    const started = reviewers.flatMap(({ name, preset }) => (preset === "native" ? [] : name));
    if (started.length > 0) onEvent?.({ type: "started", reviewers: started });
    // If one of them throws, the others must be gone before their workspace is.
    const failure = new AbortController();
    const reviewerHost = { ...host, signal: AbortSignal.any([host.signal, failure.signal]) };
    const runs = assignments.map(async (assignment, index) => {
      const isNative = assignment.reviewer.preset === "native";
      const outcome = isNative
        ? writeNativePrompt(assignment, review)
        : await runAssignment(runner, assignment, run, reviewerHost);
      const checked = discardIfChanged(outcome, assignment, guard.checkNow(assignment));
      reviews[index] = checked;
      if (checked.result) await onProgress?.([...reviews]);
      onEvent?.({ type: "finished", record: checked.record });
      return { assignment, checked };
    });
    await Promise.allSettled(runs.map((each) => each.catch(() => failure.abort())));
    const outcomes = await Promise.all(runs);
    const lateChanges = await guard.finish();
    return outcomes.map(({ assignment, checked }) =>
      discardIfChanged(checked, assignment, lateChanges.get(assignment.copy)),
    );
  });
}

/** Writes what the reviewers would get, and starts none. */
export async function writeDryRun(review: PreparedReview, run: ReviewRun, host: Host): Promise<Review[]> {
  const { folder } = run;
  writePacket(review, folder, host);
  await buildWorkspaces(
    review.repo,
    review.files,
    [{ folder: path.join(folder, ROUND_FILES.workspace), isPrivate: true, isKept: true }],
    host.signal,
  );
  const places = { roundFolder: folder, tempFolder: folder, sandboxOf: () => undefined };
  return assignReviewers(review, run, places, host).map(({ reviewer, task, record }) => {
    writeInputs(task, invocationOf(reviewer, task));
    return { record: { ...record, reason: "dry run" } };
  });
}

function writePacket({ packet, brief, trees }: PreparedReview, folder: string, host: Host): void {
  const schema = schemaForReviewer({
    hasStandpoint: false,
    verdictsOn: brief.verdictsOn ?? [],
    rechecksOn: rechecksAskedOf(brief).map(referenceOf),
  });
  writeFileAtomic(path.join(folder, ROUND_FILES.packet), packet);
  writeFileAtomic(path.join(folder, ROUND_FILES.schema), formatJson(schema));
  for (const pair of findCaseCollisions(trees.head).slice(0, 5)) {
    host.notify(`${pair.map(quote).join(" and ")} are one file on a case-insensitive disk.`);
  }
}

function runAssignment(
  runner: AgentRunner,
  assignment: Assignment,
  { onEvent }: ReviewRun,
  host: Host,
): Promise<Review> {
  const { reviewer, record, task, expected } = assignment;
  const onActivity = (text: string) =>
    onEvent?.({ type: "activity", reviewer: reviewer.name, text: text.replaceAll(`${task.cwd}/`, "") });
  return runReviewer(runner, { agent: reviewer, task, onActivity }, record, expected, host);
}

/** A native reviewer is the host agent's subagent, so it stays pending until `spar record` brings its answer. */
function writeNativePrompt({ reviewer, task, record }: Assignment, { brief }: PreparedReview): Review {
  const invocation = invocationOf(reviewer, task);
  const places = { workspace: task.cwd, schemaFile: path.join(task.folder, AGENT_FILES.schema) };
  writeInputs(task, { ...invocation, files: { [NATIVE_PROMPT]: nativePrompt(invocation.input, places) } });
  const digest = digestOf([brief.base.tree, brief.head.tree]);
  return { record: { ...record, status: "pending", reason: "waiting for spar record", workspace_digest: digest } };
}

function discardIfChanged(review: Review, assignment: Assignment, changedPath: string | undefined): Review {
  if (changedPath === undefined) return review;
  const { observed_model, fallback_used, sandbox, elapsed_seconds, attempts, usage } = review.record;
  const ran = { observed_model, fallback_used, sandbox, elapsed_seconds, attempts, usage };
  return {
    record: {
      ...assignment.record,
      ...ran,
      status: "workspace_modified",
      reason: `${quote(changedPath)} changed in its workspace`,
    },
  };
}
