import path from "node:path";
import { ROUND_FILES } from "../formats/round-files.ts";
import type { ReviewerConfig } from "../formats/schemas/config.ts";
import { recordsFolderOf } from "../ledger/record-path.ts";
import { nativePrompt } from "../reviewers/instruction.ts";
import { invocationOf, writeInputs } from "../reviewers/invocation.ts";
import { schemaForReviewer } from "../reviewers/result/schema.ts";
import type { Review } from "../reviewers/reviewer-record.ts";
import { runReviewer } from "../reviewers/run-reviewer.ts";
import { probeSandbox, type SandboxSupport } from "../reviewers/sandbox/probe.ts";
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
import type { OnReviewEvent } from "./events.ts";
import type { PreparedReview } from "./prepare-review.ts";
import { assignSeats, type Seat, wantsSandbox } from "./seats.ts";

export const NATIVE_PROMPT = "prompt.md";

export interface Sitting {
  reviewers: readonly ReviewerConfig[];
  /** Receives the packet and a folder per reviewer. It exists already. */
  folder: string;
  onEvent?: OnReviewEvent;
}

/** Builds the workspaces, starts all reviewers at once, and throws away the results of any whose workspace changed. */
export async function runSeats(review: PreparedReview, sitting: Sitting, host: Host): Promise<Review[]> {
  const { reviewers, folder: roundFolder, onEvent } = sitting;
  sweepTempFolders();
  writePacket(review, roundFolder, host);
  const sandbox = await findSandbox(reviewers, host);
  return withTempFolder(async (tempFolder) => {
    const seats = assignSeats(review, reviewers, { roundFolder, tempFolder, sandbox }, host);
    await buildWorkspaces(review.repo, review.files, unique(seats.map(({ copy }) => copy)), host.signal);
    const mark = markTime(tempFolder);
    onEvent?.({ type: "started", reviewers: reviewers.map(({ name }) => name) });
    // If one of them throws, the others must be gone before their workspace is.
    const failure = new AbortController();
    const seatHost = { ...host, signal: AbortSignal.any([host.signal, failure.signal]) };
    const runs = seats.map(async (seat) => {
      const outcome = await runSeat(seat, review, sitting, seatHost);
      onEvent?.({ type: "finished", record: outcome.record });
      return { seat, outcome };
    });
    await Promise.allSettled(runs.map((run) => run.catch(() => failure.abort())));
    const outcomes = await Promise.all(runs);
    const changes = findChanges(seats, review, mark);
    await emptyWorkspaces(
      review.files,
      [...changes].flatMap(([copy, changedPath]) => (changedPath === undefined ? [copy] : [])),
    );
    return outcomes.map(({ seat, outcome }) => discardIfChanged(outcome, seat, changes.get(seat.copy)));
  });
}

/** Writes what the reviewers would get, and starts none. */
export async function rehearseSeats(
  review: PreparedReview,
  { reviewers, folder }: Sitting,
  host: Host,
): Promise<Review[]> {
  writePacket(review, folder, host);
  await buildWorkspaces(
    review.repo,
    review.files,
    [{ folder: path.join(folder, ROUND_FILES.workspace), isPrivate: true, isKept: true }],
    host.signal,
  );
  const venue = { roundFolder: folder, tempFolder: folder, sandbox: { problem: "dry run" } };
  return assignSeats(review, reviewers, venue, host).map(({ reviewer, task, record }) => {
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

async function findSandbox(reviewers: readonly ReviewerConfig[], host: Host): Promise<SandboxSupport> {
  if (!reviewers.some(wantsSandbox)) return { problem: "no reviewer wants it" };
  const support = await probeSandbox(host.env);
  if ("problem" in support) host.notify(`There is no OS sandbox for the reviewers: ${support.problem}.`);
  return support;
}

async function runSeat(seat: Seat, review: PreparedReview, { folder, onEvent }: Sitting, host: Host): Promise<Review> {
  const { reviewer, record, task, bwrap } = seat;
  if (reviewer.preset === "native") return awaitHost(seat, review);
  // Only the sandbox can take the network away.
  if (!bwrap && (reviewer.sandbox === "required" || reviewer.network === false)) {
    return {
      record: {
        ...record,
        status: "unavailable",
        reason: "its configuration needs the OS sandbox, which is off or does not work here",
      },
    };
  }
  const { root, gitDir, commonDir } = review.repo;
  const mainWorktree = path.basename(commonDir) === ".git" ? [path.dirname(commonDir)] : [];
  const privatePaths = [root, gitDir, commonDir, ...mainWorktree, recordsFolderOf(root), path.dirname(folder)];
  const onActivity = (text: string) =>
    onEvent?.({ type: "activity", reviewer: reviewer.name, text: text.replaceAll(`${task.cwd}/`, "") });
  return runReviewer(
    { agent: reviewer, task, sandbox: bwrap ? { bwrap, privatePaths } : undefined, onActivity },
    record,
    seat.expected,
    host,
  );
}

function awaitHost({ reviewer, task, record }: Seat, { brief }: PreparedReview): Review {
  const invocation = invocationOf(reviewer, task);
  const places = { workspace: task.cwd, schemaFile: path.join(task.folder, AGENT_FILES.schema) };
  writeInputs(task, { ...invocation, files: { [NATIVE_PROMPT]: nativePrompt(invocation.input, places) } });
  const digest = digestOf([brief.base.tree, brief.head.tree]);
  return { record: { ...record, status: "pending", reason: "waiting for spar record", workspace_digest: digest } };
}

/** The first changed path of each copy. A native reviewer's is checked when its answer is recorded. */
function findChanges(seats: readonly Seat[], { files }: PreparedReview, mark: number) {
  const running = seats.filter(({ reviewer }) => reviewer.preset !== "native");
  return new Map(
    unique(running.map(({ copy }) => copy)).map((copy) => {
      const wasWritable = running.some((seat) => seat.copy === copy && !seat.bwrap);
      return [copy, findTouched(copy, files, mark) ?? (wasWritable ? findAltered(copy, files) : undefined)];
    }),
  );
}

function discardIfChanged(review: Review, seat: Seat, changedPath: string | undefined): Review {
  if (changedPath === undefined) return review;
  const { observed_model, fallback_used, sandbox, elapsed_seconds, attempts, usage } = review.record;
  const ran = { observed_model, fallback_used, sandbox, elapsed_seconds, attempts, usage };
  return {
    record: {
      ...seat.record,
      ...ran,
      status: "workspace_modified",
      reason: `${quote(changedPath)} changed in its workspace`,
    },
  };
}
