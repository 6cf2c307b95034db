import type { VerifyRecord } from "../../../formats/schemas/persist.ts";
import { hasUncommittedChanges } from "../../../git/repository.ts";
import { redactSecrets } from "../../../reviewers/environment.ts";
import { runCheck } from "../../../support/run-check.ts";
import { describeCheck } from "../feedback.ts";
import { askForRepair, findBranchProblem, keepWork, LEFTOVERS } from "../keep-work.ts";
import { type PersistEnding, type PersistRun, RETRY_TIME_FACTOR, supervised } from "../run.ts";

const UNTIDY =
  "The verify command leaves changes that git does not ignore. If another commit follows, it takes them in.";

export async function verifyHead(run: PersistRun): Promise<PersistEnding | undefined> {
  const { state, repo, listener } = run;
  // The result is taken for the commit's, so nothing that a hook or a killed check left behind may be beside it.
  if (await hasUncommittedChanges(repo)) {
    const disturbance = await findBranchProblem(run);
    if (disturbance) return disturbance;
    const refusal = await keepWork(run, LEFTOVERS);
    if (refusal) return askForRepair(refusal);
  }
  if (!state.verify) {
    Object.assign(state, { check: { outcome: "untested", output: "" }, owns_changes: false });
    return undefined;
  }
  state.owns_changes = true;
  state.check = await runVerify(run, state.verify);
  listener.announce(describeCheck(state), "detail");
  state.owns_changes = await hasUncommittedChanges(repo);
  if (state.owns_changes) listener.announce(UNTIDY, "warning");
  return undefined;
}

async function runVerify(run: PersistRun, command: string): Promise<VerifyRecord> {
  const { repo, host, verifySeconds } = run;
  const attempt = (timeoutSeconds: number) =>
    supervised(run, command, (onSpawn) => runCheck({ command, cwd: repo.root, timeoutSeconds, onSpawn }, host));
  const first = await attempt(verifySeconds);
  const { outcome, exitCode, output } =
    first.outcome === "timed-out" ? await attempt(verifySeconds * RETRY_TIME_FACTOR) : first;
  // The output goes to the reviewers' providers.
  return { outcome, exit_code: exitCode, output: redactSecrets(output, host.env) };
}
