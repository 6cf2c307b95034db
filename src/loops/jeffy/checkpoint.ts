import path from "node:path";
import type { Mode } from "../../formats/schemas/jeffy.ts";
import { findCommit } from "../../git/commits.ts";
import { IMPLEMENTER_ACTION } from "../../reviewers/environment.ts";
import { keysOf } from "../../support/collections.ts";
import { statIfExists } from "../../support/files.ts";
import { countOf, shortId } from "../../support/wording.ts";
import { readPosition } from "../shared/position.ts";
import { commitWork } from "../shared/working-tree.ts";
import { changedPaths, isAtOrBelow, type Product, productAt } from "./product.ts";
import { inRepository, type Project } from "./project.ts";
import { REJECTED_CHECKPOINT } from "./rules/own-tasks.ts";
import { type JeffyRun, note, remember } from "./run.ts";
import { fileTasks } from "./state/backlog.ts";
import { editStateText, readHistory, readStateText, writeStateText } from "./state/files.ts";
import { appendEntry, type Entry, rotate } from "./state/journal.ts";
import { ARCHIVE, BACKLOG, JOURNAL, LOOP_STATE, METRICS } from "./state/paths.ts";
import { TEMPLATES } from "./state/templates.ts";
import { stopIfMoved } from "./stay-put.ts";

export function today(): string {
  return new Date().toISOString().slice(0, 10);
}

export async function headOf({ repo }: Project): Promise<string | undefined> {
  return repo && (await findCommit(repo, "HEAD"))?.id;
}

/** Journals an entry, then lets `write` change the other state files, then commits everything. A kill loses no entry. */
export async function checkpoint(run: JeffyRun, iteration: number, entry: Entry, write?: () => void): Promise<void> {
  const { project, state, memory } = run;
  await stopIfMoved(run);
  const stamp = { position: `iter ${iteration}/${state.budget}`, runId: memory.run_id, date: today() };
  const subject = `jeffy: ${stamp.position} ${entry.item} ${entry.status}`;
  const head = await headOf(project);
  const place = project.repo ? `"${subject}"${head ? `, on top of ${shortId(head)}` : ""}` : "none, outside git";
  editStateText(project.root, JOURNAL, (journal) => appendEntry(journal, stamp, { ...entry, checkpoint: place }));
  write?.();
  const rotated = rotate(readStateText(project.root, JOURNAL), readStateText(project.root, ARCHIVE));
  if (rotated) {
    const task = `Moved ${countOf(rotated.moved, "entry", "entries")} to ${ARCHIVE}`;
    writeStateText(project.root, ARCHIVE, rotated.archive);
    const rotation: Entry = { item: "ROTATION", status: "rotation", task, checkpoint: place };
    writeStateText(project.root, JOURNAL, appendEntry(rotated.journal, stamp, rotation));
  }
  await commit(run, subject, head);
}

/** Work that no commit holds. Metrics, and templates that nobody has touched, are not work. */
export async function findUncommitted(project: Project, product: Product, mode: Mode) {
  const committed = project.repo ? ((await productAt(project, "HEAD"))?.everything ?? new Map()) : product.everything;
  const templates = TEMPLATES[mode];
  const isUntouched = (name: string) =>
    !statIfExists(path.join(project.root, name)) || readStateText(project.root, name) === templates[name];
  const untouched = keysOf(templates).filter(
    (name) => isUntouched(name) && !committed.has(inRepository(project, name)),
  );
  const exempt = [METRICS, LOOP_STATE, ...untouched].map((name) => inRepository(project, name));
  const paths = changedPaths(committed, product.everything).filter(
    (file) => !exempt.some((each) => isAtOrBelow(each, file)),
  );
  const isLink = (file: string) =>
    [committed, product.everything].some((each) => each.get(file)?.startsWith("symlink"));
  return { paths, areOnlySymlinks: paths.every(isLink) };
}

/** Commits everything. If a hook objects, the work stays in the tree and satisfying the hook becomes the next task. */
async function commit(run: JeffyRun, subject: string, start: string | undefined): Promise<void> {
  const { repo, root } = run.project;
  if (!repo) return;
  // With the implementer's mark, a commit that a hook adds is not taken for the user's.
  const marked = { ...repo, env: { ...repo.env, GIT_REFLOG_ACTION: IMPLEMENTER_ACTION } };
  const refusal = await commitWork(marked, subject, run.host);
  // The branch is not read again, so that a switch during a slow hook is still noticed.
  const { branch } = run.memory.position ?? (await readPosition(repo));
  const head = await headOf(run.project);
  const isCheckpoint = refusal === undefined && (await findCommit(repo, `${head}^`))?.id === start;
  if (head !== start && !isCheckpoint) await stopIfMoved(run);
  remember(run, { position: { branch, head } });
  if (refusal === undefined) return remember(run, { rejected_checkpoints: 0 });
  remember(run, { rejected_checkpoints: run.memory.rejected_checkpoints + 1 });
  note(run, `git refused the checkpoint, so the work is still uncommitted: ${refusal}`);
  editStateText(root, BACKLOG, (backlog) => fileTasks(backlog, [REJECTED_CHECKPOINT], readHistory(root)));
}
