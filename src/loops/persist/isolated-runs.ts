import type { PersistState } from "../../formats/schemas/persist.ts";
import { currentBranch, openRepository, type Repo } from "../../git/repository.ts";
import { Refusal } from "../../support/errors.ts";
import { quote } from "../../support/wording.ts";
import { hasWorktree, type IsolatedRun, isIsolated, listIsolations } from "../shared/isolation.ts";
import type { PersistRequest } from "./request.ts";
import { readState, storeOf } from "./store.ts";

/** The isolated runs whose worktrees are still there, the newest first. */
export async function listIsolatedRuns(repo: Repo): Promise<(IsolatedRun & { state: PersistState })[]> {
  const isolations = await listIsolations(repo, "persist");
  const states = await Promise.all(isolations.map((each) => readIsolatedState(repo, each)));
  return isolations.flatMap((each, index) => (states[index] ? { ...each, state: states[index] } : []));
}

/** The run that is named, or else the newest unfinished isolated one. Undefined for the run of this working tree. */
export async function findResumable(repo: Repo, request: PersistRequest): Promise<IsolatedRun | undefined> {
  const branch = await currentBranch(repo);
  if (request.branch === undefined ? await isIsolated(repo, "persist") : request.branch === branch) return undefined;
  const runs = await listIsolatedRuns(repo);
  if (request.branch !== undefined) {
    const named = runs.find((run) => run.branch === request.branch);
    if (named) return named;
    throw new Refusal(`There is no isolated run to resume on the branch ${quote(request.branch)}.`, {
      hint: 'In your own checkout, "spar status" names the isolated runs.',
    });
  }
  const isolated = runs.find(({ state }) => state.ending !== "done");
  if (request.isolate && !isolated)
    throw new Refusal("There is no isolated run to resume.", { hint: 'Start one: spar persist --isolate "<goal>"' });
  const own = branch && !request.isolate ? stateOf(repo, branch) : undefined;
  return own && own.ending !== "done" && own.started_at > (isolated?.state.started_at ?? "") ? undefined : isolated;
}

export async function readIsolatedState(repo: Repo, isolation: IsolatedRun): Promise<PersistState | undefined> {
  if (!hasWorktree(isolation)) return undefined;
  return stateOf(await openRepository({ env: repo.env, cwd: isolation.folder }), isolation.branch);
}

function stateOf(repo: Repo, branch: string): PersistState | undefined {
  const state = readState(storeOf(repo, branch));
  return state instanceof Refusal ? undefined : state;
}
