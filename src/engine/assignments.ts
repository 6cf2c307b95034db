import path from "node:path";
import { partFolderName, ROUND_FILES } from "../formats/round-files.ts";
import type { ReviewerConfig } from "../formats/schemas/config.ts";
import type { ReviewerRecord } from "../formats/schemas/round.ts";
import { rechecksAskedOf, referenceOf } from "../packet/brief.ts";
import type { AgentRunner } from "../reviewers/agent-runner.ts";
import { instructionFor } from "../reviewers/instruction.ts";
import { invocationOf } from "../reviewers/invocation.ts";
import { VENDORS } from "../reviewers/presets.ts";
import type { Expectation } from "../reviewers/result/check.ts";
import { schemaForReviewer } from "../reviewers/result/schema.ts";
import { startRecord } from "../reviewers/reviewer-record.ts";
import type { AgentTask } from "../reviewers/vendor.ts";
import { renameInView, SEARCH_EVERYTHING } from "../reviewers/view.ts";
import type { Host } from "../support/host.ts";
import type { WorkspaceCopy } from "../workspace/copy.ts";
import type { OnReviewEvent } from "./events.ts";
import type { PartsPlan, PlannedPart } from "./parts/plan-parts.ts";
import { type PreparedReview, standpointOf } from "./prepare-review.ts";

/** One call of a reviewer: what it is asked, where it works, and what holds it there. */
export interface Assignment {
  reviewer: ReviewerConfig;
  /** Set if it gets the packet in parts. */
  part?: PlannedPart;
  record: ReviewerRecord;
  task: AgentTask;
  expected: Expectation;
  copy: WorkspaceCopy;
  isSandboxed: boolean;
}

export interface ReviewRun {
  reviewers: readonly ReviewerConfig[];
  parts: PartsPlan;
  /** Receives the packet and a folder per reviewer. It exists already. */
  folder: string;
  /** By reviewer: why its last answer to this packet could not be used. */
  earlierProblems?: ReadonlyMap<string, string>;
  onEvent?: OnReviewEvent;
}

interface RunPlaces extends Pick<AgentRunner, "sandboxOf"> {
  roundFolder: string;
  tempFolder: string;
}

/** Gives each reviewer its tasks and its workspace. Those that cannot write to a workspace share one. */
export function assignReviewers(
  review: PreparedReview,
  { reviewers, parts, earlierProblems }: Pick<ReviewRun, "reviewers" | "parts" | "earlierProblems">,
  places: RunPlaces,
  host: Host,
): Assignment[] {
  const shared: WorkspaceCopy = {
    folder: path.join(places.tempFolder, "shared"),
    isPrivate: false,
    addedFiles: SEARCH_EVERYTHING,
  };
  const copies = new Map<string, WorkspaceCopy>();
  const calls = reviewers.flatMap((reviewer): Pick<Assignment, "reviewer" | "part">[] => {
    const missing = parts.get(reviewer.name)?.filter(({ kept }) => !kept);
    return missing?.map((part) => ({ reviewer, part })) ?? [{ reviewer }];
  });
  return calls.map(({ reviewer, part }) => {
    const standpoint = standpointOf(review.brief, reviewer.name);
    const expected = {
      head: review.brief.head.id,
      angles: review.policy.angles,
      hasStandpoint: standpoint !== undefined,
      verdictsOn: review.brief.verdictsOn ?? [],
      rechecksOn: rechecksAskedOf(review.brief).map(referenceOf),
    };
    const task: AgentTask = {
      access: "read",
      instruction: instructionFor(reviewer.name, standpoint, earlierProblems?.get(reviewer.name)),
      body: part?.text ?? review.packet,
      schema: schemaForReviewer(expected),
      model: reviewer.model,
      effort: reviewer.effort,
      timeoutSeconds: reviewer.timeout_seconds,
      cwd: shared.folder,
      folder: path.join(places.roundFolder, reviewer.name, part ? partFolderName(part.number) : ""),
      host,
    };
    const isSandboxed = places.sandboxOf(reviewer) !== undefined;
    const wanted = ownCopy({ reviewer, part, task, isSandboxed }, review, places) ?? shared;
    const copy = copies.get(wanted.folder) ?? wanted;
    copies.set(copy.folder, copy);
    return {
      reviewer,
      part,
      record: startRecord(reviewer, standpoint),
      task: { ...task, cwd: copy.folder },
      expected,
      copy,
      isSandboxed,
    };
  });
}

/** A native reviewer answers after this process has gone, so its workspace stays in the round. */
export function nativeCopy(roundFolder: string, name: string): WorkspaceCopy {
  return { folder: path.join(roundFolder, name, ROUND_FILES.workspace), isPrivate: true, isKept: true };
}

function ownCopy(
  { reviewer, part, task, isSandboxed }: Pick<Assignment, "reviewer" | "part" | "task" | "isSandboxed">,
  { files }: PreparedReview,
  places: RunPlaces,
): WorkspaceCopy | undefined {
  if (reviewer.preset === "native") return nativeCopy(places.roundFolder, reviewer.name);
  const vendor = VENDORS.get(reviewer.preset);
  const isPrivate = !isSandboxed && (!vendor || vendor.canWrite === true);
  const inView = vendor && renameInView(vendor);
  const rename = inView && files.some(({ entry }) => inView(entry.path) !== entry.path) ? inView : undefined;
  const { workspaceFiles } = invocationOf(reviewer, task);
  if (!isPrivate && !rename && !workspaceFiles) return undefined;
  // A reviewer's parts share its copy, unless each has its packet there.
  const prefix = part && workspaceFiles ? `${partFolderName(part.number)}-` : "";
  const addedFiles = { ...SEARCH_EVERYTHING, ...workspaceFiles };
  return { folder: path.join(places.tempFolder, `${prefix}for-${reviewer.name}`), isPrivate, rename, addedFiles };
}
