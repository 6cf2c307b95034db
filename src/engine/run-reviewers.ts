import path from "node:path";
import { ROUND_FILES } from "../formats/round-files.ts";
import type { ReviewerConfig } from "../formats/schemas/config.ts";
import { type Brief, rechecksAskedOf, referenceOf } from "../packet/brief.ts";
import type { AgentRunner } from "../reviewers/agent-runner.ts";
import { openAgentRunner } from "../reviewers/agent-runner.ts";
import { nativePrompt } from "../reviewers/instruction.ts";
import { invocationOf, writeInputs } from "../reviewers/invocation.ts";
import { INTERRUPTED } from "../reviewers/outcome.ts";
import { reportsCost } from "../reviewers/presets.ts";
import { schemaForReviewer } from "../reviewers/result/schema.ts";
import { type Review, startRecord } from "../reviewers/reviewer-record.ts";
import { runReviewer } from "../reviewers/run-reviewer.ts";
import { AGENT_FILES } from "../reviewers/vendor.ts";
import { unique } from "../support/collections.ts";
import { writeFileAtomic } from "../support/files.ts";
import { digestOf } from "../support/hash.ts";
import type { Host } from "../support/host.ts";
import { formatJson } from "../support/json.ts";
import { makeLanes } from "../support/lanes.ts";
import { sweepTempFolders, withTempFolder } from "../support/temp-folder.ts";
import { quote } from "../support/wording.ts";
import { buildWorkspaces } from "../workspace/build.ts";
import { findCaseCollisions } from "../workspace/layout.ts";
import type { ReviewRun } from "./assignments.ts";
import { type Assignment, assignReviewers } from "./assignments.ts";
import { guardWorkspaces } from "./guard-workspaces.ts";
import { joinParts } from "./parts/join-parts.ts";
import type { PlannedPart } from "./parts/plan-parts.ts";
import { type PreparedReview, standpointOf } from "./prepare-review.ts";

export const NATIVE_PROMPT = "prompt.md";
// For each reviewer. More would run into its provider's rate limit.
const PARTS_AT_ONCE = 3;

/**
 * Builds the workspaces, starts all reviewers at once, and throws away the results of any whose workspace changed.
 * Each time that one completes, or a part of one, `onProgress` gets all reviews as they would stand if the run ended there.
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
    const calls = new Map<Assignment, Review>();
    for (const each of assignments)
      calls.set(each, { record: { ...each.record, status: "failed", reason: INTERRUPTED } });
    const reviewOf = (reviewer: ReviewerConfig) => joinCalls(reviewer, calls, run, review.brief);
    // Half of a review decides nothing, so none of its calls starts unless the budget has room for all.
    const metered = assignments.filter(({ reviewer }) => reviewer.preset !== "native");
    const release = host.meter?.reserve(metered.map(({ reviewer }) => ({ isPriced: reportsCost(reviewer) })));
    const started = reviewers.flatMap(({ name, preset }) => (preset === "native" ? [] : name));
    if (started.length > 0) onEvent?.({ type: "started", reviewers: started });
    // If one of them throws, the others must be gone before their workspace is.
    const failure = new AbortController();
    const reviewerHost = { ...host, signal: AbortSignal.any([host.signal, failure.signal]) };
    async function call(assignment: Assignment): Promise<void> {
      const isNative = assignment.reviewer.preset === "native";
      const start = () =>
        isNative ? writeNativePrompt(assignment, review) : runAssignment(runner, assignment, run, reviewerHost);
      // An answer from a changed workspace would be paid for and thrown away.
      const outcome = guard.hasChanged(assignment) ? { record: assignment.record } : await start();
      const checked = discardIfChanged(outcome, assignment, guard.checkNow(assignment));
      calls.set(assignment, checked);
      if (checked.result) await onProgress?.(reviewers.map(reviewOf));
    }
    const runs = reviewers.map(async (reviewer) => {
      const inLane = makeLanes(PARTS_AT_ONCE);
      const own = assignments.filter((assignment) => assignment.reviewer === reviewer);
      await allOrAbort(
        own.map((assignment) => inLane(() => call(assignment))),
        failure,
      );
      onEvent?.({ type: "finished", record: reviewOf(reviewer).record });
    });
    await allOrAbort(runs, failure).finally(release);
    const lateChanges = await guard.finish();
    for (const [assignment, checked] of calls)
      calls.set(assignment, discardIfChanged(checked, assignment, lateChanges.get(assignment.copy)));
    return reviewers.map(reviewOf);
  });
}

/** Aborts at the first error, and throws it when all have ended. */
async function allOrAbort(work: readonly Promise<void>[], failure: AbortController): Promise<void> {
  await Promise.all(work.map((each) => each.catch(() => failure.abort())));
  await Promise.all(work);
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
  const calls = new Map<Assignment, Review>();
  for (const assignment of assignReviewers(review, run, places, host)) {
    const { reviewer, task, record } = assignment;
    writeInputs(task, invocationOf(reviewer, task));
    calls.set(assignment, { record: { ...record, reason: "dry run" } });
  }
  return run.reviewers.map((reviewer) => joinCalls(reviewer, calls, run, review.brief));
}

/** A reviewer's review: its one call, or its parts together. */
function joinCalls(
  reviewer: ReviewerConfig,
  calls: ReadonlyMap<Assignment, Review>,
  run: ReviewRun,
  brief: Brief,
): Review {
  const callFor = (part?: PlannedPart) =>
    [...calls].find(([assignment]) => assignment.reviewer === reviewer && assignment.part === part)?.[1];
  const parts = run.parts.get(reviewer.name)?.map((part) => ({ part, review: callFor(part) })) ?? [];
  return callFor() ?? joinParts(startRecord(reviewer, standpointOf(brief, reviewer.name)), parts, brief);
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
  const { reviewer, part, record, task, expected } = assignment;
  const where = part ? `part ${part.number} of ${part.of}: ` : "";
  const onActivity = (text: string) =>
    onEvent?.({ type: "activity", reviewer: reviewer.name, text: where + text.replaceAll(`${task.cwd}/`, "") });
  return runReviewer(runner, { agent: reviewer, task, onActivity, isReserved: true }, record, expected, host);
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
