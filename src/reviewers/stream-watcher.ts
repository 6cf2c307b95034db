import type { Usage } from "../formats/schemas/round.ts";
import { unique } from "../support/collections.ts";
import { isPlainObject, parseJson } from "../support/json.ts";
import type { AgentEvent, AgentTask, StreamParser } from "./vendor.ts";

/** What a CLI's stream has said so far. */
export interface StreamState {
  forbidden?: string;
  failure?: Extract<AgentEvent, { kind: "failure" }>;
  model?: string;
  usage?: Usage;
  warnings?: string[];
  isSandboxInDoubt?: boolean;
  answer: string;
  isFinished: boolean;
}

interface Listener {
  onActivity?(text: string): void;
  /** Nothing that the CLI does from here on can count. */
  onLost?(): void;
}

export function watchStream(parser: StreamParser, access: AgentTask["access"], { onActivity, onLost }: Listener = {}) {
  const state: StreamState = { answer: "", isFinished: false };

  function apply(event: AgentEvent): void {
    if (event.kind === "activity") onActivity?.(event.text);
    else if (event.kind === "forbidden" && access === "read") state.forbidden ??= event.what;
    else if (event.kind === "failure") state.failure ??= event;
    else if (event.kind === "warning" && access === "read")
      state.warnings = unique([...(state.warnings ?? []), event.text]);
    else if (event.kind === "sandbox-in-doubt") state.isSandboxInDoubt = true;
    else if (event.kind === "model") state.model = event.name;
    else if (event.kind === "usage") state.usage = event.usage;
    else if (event.kind === "answer") state.answer = event.text;
    else if (event.kind === "finished") state.isFinished = true;
    if (state.forbidden || state.failure?.isHopeless) onLost?.();
  }

  return {
    finish(): StreamState {
      parser.end?.().forEach(apply);
      return state;
    },
    onStdoutLine(line: string): void {
      // Failing to parse is slow, and a program can print millions of lines.
      const event = line.startsWith("{") ? parseJson(line) : undefined;
      if (isPlainObject(event)) parser.event(event).forEach(apply);
    },
    onStderrLine(line: string): void {
      parser.stderrLine?.(line).forEach(apply);
    },
  };
}
