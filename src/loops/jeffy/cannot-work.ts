import type { Turn } from "../../formats/schemas/jeffy.ts";
import type { AgentFailure, AgentOutcome } from "../../reviewers/outcome.ts";
import { isBlank } from "../../support/wording.ts";
import { failureOfWork } from "../shared/implementer.ts";
import { readProduct } from "./product.ts";
import type { JeffyRun } from "./run.ts";

/**
 * Why the implementer cannot work at all, if so: it is out of quota or logged out, or it failed without a sign of having
 * begun, as with a wrong model or flag. That is no failed attempt at a task, and another would not help.
 */
export async function findWhyItCannotWork(
  { project }: JeffyRun,
  turn: Turn,
  outcome: AgentOutcome,
): Promise<AgentFailure | undefined> {
  const failure = failureOfWork(outcome);
  if (failure?.status === "unavailable") return failure;
  const hasSpoken = Boolean(outcome.usage?.output_tokens) || ("answer" in outcome && !isBlank(outcome.answer));
  if (failure?.status !== "failed" || hasSpoken) return undefined;
  return (await readProduct(project)).digest === turn.product ? failure : undefined;
}
