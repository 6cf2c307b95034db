import { hasUncommittedWork, screenSnapshot, treeWithWithheld } from "../../../git/withheld/screen.ts";
import { type CheckResult, didNotRun, runCheck } from "../../../support/run-check.ts";
import { setAside } from "../../shared/set-aside.ts";
import { findCommandProblem, isRed } from "../../shared/verify.ts";
import { describeCheck, redCheck } from "../feedback.ts";
import { commitLeftovers, findBranchProblem } from "../keep-work.ts";
import { type PersistEnding, type PersistRun, supervised, timeToRetry } from "../run.ts";

const UNTIDY =
  "The verify command leaves changes that git does not ignore. If another commit follows, it takes them in.";

const RED_AT_START = "The verify command fails already. Nothing is confirmed until the implementer has made it pass.";

export async function verifyHead(run: PersistRun): Promise<PersistEnding | undefined> {
  const { state, repo } = run;
  // Commits what a hook or a killed check left behind, because the result is recorded as that of the head commit.
  const problem = (await hasUncommittedWork(repo)) && (await commitLeftovers(run));
  if (problem) return problem;
  if (!state.verify) {
    Object.assign(state, { check: { outcome: "untested", output: "" }, owns_changes: false });
    return undefined;
  }
  await runCommand(run, state.verify);
  if (state.owns_changes) run.listener.announce(UNTIDY, "warning");
  return undefined;
}

/** Tries the command before anything is paid for. Tests may be red then, since the goal may be to make them pass. */
export async function tryVerify(run: PersistRun): Promise<PersistEnding | undefined> {
  const { state, repo, host, listener } = run;
  const command = state.verify ?? "";
  const flaw = await findCommandProblem(command, host);
  const { tree } = await screenSnapshot(repo, "worktree");
  const real = await treeWithWithheld(repo, tree);
  const result = await runCommand(run, command);
  const problem = await findBranchProblem(run);
  if (problem) return problem;
  // What the trial has written would otherwise be committed and judged as the implementer's work.
  if (state.owns_changes && (await setAside(repo, tree, { real }, host)))
    state.owns_changes = await hasUncommittedWork(repo);
  if (didNotRun(result) || (flaw && isRed(result)))
    return { kind: "stuck", cause: "cannot-verify", details: redCheck(state) };
  if (flaw) listener.announce(`The verify command ${flaw.problem}.`, "warning");
  if (isRed(result)) listener.announce(RED_AT_START, "warning");
  // The tree may hold uncommitted work, so a pass says nothing about the head.
  else state.check = undefined;
  state.verify_trial = "done";
  return undefined;
}

async function runCommand(run: PersistRun, command: string): Promise<CheckResult> {
  const { state, repo, host, listener, verifySeconds } = run;
  state.owns_changes = true;
  const request = { command, cwd: repo.root };
  const result = await supervised(run, command, async (onSpawn) => {
    const check = (timeoutSeconds: number) => runCheck({ ...request, timeoutSeconds, onSpawn }, host);
    const first = await check(verifySeconds);
    return first.outcome === "timed-out" ? check(timeToRetry(verifySeconds)) : first;
  });
  state.check = { outcome: result.outcome, exit_code: result.exitCode, output: result.output };
  listener.announce(describeCheck(state), "detail");
  state.owns_changes = await hasUncommittedWork(repo);
  return result;
}
