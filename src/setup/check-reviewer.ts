import type { Check } from "../formats/schemas/command-output.ts";
import type { ReviewerConfig } from "../formats/schemas/config.ts";
import type { AgentRunner } from "../reviewers/agent-runner.ts";
import { findProgram, programOf } from "../reviewers/invocation.ts";
import type { AgentTrial } from "../reviewers/try-agent.ts";
import { Refusal } from "../support/errors.ts";
import { isExecutableFile } from "../support/executable.ts";
import type { Host } from "../support/host.ts";

const KEYRING_HINT =
  'The sandbox hides the keyring and other credential stores. Keep the login in a file or a variable, or set sandbox = "off" for this reviewer.';
const HIDDEN_PATH_HINT =
  'Add the paths that it needs to "readable" or "writable", or set sandbox = "off" for this reviewer.';

type ReviewerCheck = Omit<Check, "name">;

/** Says whether one reviewer could review, and who would receive the code. */
export async function checkReviewer(reviewer: ReviewerConfig, runner: AgentRunner, host: Host): Promise<Check> {
  const result = await judgeReviewer(reviewer, runner, host).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return problem(error.message, error.hint);
  });
  const status = result.status === "problem" && !reviewer.required ? "warning" : result.status;
  return { name: `reviewer ${reviewer.name}`, ...result, status };
}

async function judgeReviewer(reviewer: ReviewerConfig, runner: AgentRunner, host: Host): Promise<ReviewerCheck> {
  if (reviewer.preset === "native") return { status: "ok", detail: "your coding agent's subagent" };
  const program = findProgram(reviewer, host.env);
  if (!program || !isExecutableFile(program)) {
    return problem(
      `${programOf(reviewer)} ${program ? "cannot be executed" : "is not installed"}`,
      'Install it, or take it out of your configuration ("spar init" writes a first one).',
    );
  }
  const refusal = runner.refusalOf(reviewer);
  if (refusal) return problem(refusal, 'Make the sandbox work, or set sandbox = "auto" and allow the network.');
  const trial = await runner.tryOut(reviewer, program);
  if (!trial) return { status: "ok", detail: program };

  const { version, recipient, isLoggedIn, obstacle } = trial;
  const found = version ? `${program} ${version}` : program;
  if (obstacle) {
    const { detail, hint } = await explainObstacle(obstacle, reviewer, program, runner);
    return problem(`${found} ${detail}; it would send code to ${recipient}`, hint);
  }
  const detail = `${found}, ${isLoggedIn ? "has a login or key" : "login not checked"}, sends code to ${recipient}`;
  const warning = runner.sandboxWarningOf(reviewer);
  if (warning)
    return { status: "warning", detail: `${detail}; ${warning}`, hint: 'To refuse that, set sandbox = "required".' };
  const mayMissKeyring = !isLoggedIn && runner.sandboxOf(reviewer) && host.env.DBUS_SESSION_BUS_ADDRESS;
  return mayMissKeyring ? { status: "warning", detail, hint: KEYRING_HINT } : { status: "ok", detail };
}

/** Tries again without the sandbox, to tell whether that is the cause. No code is within a trial's reach. */
async function explainObstacle(
  obstacle: NonNullable<AgentTrial["obstacle"]>,
  reviewer: ReviewerConfig,
  program: string,
  runner: AgentRunner,
): Promise<{ detail: string; hint: string }> {
  const unconfined = runner.sandboxOf(reviewer) && (await runner.tryOut({ ...reviewer, sandbox: "off" }, program));
  if (!unconfined || unconfined.obstacle?.step === obstacle.step) return obstacle;
  const hint = obstacle.step === "login" ? KEYRING_HINT : HIDDEN_PATH_HINT;
  return { detail: `${obstacle.detail} (only inside the sandbox)`, hint };
}

function problem(detail: string, hint: string | undefined): ReviewerCheck {
  return { status: "problem", detail, hint };
}
