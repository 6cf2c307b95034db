import type { PlannedFile } from "./files.ts";
import type { CiReviewer } from "./reviewers.ts";
import type { SparSource } from "./source/source.ts";

export const FORGES = ["github", "gitlab"] as const;
export type ForgeName = (typeof FORGES)[number];

export interface SetupChoices {
  /** The top of the working tree. */
  root: string;
  source: SparSource;
  /** None if authors review on their own machines. */
  reviewers: readonly CiReviewer[];
}

/** What a forge needs: files, and things that only a person can do in its settings. */
export interface ForgeSetup {
  files: PlannedFile[];
  /** The one of them that holds the check. */
  jobFile: string;
  /** What has to be done before they are committed. */
  firstSteps: string[];
  secrets: string[];
  /** How to get the change merged, and then to make the check binding. */
  lastSteps: string[];
}
