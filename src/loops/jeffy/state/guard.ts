import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Turn } from "../../../formats/schemas/jeffy.ts";
import { unique } from "../../../support/collections.ts";
import { Refusal } from "../../../support/errors.ts";
import { removeTree } from "../../../support/files.ts";
import { decodeVerbatim } from "../../../support/text-file.ts";
import { keepCopy, readRegularFile } from "../../shared/files.ts";
import { readCloses, readTasks } from "./backlog.ts";
import { writeStateText } from "./files.ts";
import { listMetricsFiles } from "./metrics.ts";
import { BACKLOG, JOURNAL, PLAN, SET_ASIDE, STATE_DOCUMENTS } from "./paths.ts";
import { readPlan } from "./plan.ts";

type StateFileCopies = Turn["books"];

export function copyStateFiles(root: string): StateFileCopies {
  return Object.fromEntries(
    [...STATE_DOCUMENTS, ...listMetricsFiles(root)].flatMap((name) => {
      const bytes = readRegularFile(path.join(root, name));
      return bytes ? [[name, bytes.toString("latin1")]] : [];
    }),
  );
}

/**
 * Puts back each state file whose edit would count toward a close, and returns their names. Nobody can tell an agent's
 * edit from a person's, so notes and new tasks stand, and the version that is put aside is kept.
 */
export function undoForbiddenEdits(root: string, before: StateFileCopies): string[] {
  const after = copyStateFiles(root);
  const names = unique([...Object.keys(before), ...Object.keys(after)]);
  const spoiled = names.filter((name) => !isHarmless(name, before[name], after[name]));
  for (const name of spoiled) {
    const [original, edited] = [before[name], after[name]];
    if (edited !== undefined) keepCopy(path.join(root, SET_ASIDE), name, bytesOf(edited));
    if (original === undefined) removeTree(path.join(root, name));
    else writeStateText(root, name, bytesOf(original));
  }
  return spoiled;
}

function isHarmless(name: string, before: string | undefined, after: string | undefined): boolean {
  if (before === undefined || after === undefined || before === after) return before === after;
  try {
    return keepsTheFacts(name, decodeVerbatim(bytesOf(before), name), decodeVerbatim(bytesOf(after), name));
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

function keepsTheFacts(name: string, before: string, after: string): boolean {
  if (name === PLAN) return isDeepStrictEqual(readPlan(before), readPlan(after));
  if (name === JOURNAL) return after.startsWith(before) && !/^## iter /m.test(after.slice(before.length));
  if (name !== BACKLOG) return false;
  const kept = new Set(readTasks(after).map(({ line }) => line));
  const keepsTasks = readTasks(before).every(({ line }) => kept.has(line));
  return keepsTasks && isDeepStrictEqual(readCloses(before), readCloses(after));
}

function bytesOf(latin1: string): Buffer {
  return Buffer.from(latin1, "latin1");
}
