import path from "node:path";
import { ROUND_FILES } from "../formats/round-files.ts";
import type { ReviewerConfig } from "../formats/schemas/config.ts";
import type { AgentRunner } from "../reviewers/agent-runner.ts";
import { openAgentRunner } from "../reviewers/agent-runner.ts";
import { nativePrompt } from "../reviewers/instruction.ts";
import { invocationOf, writeInputs } from "../reviewers/invocation.ts";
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
import { findAltered, findTouched, markTime } from "../workspace/check.ts";
import { findCaseCollisions } from "../workspace/layout.ts";
import { emptyWorkspaces } from "../workspace/remove.ts";
import { type Assignment, assignReviewers } from "./assignments.ts";
import type { OnReviewEvent } from "./events.ts";
import type { PreparedReview } from "./prepare-review.ts";

export const NATIVE_PROMPT = "prompt.md";

export interface ReviewRun {
  reviewers: readonly ReviewerConfig[];
  /** Receives the packet and a folder per reviewer. It exists already. */
  folder: string;
  onEvent?: OnReviewEvent;
}

/** Builds the workspaces, starts all reviewers at once, and throws away the results of any whose workspace changed. */
export async function runReviewers(review: PreparedReview, run: ReviewRun, host: Host): Promise<Review[]> {
  const { reviewers, folder: roundFolder, onEvent } = run;
  sweepTempFolders();
  writePacket(review, roundFolder, host);
  const runner = await openAgentRunner(review.repo, reviewers, host, [path.dirname(roundFolder)]);
  return withTempFolder(async (tempFolder) => {
    const assignments = assignReviewers(
      review,
      reviewers,
      { roundFolder, tempFolder, sandboxOf: runner.sandboxOf },
      host,
    );
    await buildWorkspaces(review.repo, review.files, unique(assignments.map(({ copy }) => copy)), host.signal);
    const mark = markTime(tempFolder);
    onEvent?.({ type: "started", reviewers: reviewers.map(({ name }) => name) });
    // If one of them throws, the others must be gone before their workspace is.
    const failure = new AbortController();
    const reviewerHost = { ...host, signal: AbortSignal.any([host.signal, failure.signal]) };
    const runs = assignments.map(async (assignment) => {
      const outcome =
        assignment.reviewer.preset === "native"
          ? writeNativePrompt(assignment, review)
          : await runAssignment(runner, assignment, run, reviewerHost);
      onEvent?.({ type: "finished", record: outcome.record });
      return { assignment, outcome };
    });
    await Promise.allSettled(runs.map((run) => run.catch(() => failure.abort())));
    const outcomes = await Promise.all(runs);
    const changes = findChanges(assignments, review, mark);
    await emptyWorkspaces(
      review.files,
      [...changes].flatMap(([copy, changedPath]) => (changedPath === undefined ? [copy] : [])),
    );
    return outcomes.map(({ assignment, outcome }) =>
      discardIfChanged(outcome, assignment, changes.get(assignment.copy)),
    );
  });
}

/** Writes what the reviewers would get, and starts none. */
export async function writeDryRun(
  review: PreparedReview,
  { reviewers, folder }: ReviewRun,
  host: Host,
): Promise<Review[]> {
  writePacket(review, folder, host);
  await buildWorkspaces(
    review.repo,
    review.files,
    [{ folder: path.join(folder, ROUND_FILES.workspace), isPrivate: true, isKept: true }],
    host.signal,
  );
  const places = { roundFolder: folder, tempFolder: folder, sandboxOf: () => undefined };
  return assignReviewers(review, reviewers, places, host).map(({ reviewer, task, record }) => {
    writeInputs(task, invocationOf(reviewer, task));
    return { record: { ...record, reason: "dry run" } };
  });
}

function writePacket({ packet, brief, trees }: PreparedReview, folder: string, host: Host): void {
  const schema = schemaForReviewer({ hasStandpoint: false, verdictsOn: brief.verdictsOn ?? [] });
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

/** The first changed path of each copy. A native reviewer's is checked when its answer is recorded. */
function findChanges(assignments: readonly Assignment[], { files }: PreparedReview, mark: number) {
  const running = assignments.filter(({ reviewer }) => reviewer.preset !== "native");
  return new Map(
    unique(running.map(({ copy }) => copy)).map((copy) => {
      const wasWritable = running.some((assignment) => assignment.copy === copy && !assignment.isSandboxed);
      return [copy, findTouched(copy, files, mark) ?? (wasWritable ? findAltered(copy, files) : undefined)];
    }),
  );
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
