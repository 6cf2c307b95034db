import type { TickOutput, Trigger } from "../../formats/schemas/watch.ts";
import { operationInProgress } from "../../git/activity.ts";
import { blobOf } from "../../git/file-versions.ts";
import { prunePrivateObjects, withPrivateObjects } from "../../git/private-objects.ts";
import { unlessEmpty } from "../../support/collections.ts";
import { removeTree } from "../../support/files.ts";
import { describeSpending } from "../shared/spending.ts";
import { decideReminder, measureAuthorship } from "./authorship.ts";
import { hasDailyLimit, isAtLimit, spentToday } from "./daily-budget.ts";
import { decide, isChatting, nextWake, type TickDecision, type Wait, type Wake } from "./decide.ts";
import { backOff, explainFailure, joinReports, runDueReview } from "./due-review.ts";
import { readChatTime } from "./hooks.ts";
import { type Checklist, countTicked, readChecklist } from "./plan/checklist.ts";
import { describeNewlyRestless } from "./restless.ts";
import type { Session } from "./session.ts";
import { readBaseline, SNAPSHOT_FAILED, writeBaseline } from "./state/baseline.ts";
import type { StateFolder } from "./state/folder.ts";
import { formatKeyValues } from "./state/key-values.ts";
import { readMemory, writeMemory } from "./state/memory.ts";
import { prepareStateFolder, writeStateFile } from "./state/write.ts";
import { type Saved, type Survey, survey, tickFactsOf } from "./survey.ts";
import { describeNewlyWithheld } from "./withheld.ts";

const WAITS: Record<Wait, string> = {
  chat: "A review is due, and waits until the chat goes quiet.",
  edits: "A review is due, and waits until you pause.",
  spacing: "A review is due, and waits because the last one was only just now.",
  backoff: "A review is due, and waits because the last one failed.",
};

/** What a wake did, and the state that it leaves. */
interface Outcome extends Saved {
  said: Pick<TickOutput, "action"> & Partial<TickOutput>;
  isDirty: boolean;
  next: TickDecision;
}

/** One wake. The caller has claimed the state. A wake that a file event caused does not count toward the warm-up. */
export async function tick(outer: Session, { isScheduled = true } = {}): Promise<TickOutput> {
  const { state, settings, host, isResident } = outer;
  prepareStateFolder(state);
  const session = { ...outer, repo: withPrivateObjects(outer.repo, state.objects) };
  const checklist = settings.reviewsPlan ? await readChecklist(state, host) : [];
  const saved = { baseline: readBaseline(state), memory: readMemory(state, host), checklist };
  const outcome = await wake(session, saved).catch((error) => failedWake(session, saved, error));
  const { said, baseline, memory } = outcome;
  const facts = { chatAt: readChatTime(state), now: session.now(), isResident };
  const { interval, seconds } = nextWake({ ...outcome, action: said.action }, baseline, facts, settings);
  const boot = baseline.boot + Number(isScheduled && baseline.boot < settings.warmup);
  save(state, { memory, baseline: { ...baseline, boot, deferred: said.action === "deferred" } });
  publishStatus(session, checklist, { interval, seconds }, baseline.failures);
  const { action, trigger = null, findings = [], withheld = 0, notes = [], plan, mirror, set_aside } = said;
  const chatting = isChatting(facts, settings);
  const news = { findings, withheld, notes, chatting, plan, mirror, set_aside };
  const spent_today = action === "reviewed" || action === "failed" ? spentToday(session) : undefined;
  return { action, trigger, next_wake_seconds: seconds, interval, ...news, spent_today };
}

