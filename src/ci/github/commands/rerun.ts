import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { RerunOutcome } from "../../../formats/schemas/sharing.ts";
import type { Host } from "../../../support/host.ts";
import { asArray, asNumber, asObject, type JsonObject } from "../../../support/json.ts";
import { ForgeError, unless } from "../../http/forge-error.ts";
import { callGitHub } from "../api.ts";
import type { PullRequest } from "../pull-request.ts";
import type { Branches } from "./branches.ts";

// Five minutes in all.
const PATIENCE = { tries: 30, seconds: 10 };

export interface RerunRequest {
  /** The file of the workflow that has the check. */
  workflow: string;
  /** How often, and how far apart, to look whether a run has ended. */
  patience?: typeof PATIENCE;
}

export interface Rerun {
  outcome: RerunOutcome;
  /** What the forge said, if it failed. */
  problem?: string;
}

/**
 * Runs the head's check again. A run in progress may have read the records already, and GitHub will not restart it.
 * Cancelling it could lose a paid review, so it is waited for.
 */
export async function rerunCheck(
  pull: PullRequest,
  branches: Branches,
  { workflow, patience = PATIENCE }: RerunRequest,
  host: Host,
): Promise<Rerun> {
  for (let tries = 1; ; tries++) {
    const rerun = await tryRerun(pull, branches, workflow, host).then((outcome) => ({ outcome }), explainFailure);
    if (rerun.outcome !== "busy" || tries >= patience.tries) return rerun;
    if (tries === 1) host.notify("The check is still running. Waiting for it to end.");
    await sleep(patience.seconds * 1000, undefined, { signal: host.signal });
  }
}

async function tryRerun(pull: PullRequest, { head }: Branches, workflow: string, host: Host): Promise<RerunOutcome> {
  const actions = `/repos/${pull.repository}/actions`;
  const query = new URLSearchParams({ event: "pull_request", head_sha: head.commit, per_page: "100" });
  const runs = `${actions}/workflows/${encodeURIComponent(path.basename(workflow))}/runs?${query}`;
  const listed = await callGitHub(pull, { method: "GET", path: runs }, host).catch(unless("missing"));
  if (!listed) return "unavailable";
  const [run] = asArray(asObject(listed.data).workflow_runs)
    .map(asObject)
    .filter((each) => isRunOf(each, head))
    .sort((a, b) => asNumber(b.id) - asNumber(a.id));
  if (!run) return "no-run";
  // Whether a fork's code may run is a decision that no command takes.
  if ([run.status, run.conclusion].includes("action_required")) return "needs-approval";
  if (run.status !== "completed") return "busy";
  const call = { method: "POST", path: `${actions}/runs/${asNumber(run.id)}/rerun` } as const;
  return (await callGitHub(pull, call, host).catch(unless("missing"))) ? "started" : "unavailable";
}

/** The same commit may be the head of another branch, or of a fork's. */
function isRunOf(run: JsonObject, head: Branches["head"]): boolean {
  return (
    run.head_sha === head.commit &&
    run.head_branch === head.ref &&
    asObject(run.head_repository).full_name === head.repository
  );
}

function explainFailure(error: unknown): Rerun {
  if (!(error instanceof ForgeError)) throw error;
  // Another command's job was quicker.
  if (/already running/i.test(error.message)) return { outcome: "busy" };
  return { outcome: error.kind === "forbidden" ? "forbidden" : "failed", problem: error.message };
}
