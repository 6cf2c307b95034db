import { Refusal } from "../../support/errors.ts";
import { findMove } from "../shared/position.ts";
import type { JeffyRun } from "./run.ts";

/** Ends a run whose working tree someone else has moved. Nothing may be committed or reverted after it. */
export class TreeMoved extends Refusal {}

/** A run that 0.1.0 began has no position until its next checkpoint. */
export async function stopIfMoved({ project: { repo }, memory: { position } }: JeffyRun): Promise<void> {
  const move = repo && position && (await findMove(repo, position));
  if (move)
    throw new TreeMoved(move, { hint: "What is uncommitted stays in the tree, and a new run goes on from there." });
}
