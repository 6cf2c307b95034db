import type { ReviewerIdentity } from "../../formats/schemas/config.ts";
import type { CapGroup, Disposition, Stage } from "../../formats/vocabulary.ts";
import type { TextField } from "../../ledger/disposition-rules.ts";
import type { CapUse } from "../caps.ts";

/** Something that the user can do next. command-line.ts turns it into a command. */
export type StepAction =
  | { kind: "run"; stage?: Stage; base?: string; head?: string; policyFrom?: string }
  | { kind: "name-base"; branch?: string }
  | { kind: "gate" | "doctor" | "cap-report" | "restart" | "appeal" | "close-fixed" }
  | { kind: "extend"; stage: CapGroup; by: number }
  | { kind: "record" | "waive"; round: string; reviewer: string }
  | { kind: "set-aside"; file: string }
  | { kind: "restore"; source: string; paths: string[] }
  | TriageStep;

export interface TriageStep {
  kind: "triage";
  round: string;
  finding: string;
  disposition: Disposition;
  /** What the user has to fill in. */
  fields: TextField[];
  /** A check stands for both of the texts that an attested fix needs. */
  withCheck: boolean;
  withGroup: boolean;
}

export type SuggestedStep = StepAction & { why: string };

/** What the suggestions depend on beside the judgment. */
export interface Situation {
  codeCap: CapUse;
  isNextRoundFree: boolean;
  /** Set if a bare run would start at a branch that an earlier --base named, and not at the gate's merge base. */
  remembered?: { branch: string; mergeBase: string };
  requireProof: boolean;
  /** The configured reviewers that could be started now. */
  available: readonly ReviewerIdentity[];
  /** The reviewed head is no ancestor of this one, or is merged already: the branch's name may be in use again. */
  mayBeNewWork: boolean;
}
