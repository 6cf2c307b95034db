import type { ReviewerConfig } from "../../../formats/schemas/config.ts";
import type { Finding } from "../../../formats/schemas/findings.ts";
import type { PersistState, Seat, SeatReview } from "../../../formats/schemas/persist.ts";
import { resolveCommit } from "../../../git/commits.ts";
import { listChanges } from "../../../git/diff.ts";
import { treeWithWithheld } from "../../../git/withheld/screen.ts";
import { assignGroups, listGroups } from "../../../ledger/groups.ts";
import { generatedDocument } from "../../../packet/documents.ts";
import { ignoreOverBudget } from "../../../support/call-meter.ts";
import { countOf } from "../../../support/wording.ts";
import { setAside } from "../../shared/set-aside.ts";
import { describeClaim } from "../../shared/wording.ts";
import { dissentOn, missingVotes } from "../feedback.ts";
import { describeFinding, isDefect } from "../findings.ts";
import { newJob } from "../jobs.ts";
import { askForRepair, keepWork } from "../keep-work.ts";
import { seatsThatVoted } from "../panel.ts";
import type { PersistEnding, PersistRun } from "../run.ts";
import { saveState } from "../store.ts";
import slopText from "../texts/slop.md?raw";
import { hasTimedOut, reviewUnrecorded, seatedReviewers, updateReviews, withTimeToRetry } from "../verifiers.ts";
import { keepVoteDefects, reopenVoteDefects } from "../vote-defects.ts";
import { areIndependent, criteriaToRework, recheckId } from "../votes.ts";

interface SlopReviews {
  reviews: SeatReview[];
  findings: Finding[];
}

/** Has the verifiers list what is needless in the changed files, and keeps the items that two of them report. */
export async function listSlop(run: PersistRun): Promise<PersistEnding | undefined> {
  const { state, repo, listener } = run;
  const { reviews, findings } = await collectSlop(run);
  keepVoteDefects(run, findings.filter(isMoreThanSlop));
  if (!isAgreement(state, seatsThatVoted(state.panel, reviews))) {
    state.slop_reviews = { tree: state.head.tree, reviews, findings };
    return { kind: "no-verifier", details: missingVotes(reviews) };
  }
  state.slop_reviews = undefined;
  const changed = (await listChanges(repo, { base: state.base.id, head: state.head.id })).map(({ path }) => path);
  const seatsOf = (names: readonly string[]) => state.panel.seats.filter(({ name }) => names.includes(name));
  const items = listGroups(findings.filter(({ path }) => changed.includes(path)))
    .filter(({ reviewers }) => isAgreement(state, seatsOf(reviewers)))
    .map(({ members: [lead] }) => describeClaim(lead));
  const before = { commit: state.head.id, defects: newDefects(state).length };
  state.deslop = { status: items.length > 0 ? "listed" : "nothing", items, before };
  if (items.length > 0) state.jobs.push(newJob("deslop"));
  // The review took a while, so the gate is read again before the run can end on it.
  state.gate = undefined;
  listener.announce(`Deslop: two verifiers agree on ${countOf(items.length, "item")}.`);
  return undefined;
}

/** After the clean-up's own final round: it stays only if the vote still passes and no defect has come with it. */
export function weighDeslop({ state }: PersistRun): undefined {
  const { deslop, final, head } = state;
  if (!deslop || !final) return;
  const failed = dissentOn(final.reviews, criteriaToRework(state, final.reviews));
  const defects = newDefects(state);
  const regression = [...failed, ...(defects.length > (deslop.before?.defects ?? 0) ? defects : [])];
  if (head.id === deslop.before?.commit) deslop.status = "nothing";
  else Object.assign(deslop, regression.length > 0 ? { status: "regressed", regression } : { status: "kept" });
  if (deslop.status === "regressed") reopenVoteDefects(state, final);
}

export async function undoDeslop(run: PersistRun): Promise<PersistEnding | undefined> {
  const { state, repo, listener } = run;
  if (!state.deslop?.before) throw new Error("A clean-up regressed without an earlier commit on record.");
  const before = await resolveCommit(repo, state.deslop.before.commit, "The commit before the clean-up");
  state.owns_changes = true;
  saveState(run.store, state);
  await setAside(repo, before.tree, { real: await treeWithWithheld(repo, before.tree) }, run.host);
  const refusal = await keepWork(run, "revert: undo the clean-up, which caused a regression");
  // If a hook refuses, the files are not restored again over the user's remedy: the next check commits them as they are.
  state.deslop.status = "undone";
  state.check = undefined;
  if (refusal) return askForRepair(refusal);
  listener.announce("Deslop caused a regression. A new commit restores the earlier files.", "warning");
  return undefined;
}

async function collectSlop(run: PersistRun): Promise<SlopReviews> {
  const saved = completedEarlier(run.state);
  const seats = seatedReviewers(run).filter(({ name }) => !saved.reviews.some(({ seat }) => seat === name));
  const first = await askForSlop(run, seats, saved);
  const late = seats.filter((seat) => hasTimedOut(seat, first.reviews));
  return (await askForSlop(run, withTimeToRetry(late, first.reviews), first).catch(ignoreOverBudget)) ?? first;
}

/** The earlier reviews, with those of these seats added. */
async function askForSlop(run: PersistRun, seats: ReviewerConfig[], earlier: SlopReviews): Promise<SlopReviews> {
  if (seats.length === 0) return earlier;
  const brief = { criteria: [generatedDocument("clean-up-criteria.md", slopText)] };
  const { reviewers, findings } = await reviewUnrecorded(run, seats, brief);
  run.host.signal.throwIfAborted();
  return {
    reviews: updateReviews(run, earlier.reviews, reviewers),
    findings: assignGroups([...earlier.findings, ...findings]),
  };
}

function completedEarlier({ slop_reviews: saved, head, panel }: PersistState): SlopReviews {
  if (saved?.tree !== head.tree) return { reviews: [], findings: [] };
  const names = seatsThatVoted(panel, saved.reviews).map(({ name }) => name);
  return {
    reviews: saved.reviews.filter(({ seat }) => names.includes(seat)),
    findings: saved.findings.filter(({ reviewer }) => names.includes(reviewer)),
  };
}

/** A verifier that looks for needless code may still see a crash. */
function isMoreThanSlop({ severity, link_kind }: Finding): boolean {
  return link_kind !== "criterion" || severity === "major" || severity === "critical";
}

function isAgreement(state: PersistState, seats: readonly Seat[]): boolean {
  return seats.length >= 2 && areIndependent(state, seats);
}

/** The open defects that the latest final round, with its reruns, has found. */
function newDefects({ gate, final }: PersistState): string[] {
  const earlier = final?.rechecks.map(recheckId) ?? [];
  const fresh = gate?.open.filter((finding) => isDefect(finding) && !earlier.includes(recheckId(finding))) ?? [];
  return fresh.map(describeFinding);
}
