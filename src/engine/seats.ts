import path from "node:path";
import { ROUND_FILES } from "../formats/round-files.ts";
import type { ReviewerConfig } from "../formats/schemas/config.ts";
import type { ReviewerRecord } from "../formats/schemas/round.ts";
import { instructionFor } from "../reviewers/instruction.ts";
import { invocationOf } from "../reviewers/invocation.ts";
import { VENDORS } from "../reviewers/presets.ts";
import type { Expectation } from "../reviewers/result/check.ts";
import { schemaForReviewer } from "../reviewers/result/schema.ts";
import { startRecord } from "../reviewers/reviewer-record.ts";
import type { SandboxSupport } from "../reviewers/sandbox/probe.ts";
import type { AgentTask } from "../reviewers/vendor.ts";
import type { Host } from "../support/host.ts";
import type { WorkspaceCopy } from "../workspace/copy.ts";
import { type PreparedReview, standpointOf } from "./prepare-review.ts";

/** One reviewer's part in a round: what it is asked, where it works, and what holds it there. */
export interface Seat {
  reviewer: ReviewerConfig;
  record: ReviewerRecord;
  task: AgentTask;
  expected: Expectation;
  copy: WorkspaceCopy;
  bwrap?: string;
}

interface Venue {
  roundFolder: string;
  tempFolder: string;
  sandbox: SandboxSupport;
}

/** Reviewers that cannot write to their workspace share one. */
export function assignSeats(
  review: PreparedReview,
  reviewers: readonly ReviewerConfig[],
  venue: Venue,
  host: Host,
): Seat[] {
  const shared: WorkspaceCopy = { folder: path.join(venue.tempFolder, "shared"), isPrivate: false };
  return reviewers.map((reviewer) => {
    const standpoint = standpointOf(review.brief, reviewer.name);
    const expected = {
      head: review.brief.head.id,
      angles: review.policy.angles,
      hasStandpoint: standpoint !== undefined,
      verdictsOn: review.brief.verdictsOn ?? [],
    };
    const task: AgentTask = {
      access: "read",
      instruction: instructionFor(reviewer.name, standpoint),
      body: review.packet,
      schema: schemaForReviewer(expected),
      model: reviewer.model,
      effort: reviewer.effort,
      timeoutSeconds: reviewer.timeout_seconds,
      cwd: shared.folder,
      folder: path.join(venue.roundFolder, reviewer.name),
      host,
    };
    const bwrap = wantsSandbox(reviewer) && "bwrap" in venue.sandbox ? venue.sandbox.bwrap : undefined;
    const copy = ownCopy({ reviewer, task, bwrap }, review, venue) ?? shared;
    return {
      reviewer,
      record: startRecord(reviewer, standpoint),
      task: { ...task, cwd: copy.folder },
      expected,
      copy,
      bwrap,
    };
  });
}

export function wantsSandbox({ preset, sandbox }: ReviewerConfig): boolean {
  return preset !== "native" && sandbox !== "off";
}

/** A native reviewer answers after this process has gone, so its workspace stays in the round. */
export function nativeCopy(roundFolder: string, name: string): WorkspaceCopy {
  return { folder: path.join(roundFolder, name, ROUND_FILES.workspace), isPrivate: true, isKept: true };
}

function ownCopy(
  { reviewer, task, bwrap }: Pick<Seat, "reviewer" | "task" | "bwrap">,
  { files }: PreparedReview,
  venue: Venue,
): WorkspaceCopy | undefined {
  if (reviewer.preset === "native") return nativeCopy(venue.roundFolder, reviewer.name);
  const vendor = VENDORS.get(reviewer.preset);
  const isPrivate = !bwrap && (!vendor || vendor.canWrite === true);
  const renameInView = vendor?.renameInView;
  const rename =
    renameInView && files.some(({ entry }) => renameInView(entry.path) !== entry.path) ? renameInView : undefined;
  const addedFiles = invocationOf(reviewer, task).workspaceFiles;
  if (!isPrivate && !rename && !addedFiles) return undefined;
  return { folder: path.join(venue.tempFolder, `for-${reviewer.name}`), isPrivate, rename, addedFiles };
}
