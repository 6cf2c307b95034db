import type { Turn } from "../../../formats/schemas/jeffy.ts";
import { restoreFiles } from "../../../git/checkpoint.ts";
import { currentBranch } from "../../../git/repository.ts";
import { commitSnapshot } from "../../../git/snapshot.ts";
import { treeWithWithheld } from "../../../git/withheld/screen.ts";
import { oneLine } from "../../../support/safe-text.ts";
import { timestamp } from "../../../support/time.ts";
import { shortId } from "../../../support/wording.ts";
import { isRed } from "../../shared/verify.ts";
import { headOf } from "../checkpoint.ts";
import { type Product, readProduct, statePaths } from "../product.ts";
import type { Project } from "../project.ts";
import { countIterations, type JeffyRun, remember, restoreStateFiles } from "../run.ts";
import { copyStateFiles } from "../state/guard.ts";
import { updateLoopState } from "../state/loop-state.ts";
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
export function endTurn(run: JeffyRun, turn: Turn): void {
  restoreStateFiles(run, turn.books);
  remember(run, { turn: undefined });
}

/** Verifies what a turn left, and reverts it if that turned the command from green to red. */
export async function verifyTurn(run: JeffyRun, turn: Turn): Promise<VerifiedTurn> {
  const wasGreen = run.memory.verification?.outcome === "passed";
  const left = await readProduct(run.project);
  const hasChanged = left.digest !== turn.product;
  // Files that the tests write would otherwise make every audit look like a change.
  if (wasGreen && turn.kind !== "task" && isVerified(run, left)) return { product: left, hasChanged };
  const product = await verifyProduct(run);
  const { verification } = run.memory;
  if (!wasGreen || !isRed(verification) || !hasChanged) return { product, hasChanged };
  const output = `${describeVerification(verification)}: ${excerpt(verification?.output ?? "")}`;
  const attempt = await revert(run.project, turn, product);
  if (!attempt) return { product, hasChanged, regression: `it broke the verify command. ${output}` };
  const reverted = `it broke the verify command and was reverted (git show ${shortId(attempt)})`;
  // After Ctrl-C the journal gets no entry, so the user has to learn here where the attempt is.
  const tell = () => run.host.signal.aborted && run.host.notify(`The last change is undone: ${reverted}.`);
  // Verifies again, because a revert leaves ignored files as the agent left them.
  const restored = await verifyProduct(run).finally(tell);
  return { product: restored, hasChanged, regression: `${reverted}. ${output}`, failingOutput: verification?.output };
}

/** Returns an unreferenced commit that holds what was undone. Outside git nothing can be. */
async function revert(project: Project, turn: Turn, product: Product): Promise<string | undefined> {
  const { repo } = project;
  if (!repo || !turn.tree || !product.tree) return undefined;
  const attempt = await commitSnapshot(repo, product.tree, turn.head);
  await restoreFiles(repo, turn.tree, statePaths(project), turn.real_tree);
  return attempt.id;
}

/** A short quotation from where a failure is first named, because test runners end with totals and stack frames. */
function excerpt(output: string): string {
  const lines = output.split("\n");
  const first = lines.findIndex((line) => /\bfail|error\b|not ok|✖/i.test(line));
  const text = oneLine(lines.slice(Math.max(first, 0)).join(" "));
  return first === -1 ? text.slice(-QUOTED_OUTPUT) : text.slice(0, QUOTED_OUTPUT);
}
