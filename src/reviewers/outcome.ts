import type { Usage } from "../formats/schemas/round.ts";
import type { ReviewerStatus } from "../formats/vocabulary.ts";
import { MAX_OUTPUT_BYTES, type ProcessEnd } from "../support/run-process.ts";
import { oneLine } from "../support/safe-text.ts";
import { formatBytes, isBlank, truncate } from "../support/wording.ts";
import { failureFromText } from "./refusal.ts";
import type { StreamState } from "./stream-watcher.ts";
import type { FailureCause } from "./vendor.ts";

export const INTERRUPTED = "interrupted before it finished";

export interface AgentFailure {
  status: Exclude<ReviewerStatus, "completed" | "pending" | "not_run">;
  reason: string;
  cause?: FailureCause;
  resets?: string;
}

/** How an agent's process went. Whether its answer is any good is for the caller to check. */
export type AgentOutcome = { model?: string; usage?: Usage; warnings?: string[] } & (
  | AgentFailure
  | {
      status: "answered";
      answer: string;
      /** What the run counts as if the answer turns out to be unusable, when more is known than that. */
      otherwise?: AgentFailure;
    }
);

const STATUS_OF_CAUSE = {
  quota: "unavailable",
  login: "unavailable",
  "invalid-answer": "invalid_output",
  timeout: "timed_out",
} as const;

export function judgeOutcome(
  end: ProcessEnd,
  stream: StreamState,
  stderr: string,
  timeoutSeconds: number,
): AgentOutcome {
  const { model, usage, answer, warnings } = stream;
  const failure = findFailure(end, stream, stderr, timeoutSeconds);
  if (failure) return { ...failure, model, usage, warnings };
  // Linters and the like exit 1 when they have findings, so a valid answer outweighs the exit code.
  const isSuspect = end.kind === "exited" && (end.exitCode !== 0 || isBlank(answer));
  return {
    status: "answered",
    answer,
    model,
    usage,
    warnings,
    otherwise: isSuspect ? withoutResult(end.exitCode, stderr) : undefined,
  };
}

function findFailure(
  end: ProcessEnd,
  stream: StreamState,
  stderr: string,
  timeoutSeconds: number,
): AgentFailure | undefined {
  if (stream.forbidden) return { status: "tool_violation", reason: brief(`it ${stream.forbidden}`) };
  if (stream.failure) {
    const { message, cause, resets } = stream.failure;
    return { status: cause ? STATUS_OF_CAUSE[cause] : "failed", reason: brief(message), cause, resets };
  }
  switch (end.kind) {
    case "timed-out":
      return { status: "timed_out", reason: `no result within ${timeoutSeconds} s`, cause: "timeout" };
    case "aborted":
      return { status: "failed", reason: INTERRUPTED };
    case "too-much-output":
      return {
        status: "failed",
        reason: `stopped: its output passed the limit of ${formatBytes(MAX_OUTPUT_BYTES)}, or that for one line`,
      };
    case "not-started":
      return { status: "failed", reason: brief(`could not be started: ${end.reason}`) };
    case "killed":
      return { status: "failed", reason: `ended by ${end.signal}` };
    case "exited":
      // A shell or the sandbox reports a death by signal as 128 plus its number.
      return stream.isFinished && end.exitCode < 128 ? undefined : withoutResult(end.exitCode, stderr);
  }
}

function withoutResult(exitCode: number, stderr: string): AgentFailure {
  const said = oneLine(stderr).slice(-400);
  const { cause, resets } = failureFromText(stderr);
  const reason = `exit code ${exitCode} without a result${said && `: ${said}`}`;
  if (cause) return { status: "unavailable", reason, cause, resets };
  return { status: exitCode === 0 ? "invalid_output" : "failed", reason };
}

function brief(text: string): string {
  return truncate(oneLine(text.slice(0, 2000)), 500);
}
