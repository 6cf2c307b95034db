import { workflowCommand } from "../../../report/annotations.ts";
import type { Environment, Host } from "../../../support/host.ts";
import type { Command } from "../../command.ts";
import type { Context } from "../../context.ts";
import { runProgram } from "../../main.ts";
import { SPAR } from "../program.ts";
import type { ActionInputs } from "./inputs.ts";

/** One run of the Action. Its host lacks the token, so that no reviewer inherits it. */
export interface ActionJob extends Context {
  inputs: ActionInputs;
}

export function withVariables(host: Host, variables: Environment): Host {
  return { ...host, env: { ...host.env, ...variables } };
}

export function hostWithToken({ host, inputs }: ActionJob): Host {
  return withVariables(host, { GITHUB_TOKEN: inputs.token });
}

/** Runs a command that talks to GitHub as if it had been typed, and returns its exit code. */
export function runWithToken(command: Command, words: readonly string[], job: ActionJob): Promise<number> {
  const context = { ...job, host: hostWithToken(job), argv: [command.name, ...words] };
  return runProgram({ ...SPAR, commands: [command] }, context);
}

export function annotate(level: "error" | "warning" | "notice", message: string, { stdout }: Context): void {
  stdout.raw(workflowCommand(level, message, { title: "spar" }));
}
