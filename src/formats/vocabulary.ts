export const STAGES = ["plan", "plan-delta", "candidate", "fixes"] as const;
export type Stage = (typeof STAGES)[number];

/** The groups of stages that share a cap, as `spar extend --stage` names them. */
export const CAP_GROUPS = ["plan", "plan-delta", "code"] as const;
export type CapGroup = (typeof CAP_GROUPS)[number];

export const EXTENSION_CAUSES = ["churn", "recurring", "unrelated", "hardening", "other"] as const;

export const ANGLES = ["requirement-counterexample", "side-effects", "design", "premises", "check-validity"] as const;
export type Angle = (typeof ANGLES)[number];

export const CLASSES = ["defect", "requirement-question", "hardening", "note"] as const;
export type FindingClass = (typeof CLASSES)[number];

/** The worst first. */
export const SEVERITIES = ["critical", "major", "minor"] as const;
export type Severity = (typeof SEVERITIES)[number];

export const RECHECK_VERDICTS = ["fixed", "present", "mistaken", "unknown"] as const;

export const LINK_KINDS = ["criterion", "rule", "contract", "none"] as const;

export const DISPOSITIONS = ["fix", "reject", "defer", "duplicate", "answer"] as const;
export type Disposition = (typeof DISPOSITIONS)[number];

export const REVIEWER_STATUSES = [
  "completed",
  "pending",
  "unavailable",
  "timed_out",
  "invalid_output",
  "failed",
  "tool_violation",
  "workspace_modified",
  "not_run",
] as const;
export type ReviewerStatus = (typeof REVIEWER_STATUSES)[number];

export const GATE_STATES = ["complete", "degraded", "blocked"] as const;
export type GateState = (typeof GATE_STATES)[number];

export const SANDBOX_MODES = ["auto", "required", "off"] as const;

export function capGroupOf(stage: Stage): CapGroup {
  return isCodeStage(stage) ? "code" : stage;
}

export function isCodeStage(stage: Stage): stage is "candidate" | "fixes" {
  return stage === "candidate" || stage === "fixes";
}

export function isBlockingClass(findingClass: FindingClass): findingClass is "defect" | "requirement-question" {
  return findingClass === "defect" || findingClass === "requirement-question";
}

/** Begins a reviewer's warning about words that no other record keeps. The gate repeats such a warning. */
export const UNREAD_WARNING = "not read as part of the answer: ";

export function listUnread(warnings: readonly string[]): string[] {
  return warnings.filter((text) => text.startsWith(UNREAD_WARNING));
}
