import type { MetricsLine, Turn } from "../../../formats/schemas/jeffy.ts";
import type { WorkTexts } from "../state/files.ts";
import type { Entry } from "../state/journal.ts";
import type { VerifiedTurn } from "./turn.ts";

/** What an iteration comes to. Nothing of it is written yet. */
export interface StepResult {
  texts: WorkTexts;
  entry: Entry;
  facts: Pick<MetricsLine, "kind"> & Partial<MetricsLine>;
}

/** An agent's turn after the program has verified it, and reverted it if need be. */
export interface CheckedTurn extends VerifiedTurn {
  turn: Turn;
  texts: WorkTexts;
  /** Holds the ids that were given out before. */
  history: string;
}
