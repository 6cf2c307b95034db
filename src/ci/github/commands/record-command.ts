import path from "node:path";
import { openRepository } from "../../../git/repository.ts";
import { readSeries } from "../../../ledger/read-series.ts";
import { type Records, recordsOf } from "../../../ledger/sharing/records.ts";
import { UserError } from "../../../support/errors.ts";
import type { Host } from "../../../support/host.ts";
import { asText } from "../../../support/json.ts";
import { withTempFolder } from "../../../support/temp-folder.ts";
import { pushSeries } from "../../push.ts";
import { keepOwn } from "../own-comments.ts";
import { readThreadMark } from "../thread-mark.ts";
import { fetchComment, requireAuthority } from "./authority.ts";
import type { Branches } from "./branches.ts";
import { carryOut } from "./carry-out.ts";
import { type Comment, isAutomated } from "./event.ts";
import type { FoundCommand } from "./find-command.ts";
import { openCase, reportOn } from "./open-case.ts";
import { fetchSharingPulls } from "./other-pulls.ts";
import { describeRecorded } from "./recorded.ts";

export type Recording =
  | { outcome: "ignored"; reason: string }
  | { outcome: "refused"; refusal: UserError }
  /** `records` are on the remote, through this job or another for the same comment. */
  | { outcome: "recorded"; records: string[]; sharedWith: number[] };

/** Gets a command's decision onto the remote, once. It throws if git or the forge fails, as another try may then work. */
export function recordCommand(
  found: FoundCommand,
  comment: Comment,
  branches: Branches,
  host: Host,
): Promise<Recording> {
  return withTempFolder(async (temp) => {
    const { pull, login, url } = comment;
    const folder = path.join(temp, branches.series);
    const pullCase = await openCase(await openRepository(host), branches, folder, host);
    const others = await fetchSharingPulls(pull, pullCase, host);
    const listRecorded = () => describeRecorded(recordsOf(readSeries(folder)), url);
    const recorded = (): Recording => ({
      outcome: "recorded",
      records: listRecorded(),
      sharedWith: others.map(({ number }) => number),
    });
    if (listRecorded().length > 0) return recorded();

    const current = await fetchComment(comment, comment.id, host);
    if (!current) return { outcome: "ignored", reason: "The comment has been deleted." };
    if (isAutomated(current)) return { outcome: "ignored", reason: "The comment was posted through an app." };
    const report = await reportOn(pullCase, host);
    // A refusal is final, so nothing in here may fetch with git, whose failures look like refusals.
    try {
      await requireAuthority(comment, current, branches, host);
      const threadMark = await findThreadMark(comment, host);
      await carryOut(found, { ...pullCase, report, others, threadMark, source: { login, url } }, host);
    } catch (error) {
      if (error instanceof UserError) return { outcome: "refused", refusal: error };
      throw error;
    }
    // The ref takes one push at a time, so of two jobs for one comment the second sees the lines of the first.
    const isNeedless = (shared: Records) => describeRecorded(shared, url).length > 0;
    await pushSeries({ series: folder, isNeedless }, host);
    return recorded();
  });
}

/** Anyone can start a thread with one of our marks, above a text that describes another finding. */
async function findThreadMark(comment: Comment, host: Host): Promise<string | undefined> {
  const first = comment.thread && (await fetchComment(comment, comment.thread, host));
  const mark = first ? readThreadMark(asText(first.body)) : undefined;
  return first && mark && (await keepOwn(comment.pull, [first], host)).length > 0 ? mark : undefined;
}
