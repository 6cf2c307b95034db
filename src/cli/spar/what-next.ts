import path from "node:path";
import type { NextStep } from "../../formats/schemas/command-output.ts";
import type { CommandScope } from "../../gate/steps/command-line.ts";
import { commandLineOf } from "../../gate/steps/command-line.ts";
import type { SuggestedStep } from "../../gate/steps/step.ts";
import { locateSeriesAnywhere } from "../../series/locate-series.ts";
import type { StatusRequest } from "../../series/status.ts";
import { readStatus } from "../../series/status.ts";
import { ignoreUserError } from "../../support/errors.ts";
import { displayPath } from "../../support/files.ts";
import { suggestedCommand } from "../../support/safe-text.ts";
import type { Context } from "../context.ts";
import { printNextSteps } from "../print.ts";
import { styled } from "../terminal.ts";

/** Ends a command by naming the next useful one. The command has done its work, so no refusal here may fail it. */
export async function printWhatNext({ host, stderr }: Context, where: StatusRequest): Promise<void> {
  if (host.signal.aborted) return;
  const usual =
    where.series &&
    where.repo === undefined &&
    (await locateSeriesAnywhere(undefined, host).catch(ignoreUserError))?.path;
  const status = await readStatus({ ...where, series: where.series === usual ? undefined : where.series }, host).catch(
    ignoreUserError,
  );
  if (status) printNextSteps(stderr, wordSteps(status.next, status.scope));
}

export function wordSteps(steps: readonly SuggestedStep[], scope: CommandScope): NextStep[] {
  return steps.map((step) => ({ argv: commandLineOf(step, scope), why: step.why }));
}

/** Says how a native reviewer's answer for the round in `folder` is to be got and recorded. */
export function printWaiting(
  { folder, reviewer, prompt }: Record<"folder" | "reviewer" | "prompt", string>,
  { stderr, host }: Context,
): void {
  const scope = { series: displayPath(host.cwd, path.dirname(folder)), mustNameSeries: true };
  const record = commandLineOf({ kind: "record", round: path.basename(folder), reviewer }, scope);
  stderr.line(`${reviewer} is waiting. Have a subagent with a clean context read and follow`);
  stderr.line(`  ${prompt}`);
  stderr.line("Next: ", styled("cyan", suggestedCommand(record)));
}
