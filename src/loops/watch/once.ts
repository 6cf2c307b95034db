import type { RemarkSeverity } from "../../formats/schemas/watch.ts";
import { withPrivateObjects } from "../../git/private-objects.ts";
import { withTempFolder } from "../../support/temp-folder.ts";
import { unreviewedChange } from "./changes.ts";
import { type ReviewReport, reportReview } from "./due-review.ts";
import { leaveOut } from "./leave-out.ts";
import { takeSnapshot } from "./observe.ts";
import { readChecklist } from "./plan/checklist.ts";
import { review } from "./review.ts";
import type { Session } from "./session.ts";
import { emptyMemory } from "./state/memory.ts";
import { describeNewlyWithheld } from "./withheld.ts";

/** Reviews all uncommitted work now. It reads and writes no state, so it works beside a watcher. Undefined if there is none. */
export function reviewOnce(outer: Session, threshold: RemarkSeverity): Promise<ReviewReport | undefined> {
  const { state, settings, host } = outer;
  return withTempFolder(async (objects) => {
    const session = { ...outer, repo: withPrivateObjects(outer.repo, objects) };
    const snapshot = await takeSnapshot(session.repo);
    for (const sentence of describeNewlyWithheld(snapshot.withheld)) host.notify(sentence);
    const files = snapshot.dirty.filter(({ path }) => settings.isWatched(path));
    if (files.length === 0) return undefined;
    const checklist = settings.reviewsPlan ? await readChecklist(state, host) : [];
    const work = await unreviewedChange(session.repo, snapshot, files, []);
    const change = await leaveOut(session.repo, work, settings.isIgnored);
    const result = await review(session, { trigger: "once", change, checklist });
    const memory = { ...emptyMemory(), plan: { base: null, items: [] } };
    return reportReview(result, { memory, checklist }, { threshold }).report;
  });
}
