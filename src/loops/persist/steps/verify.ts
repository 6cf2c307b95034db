import { hasUncommittedWork } from "../../../git/withheld/screen.ts";
import { runCheck } from "../../../support/run-check.ts";
import { describeCheck } from "../feedback.ts";
import { commitLeftovers } from "../keep-work.ts";
import { type PersistEnding, type PersistRun, supervised, timeToRetry } from "../run.ts";

const UNTIDY =
  "The verify command leaves changes that git does not ignore. If another commit follows, it takes them in.";

export async function verifyHead(run: PersistRun): Promise<PersistEnding | undefined> {
  const { state, repo, host, listener, verifySeconds } = run;
  // Commits what a hook or a killed check left behind, because the result is recorded as that of the head commit.
  const problem = (await hasUncommittedWork(repo)) && (await commitLeftovers(run));
  if (problem) return problem;
  if (!state.verify) {
    Object.assign(state, { check: { outcome: "untested", output: "" }, owns_changes: false });
    return undefined;
  }
  state.owns_changes = true;
  const request = { command: state.verify, cwd: repo.root };
  const { outcome, exitCode, output } = await supervised(run, state.verify, async (onSpawn) => {
    const check = (timeoutSeconds: number) => runCheck({ ...request, timeoutSeconds, onSpawn }, host);
    const first = await check(verifySeconds);
    return first.outcome === "timed-out" ? check(timeToRetry(verifySeconds)) : first;
  });
  state.check = { outcome, exit_code: exitCode, output };
  listener.announce(describeCheck(state), "detail");
  state.owns_changes = await hasUncommittedWork(repo);
  if (state.owns_changes) listener.announce(UNTIDY, "warning");
  return undefined;
}
