import type { Turn } from "../../../formats/schemas/jeffy.ts";
import { currentBranch } from "../../../git/repository.ts";
import { treeWithWithheld } from "../../../git/withheld/screen.ts";
import { oneLine } from "../../../support/safe-text.ts";
import { timestamp } from "../../../support/time.ts";
import { type SetAside, setAside } from "../../shared/set-aside.ts";
import { isRed } from "../../shared/verify.ts";
import { headOf } from "../checkpoint.ts";
import { type Product, readProduct, statePaths } from "../product.ts";
import { countIterations, type JeffyRun, remember, restoreStateFiles } from "../run.ts";
import { copyStateFiles } from "../state/guard.ts";
import { updateLoopState } from "../state/loop-state.ts";
import { stopIfMoved } from "../stay-put.ts";
import { describeVerification, isVerified, verifyProduct } from "../verify.ts";

const QUOTED_OUTPUT = 300;

export interface VerifiedTurn {
  product: Product;
  /** The agent itself changed the product. */
  hasChanged: boolean;
  /** Set if that turned the verify command from green to red. */
  regression?: string;
  /** What the command printed before the change was reverted. */
  failingOutput?: string;
  undone?: SetAside;
}

/** Notes how things stand before an agent gets the project. The notes for its prompt are used up. */
export async function beginTurn(
  run: JeffyRun,
  kind: Turn["kind"],
  subjects: string[],
  product: Product,
): Promise<Turn> {
  const { project } = run;
  const turn = {
    kind,
    subjects,
    started_at: timestamp(),
    product: product.digest,
    tree: product.tree,
    real_tree: project.repo && product.tree && (await treeWithWithheld(project.repo, product.tree)),
    head: await headOf(project),
    branch: project.repo && (await currentBranch(project.repo)),
    books: copyStateFiles(project.root),
  };
  remember(run, { turn, notes: [] });
  updateLoopState(project.root, { iteration: countIterations(run) + 1, iteration_started_at: turn.started_at });
  return turn;
}

/** Takes the project back. From here on a change to the state files is the program's own, and a kill must not undo it. */
export async function endTurn(run: JeffyRun, turn: Turn): Promise<void> {
  await restoreStateFiles(run, turn.books);
  remember(run, { turn: undefined });
}

/** Verifies what a turn left. It is reverted if it turned the command red, or if the agent gave up and mended nothing. */
export async function verifyTurn(run: JeffyRun, turn: Turn, hasGivenUp: boolean): Promise<VerifiedTurn> {
  const wasRed = isRed(run.memory.verification);
  const wasGreen = run.memory.verification?.outcome === "passed";
  const left = await readProduct(run.project);
  const hasChanged = left.digest !== turn.product;
  // Files that the tests write would otherwise make every audit look like a change.
  if (wasGreen && turn.kind !== "task" && isVerified(run, left)) return { product: left, hasChanged };
  const product = await verifyProduct(run);
  const { verification } = run.memory;
  const hasBroken = wasGreen && isRed(verification);
  const hasMended = wasRed && !isRed(verification);
  if (!hasChanged || !(hasBroken || (hasGivenUp && !hasMended))) return { product, hasChanged };
  const output = `${describeVerification(verification)}: ${excerpt(verification?.output ?? "")}`;
  const undone = await revertTurn(run, turn);
  const reverted = undone ? ` and was reverted (git show ${undone.ref})` : "";
  const regression = hasBroken ? `it broke the verify command${reverted}. ${output}` : undefined;
  // Verifies again, because a revert leaves ignored files as the agent left them.
  const restored = undone ? await verifyProduct(run) : product;
  return {
    product: restored,
    hasChanged,
    regression,
    undone,
    failingOutput: hasBroken && undone ? verification?.output : undefined,
  };
}

/** Puts the product back as it was before the turn. Outside git that cannot be done. */
export async function revertTurn(run: JeffyRun, turn: Turn): Promise<SetAside | undefined> {
  const { project, host } = run;
  if (!project.repo || !turn.tree) return undefined;
  await stopIfMoved(run);
  const undone = await setAside(project.repo, turn.tree, { keep: statePaths(project), real: turn.real_tree }, host);
  if (undone) remember(run, { set_aside: [...(run.memory.set_aside ?? []), undone] });
  return undone;
}

/** A short quotation from where a failure is first named, because test runners end with totals and stack frames. */
function excerpt(output: string): string {
  const lines = output.split("\n");
  const first = lines.findIndex((line) => /\bfail|error\b|not ok|✖/i.test(line));
  const text = oneLine(lines.slice(Math.max(first, 0)).join(" "));
  return first === -1 ? text.slice(-QUOTED_OUTPUT) : text.slice(0, QUOTED_OUTPUT);
}
