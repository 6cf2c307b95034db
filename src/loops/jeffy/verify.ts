import type { Verification } from "../../formats/schemas/jeffy.ts";
import { runCheck } from "../../support/run-check.ts";
import { formatSeconds } from "../../support/wording.ts";
import { type Product, readProduct } from "./product.ts";
import { type JeffyRun, remember, restoreStateFiles, withinDeadline } from "./run.ts";
import { copyStateFiles } from "./state/guard.ts";
import { loadPlan } from "./state/plan.ts";
import { stopIfMoved } from "./stay-put.ts";

const MIN_SECONDS = 240;
// A minute inside the Stop hook's own limit.
const MAX_SECONDS = 1740;

/** Runs the plan's command, and returns the product as the command left it, since tests may write files. */
export async function verifyProduct(run: JeffyRun): Promise<Product> {
  const { project, host, state } = run;
  const { command, verifySeconds } = loadPlan(project.root);
  if (command === undefined) {
    remember(run, { verification: undefined });
    return readProduct(project);
  }
  run.onActivity?.(`verifying: ${command}`);
  const timeoutSeconds = withinDeadline(run, verifyTimeLimit(state.verifyTimeoutSeconds, verifySeconds));
  // The command runs code that the agent may have written, so its edits to the state files are undone too.
  const copies = copyStateFiles(project.root);
  const check = runCheck({ command, cwd: project.root, timeoutSeconds }, host);
  const { outcome, output, seconds } = await check.finally(() => restoreStateFiles(run, copies));
  await stopIfMoved(run);
  const product = await readProduct(project);
  remember(run, { verification: { command, product: product.digest, outcome, output, seconds } });
  return product;
}

/** Whether the last verification was of this product, with the command that the plan has now. */
export function isVerified({ project, memory: { verification } }: JeffyRun, product: Product): boolean {
  const { command } = loadPlan(project.root);
  return verification?.command === command && (command === undefined || verification?.product === product.digest);
}

export function describeVerification(verification: Verification | undefined): string {
  if (!verification) return "not run, as the plan has no command";
  return `${verification.command} ${verification.outcome} in ${formatSeconds(verification.seconds)}`;
}

export function verifyTimeLimit(configuredSeconds: number, recordedSeconds = 0): number {
  return configuredSeconds || Math.min(Math.max(3 * recordedSeconds, MIN_SECONDS), MAX_SECONDS);
}
