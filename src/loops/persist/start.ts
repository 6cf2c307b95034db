import path from "node:path";
import type { PersistState } from "../../formats/schemas/persist.ts";
import { hasUncommittedWork } from "../../git/withheld/screen.ts";
import { readDocument } from "../../packet/documents.ts";
import { Refusal, UsageError } from "../../support/errors.ts";
import { isInside } from "../../support/files.ts";
import { timestamp } from "../../support/time.ts";
import { VERSION } from "../../support/version.ts";
import { isBlank } from "../../support/wording.ts";
import { criteriaOf } from "./given-criteria.ts";
import { seatPanel } from "./panel.ts";
import { DEFAULT_OPTIONS, type PersistRequest, withOptions } from "./request.ts";
import type { PersistRun, StartingPoint } from "./run.ts";
import { countRoundsLeft, lastRoundNumber } from "./series.ts";
import { findBase, findSetup } from "./setup.ts";
import { removeWorktrees } from "./steps/parallel.ts";
import { retireState } from "./store.ts";
import { findTestCommand } from "./test-command.ts";
import { unsettledVoteDefects } from "./vote-defects.ts";

/** A new run, in place of the branch's `previous` one. Every refusal comes before anything is written. */
export async function startRun(
  request: PersistRequest,
  place: StartingPoint,
  previous?: PersistState,
): Promise<PersistRun> {
  const { repo, head, listener } = place;
  const given = readCriteria(request, place);
  const specPath = given.source?.path;
  const options = withOptions(DEFAULT_OPTIONS, request);
  const isUnfinished = previous !== undefined && previous.ending !== "done";
  const [setup, base, isDirty, hasAnyChange] = await Promise.all([
    findSetup(place, options),
    findBase(repo, head, options),
    hasUncommittedWork(repo, specPath),
    hasUncommittedWork(repo),
  ]);
  if (isDirty) {
    throw new Refusal("The working tree has uncommitted changes, which would end up in the implementer's commits.", {
      hint: `Commit or stash them${isUnfinished ? ", or go on with the unfinished run: spar persist --resume" : "."}`,
    });
  }
  if (isUnfinished && previous.accepted)
    listener.announce("This replaces an unfinished run on this branch. Its commits stay.", "warning");
  for (const job of previous?.jobs ?? []) await removeWorktrees(repo, job);
  retireState(place.store);
  const inherited = previous ? unsettledVoteDefects({ ...setup, state: previous }) : [];
  // The gate does not know these defects. While one is open, the last run's work is not over, and its cap goes on.
  const after_round = inherited.some(({ status }) => status === "open")
    ? previous?.after_round
    : lastRoundNumber(place.series);
  const state: PersistState = {
    schema: "spar-persist-state/v1",
    spar_version: VERSION,
    started_at: timestamp(),
    branch: place.branch,
    base: base ?? head,
    head,
    options,
    goal: request.goal?.trim() ?? "",
    ...given,
    ...(hasAnyChange && given.source && { source: { text: given.source.text }, uncommitted_source: specPath }),
    verify: request.verify?.trim() ?? findTestCommand(repo.root) ?? null,
    verify_trial: isBlank(request.verify) ? undefined : "due",
    accepted: false,
    guidance: [],
    panel: seatPanel(setup.config.reviewers),
    implementers: setup.implementers.map(({ name }) => ({ name })),
    jobs: [],
    dissent: [],
    vote_defects: inherited.map((defect) => ({ ...defect, is_inherited: true })),
    returns: 0,
    loop_limit: options.max_loops,
    rounds_left: countRoundsLeft({ ...place, ...setup, state: { after_round } }),
    after_round,
    deslop: request.deslop ? { status: "wanted", items: [] } : undefined,
    agent_calls: 0,
    processes: [],
    owns_changes: false,
  };
  return { ...place, ...setup, state };
}

function readCriteria(
  { criteria: file, goal }: PersistRequest,
  { repo, host, listener }: StartingPoint,
): Pick<PersistState, "criteria" | "source"> {
  if (file === undefined) {
    if (!isBlank(goal)) return { criteria: [] };
    throw new UsageError("There is no goal.", {
      hint: 'Give one, as in: spar persist "Add a CSV export", or name --criteria FILE.',
    });
  }
  const { text, name, source } = readDocument(repo.root, path.resolve(host.cwd, file), "criteria");
  const { criteria, warnings } = criteriaOf(file, text);
  for (const warning of warnings) listener.announce(warning, "warning");
  return { criteria, source: { text, path: isInside(repo.root, source) ? name : undefined } };
}
