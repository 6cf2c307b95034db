import type { PersistReport } from "../../formats/schemas/persist.ts";
import { findCommit, resolveCommit } from "../../git/commits.ts";
import { currentBranch, openRepository } from "../../git/repository.ts";
import { hasUncommittedWork } from "../../git/withheld/screen.ts";
import { checkRecordPath } from "../../ledger/record-path.ts";
import { locateSeries } from "../../series/locate-series.ts";
import { endProcessGroups } from "../../support/end-processes.ts";
import { Refusal } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { refuseUnfitWorkingTree, tryLockWorkingTree, withLockOrRefuse } from "../shared/working-tree.ts";
import { driveRun } from "./drive.ts";
import { writeReport } from "./report.ts";
import type { PersistRequest } from "./request.ts";
import { resumeRun } from "./resume.ts";
import { type PersistEnding, type PersistListener, type PersistRun, type StartingPoint, withOwnSignal } from "./run.ts";
import { announceSetup } from "./setup.ts";
import { startRun } from "./start.ts";
import { readState, saveState, storeOf } from "./store.ts";

/** Has an implementer work until independent reviewers agree that it is done, or until it cannot go on alone. */
export async function persist(request: PersistRequest, host: Host, listener: PersistListener): Promise<PersistReport> {
  const place = await findStartingPoint(host, listener);
  return withLockOrRefuse(tryLockWorkingTree(place.repo), async () => {
    const run = await openRun(request, place);
    saveState(run.store, run.state);
    announceSetup(run);
    const ending = await driveRun(run, request.maxSeconds);
    // Once the run has its ending, Ctrl-C comes too late to keep it from being recorded and reported.
    const finishing = withOwnSignal(run, new AbortController().signal);
    await recordEnding(finishing, ending);
    return writeReport(finishing, ending);
  });
}

async function findStartingPoint(host: Host, listener: PersistListener): Promise<Omit<StartingPoint, "head">> {
  const repo = await openRepository(host);
  const [branch] = await Promise.all([currentBranch(repo), refuseUnfitWorkingTree(repo)]);
  if (!branch)
    throw new Refusal("HEAD is detached, and the work needs a branch.", { hint: "Run: git switch --create NAME" });
  const series = await locateSeries(repo, undefined, host);
  await checkRecordPath(series, host);
  return { repo, branch, series, store: storeOf(repo, branch), host, listener };
}

async function openRun(request: PersistRequest, where: Omit<StartingPoint, "head">): Promise<PersistRun> {
  const found = readState(where.store);
  const saved = found instanceof Refusal ? undefined : found;
  // Ends what a killed run left running, which could still be writing and committing.
  await endProcessGroups(saved?.processes ?? []);
  const place = { ...where, head: await resolveCommit(where.repo, "HEAD", "HEAD") };
  if (!request.resume) return startRun(request, place, saved);
  if (saved) return resumeRun(request, place, saved);
  if (found) throw found;
  throw new Refusal(`There is no run to resume on the branch ${place.branch}.`, {
    hint: 'Switch to its branch, or start one: spar persist "<goal>"',
  });
}

/** Saves the ending, and whether the run left changes of its own. If not, those found at the next start are the user's. */
async function recordEnding({ state, repo, store }: PersistRun, { kind }: PersistEnding): Promise<void> {
  if (state.owns_changes) {
    const [isDirty, tip] = await Promise.all([hasUncommittedWork(repo), findCommit(repo, "HEAD")]);
    state.owns_changes = isDirty || tip?.id !== state.head.id;
  }
  state.ending = kind;
  saveState(store, state);
}
