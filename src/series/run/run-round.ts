import type { OnReviewEvent } from "../../engine/events.ts";
import { underPolicy } from "../../gate/policy.ts";
import { hasUncommittedChanges } from "../../git/repository.ts";
import { readSeries } from "../../ledger/read-series.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { isRerun } from "../../ledger/series.ts";
import type { Host } from "../../support/host.ts";
import { removeNativeWorkspaces } from "../kept-workspaces.ts";
import { checkUpdate, updateSeries } from "../store.ts";
import { holdRound } from "./hold-round.ts";
import { noticesFor } from "./notices.ts";
import { planRun } from "./plan-run.ts";
import { keepPurposeForNextRound } from "./purpose.ts";
import type { RunRequest } from "./request.ts";
import type { ResolvedRequest } from "./resolve-request.ts";
import { resolveRequest } from "./resolve-request.ts";
import type { Pending } from "./roster.ts";
import { takeInRemoteRecords } from "./take-in-remote.ts";

export interface RunResult {
  found: Pick<ResolvedRequest, "repo" | "series">;
  /** The new round, or the latest round of the packet if no reviewer was left to start. */
  recorded: RecordedRound;
  isNew: boolean;
  /** The earlier rounds of the same packet. */
  samePacketRounds: RecordedRound[];
  /** Native reviewers that still owe an answer, in this round or one of those. */
  pending: Pending[];
}

/** The engine within a series: defaults, caps, chain and records. */
export async function runRound(request: RunRequest, host: Host, onEvent?: OnReviewEvent): Promise<RunResult> {
  const resolved = await resolveRequest(request, host);
  await takeInRemoteRecords(request, resolved, host);
  const reviewsCheckout = !request.snapshot && (request.head ?? "HEAD") === "HEAD";
  return updateSeries(resolved.series, host, async (series) => {
    const [plan, isTreeDirty] = await Promise.all([
      planRun(request, resolved, series, host),
      reviewsCheckout && hasUncommittedChanges(resolved.repo),
    ]);
    return async () => {
      for (const notice of await noticesFor(plan, request, isTreeDirty)) host.notify(notice);
      const { roster } = plan;
      const samePacketRounds = plan.samePacketRounds.map((each) => underPolicy(each, plan.policy));
      const latest = samePacketRounds.at(-1);
      if (latest && roster.toStart.length === 0) {
        if (resolved.purpose && resolved.purpose !== latest.round.purpose?.text) {
          keepPurposeForNextRound(series, resolved.purpose);
          host.notify("The purpose is kept for the next round. A new wording alone starts no review.");
        }
        return { found: resolved, recorded: latest, isNew: false, samePacketRounds, pending: roster.pending };
      }
      if (!("review" in plan)) throw new Error("A carried review has no round.");
      const recorded = await holdRound(plan, request, host, onEvent);
      if (recorded.round.stage === "candidate" && !isRerun(recorded.round)) removeNativeWorkspaces(series.rounds);
      const waiting = Object.values(recorded.round.reviewers).filter(({ status }) => status === "pending");
      const pending = [...roster.pending, ...waiting.map(({ name }) => ({ reviewer: name, folder: plan.folder }))];
      return { found: resolved, recorded, isNew: true, samePacketRounds, pending };
    };
  });
}

/** Makes every refusal that `runRound` would, and writes nothing. */
export async function checkRun(request: RunRequest, host: Host): Promise<void> {
  const resolved = await resolveRequest(request, host);
  const series = readSeries(resolved.series.path);
  await checkUpdate(resolved.series, series, host);
  await planRun(request, resolved, series, host);
}
