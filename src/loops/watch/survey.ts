import type { WatchMemory } from "../../formats/schemas/watch.ts";
import type { ChangedFile } from "../../git/file-versions.ts";
import { unlessEmpty } from "../../support/collections.ts";
import { findNewCommits, type WatchedChange } from "./changes.ts";
import type { TickFacts } from "./decide.ts";
import { readChatTime } from "./hooks.ts";
import { changesOnly } from "./leave-out.ts";
import { findNewContent, followWorkingTree } from "./new-content.ts";
import { lastEditTime, type Snapshot, takeSnapshot } from "./observe.ts";
import type { Checklist } from "./plan/checklist.ts";
import { followPlan, isWholePlanDue } from "./plan/progress.ts";
import { followBusyFiles, listSetAside } from "./restless.ts";
import type { Session } from "./session.ts";
import { type Baseline, NO_COMMIT, NO_FAILURES, SNAPSHOT_FAILED } from "./state/baseline.ts";
import { remember } from "./state/memory.ts";

/** The saved state, brought up to date with one snapshot, and what in that snapshot is due for review. */
export interface Survey {
  baseline: Baseline;
  memory: WatchMemory;
  checklist: Checklist;
  snapshot: Snapshot;
  commits?: WatchedChange;
  newFiles: ChangedFile[];
  /** Paths that keep changing. They are not among `newFiles` until they rest. */
  setAside: string[];
}

export type Saved = Pick<Survey, "baseline" | "memory" | "checklist">;

/** Costs a few git commands and no model call. */
export async function survey(session: Session, saved: Saved): Promise<Survey> {
  const { repo, settings } = session;
  const snapshot = await takeSnapshot(repo, saved.memory.withheld);
  // If the baseline was damaged, the memory still knows the last head.
  const storedHead = saved.baseline.head || (saved.memory.heads.at(-1) ?? "");
  const moved = await findNewCommits(repo, snapshot, storedHead, saved.memory);
  const commits = moved && !(await changesOnly(repo, moved, settings.isIgnored)) ? moved : undefined;
  const memory = followWorkingTree(saved.memory, snapshot.dirty);
  const now = session.now();
  const { newFiles, setAside, busy } = findDueWork(session, memory, snapshot, now);
  const due = newFiles.length === 0 ? 0 : Math.min(saved.baseline.due || now, now);
  // A file dated in the future, or saved again unchanged, must not keep its review waiting.
  const noLaterThan = (snapshot.tree === saved.baseline.seen && saved.baseline.edited) || Infinity;
  const edited = Math.min(lastEditTime(repo.root, newFiles), noLaterThan, now);
  const planBase = commits?.base.id ?? (snapshot.isUnborn ? null : snapshot.head.id);
  const plan = saved.checklist.length > 0 ? followPlan(memory.plan, saved.checklist, planBase) : memory.plan;
  const recovery = saved.baseline.failed === SNAPSHOT_FAILED ? NO_FAILURES : {};
  const found = {
    ...saved,
    baseline: { ...saved.baseline, ...recovery, head: storedHead, seen: snapshot.tree, edited, due },
    memory: { ...memory, plan, withheld: snapshot.withheld, busy: unlessEmpty(busy) },
    snapshot,
    commits,
    newFiles,
    setAside,
  };
  return commits ? found : adoptHead(found);
}

function findDueWork({ repo, settings }: Session, memory: WatchMemory, snapshot: Snapshot, now: number) {
  const dirty = snapshot.dirty.filter(({ path }) => settings.isWatched(path));
  const newFiles = findNewContent(memory, dirty);
  const editedAt = (file: ChangedFile) => lastEditTime(repo.root, [file]);
  const busy = followBusyFiles(memory.busy ?? [], { dirty, newFiles, now, editedAt }, settings);
  const setAside = listSetAside(busy, now, settings);
  return { newFiles: newFiles.filter(({ path }) => !setAside.includes(path)), setAside, busy };
}

export function adoptHead(found: Survey): Survey {
  const { baseline, memory, snapshot } = found;
  const head = snapshot.isUnborn ? NO_COMMIT : snapshot.head.id;
  if (head === baseline.head && head === memory.heads.at(-1)) return found;
  return {
    ...found,
    commits: undefined,
    baseline: { ...baseline, head, mirrored: false },
    memory: { ...memory, heads: remember(memory.heads, [head]) },
  };
}

export function tickFactsOf(session: Session, { memory, checklist, commits, newFiles }: Survey): TickFacts {
  const isRisky = newFiles.some(({ path }) => session.settings.isRisky(path));
  return {
    chatAt: readChatTime(session.state),
    now: session.now(),
    isResident: session.isResident,
    hasNewCommits: commits !== undefined,
    newContent: newFiles.length === 0 ? undefined : isRisky ? "risk" : "edit",
    isWholePlanDue: isWholePlanDue(memory.plan, checklist),
  };
}
