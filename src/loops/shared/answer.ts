import type { Format } from "../../formats/format.ts";
import type { AgentFailure, AgentOutcome } from "../../reviewers/outcome.ts";
import { findJsonObjects } from "../../reviewers/result/find-json.ts";
import { interpret } from "../../reviewers/result/interpret.ts";

/** Reads an agent's JSON answer as a reviewer's is read: one valid object, even inside prose, and never two. */
export function readAnswer<T>(
  outcome: AgentOutcome,
  format: Format<T>,
): { status: "answered"; value: T } | AgentFailure {
  if (outcome.status !== "answered") return outcome;
  const invalid = (reason: string): AgentFailure => outcome.otherwise ?? { status: "invalid_output", reason };
  const found = findJsonObjects(outcome.answer);
  if ("problem" in found) return invalid(found.problem);
  const read = found.objects.map((reading) => interpret(reading, format));
  const [only, second] = read.filter((each) => "value" in each);
  if (only) return second ? invalid("it gave two different answers") : { status: "answered", value: only.value };
  return invalid(
    [...found.broken, ...read].find((each) => "problem" in each)?.problem ?? "the answer holds no JSON object",
  );
}