async function wake(session: Session, saved: Saved): Promise<Outcome> {
  const { repo, state } = session;
  const operation = operationInProgress(repo);
  if (operation) {
    const notes = [`A ${operation} is in progress, so nothing is reviewed until it ends.`];
    return { ...saved, said: { action: "quiet", notes }, isDirty: true, next: { action: "quiet" } };
  }
  const startedAt = session.now();
  const found = await survey(session, saved);
  const authorship = await measureAuthorship(session, found.snapshot, startedAt);
  const { after, said } = await act(session, found);
  const notes = [
    ...describeNewlyWithheld(found.snapshot.withheld, saved.memory.withheld),
    ...describeNewlyRestless(found.memory.busy, saved.memory.busy),
    ...(said.notes ?? []),
  ];
  const { mirrored, reminder } = decideReminder(after.baseline.mirrored, authorship);
  if (found.snapshot.tree !== saved.baseline.seen || said.action === "reviewed") {
    // The next snapshot is made afresh. Only what later diffs start from has to stay.
    const reviewedBlobs = after.memory.files.map(({ version }) => blobOf(version));
    prunePrivateObjects(state.objects, reviewedBlobs);
  }
  return {
    ...after,
    baseline: { ...after.baseline, mirrored },
    said: { ...said, notes, mirror: reminder, set_aside: unlessEmpty(found.setAside) },
    isDirty: found.snapshot.dirty.length > 0,
    next: decideOn(session, after),
  };
}

async function act(session: Session, found: Survey): Promise<{ after: Survey; said: Outcome["said"] }> {
  const decision = decideOn(session, found);
  if (decision.action === "review") return reviewNow(session, found, decision.trigger);
  if (decision.action === "quiet") return { after: found, said: decision };
  // The user has been told of the daily limit, and no review has failed.
  const notes = found.baseline.deferred || isAtLimit(session, found.baseline) ? [] : [WAITS[decision.waitsFor]];
  return { after: found, said: { action: "deferred", trigger: decision.trigger, notes } };
}

async function reviewNow(session: Session, found: Survey, trigger: Trigger) {
  // Even if this process is killed, the head that it adopted at first boot must be known to the next.
  save(session.state, found);
  publishStatus(session, found.checklist);
  let { after, report } = await runDueReview(session, found, trigger);
  const next = decideOn(session, after);
  if (report.action === "reviewed" && next.action === "review" && next.trigger === "plan") {
    const whole = await runDueReview(session, after, "plan");
    [after, report] = [whole.after, joinReports(report, whole.report)];
  }
  return { after, said: { ...report, trigger } };
}

function save(state: StateFolder, { memory, baseline }: Pick<Saved, "memory" | "baseline">): void {
  // `git clean -x` can take the folder at any time.
  prepareStateFolder(state);
  // In this order a crash between the two can repeat a review, but cannot skip one.
  writeMemory(state, memory);
  writeBaseline(state, baseline);
}

/** Writes the file that the status line shows. Without a `next` wake, it says that a review is under way. */
function publishStatus(session: Session, checklist: Checklist, next?: Wake, failures = 0): void {
  const wake = next ?? { interval: "active", seconds: 0 };
  const now = Math.floor(session.now());
  const fields = {
    state: next ? "watching" : "reviewing",
    next_wake: now + wake.seconds,
    interval: wake.interval,
    strength: session.settings.strength,
    plan: checklist.length > 0 ? `${countTicked(checklist)}/${checklist.length}` : undefined,
    spent: hasDailyLimit(session) ? describeSpending(spentToday(session), session.settings.limits) : undefined,
    at_limit: isAtLimit(session, readBaseline(session.state)) ? 1 : undefined,
    failures: failures || undefined,
    tick: now,
    pid: session.isResident ? process.pid : undefined,
    // A tick that is killed must not look like a review that never ends.
    review_pid: next ? undefined : process.pid,
  };
  writeStateFile(session.state.status, formatKeyValues(Object.entries(fields)));
  removeTree(session.state.stopped);
}

function decideOn(session: Session, found: Survey): TickDecision {
  return decide(found.baseline, tickFactsOf(session, found), session.settings);
}

/** The outcome of a wake that could not read the working tree, as when a file vanishes under git, or was interrupted. */
function failedWake(session: Session, saved: Saved, error: unknown): Outcome {
  const said = { action: "failed" as const, notes: explainFailure(session, error) };
  const outcome: Outcome = { ...saved, said, isDirty: true, next: { action: "quiet" } };
  if (session.host.signal.aborted) return outcome;
  // Drops the private objects. They only make diffs smaller, and a damaged one would fail every wake.
  prunePrivateObjects(session.state.objects, []);
  return { ...outcome, baseline: backOff(session, saved.baseline, SNAPSHOT_FAILED) };
}
