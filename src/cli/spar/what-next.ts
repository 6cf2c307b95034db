import { locateSeriesAnywhere } from "../../series/locate.ts";
import { readStatus } from "../../series/status.ts";
import { UserError } from "../../support/errors.ts";
import type { Context } from "../context.ts";
import { printNextSteps } from "../print.ts";

/** Ends a command by naming the next useful one. The command has done its work, so no refusal here may fail it. */
export async function printWhatNext(
  { host, stderr }: Context,
  where: { series?: string; repo?: string; base?: string },
): Promise<void> {
  const orNothing = (error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    return undefined;
  };
  if (host.signal.aborted) return;
  const usual =
    where.series && where.repo === undefined && (await locateSeriesAnywhere(undefined, host).catch(orNothing))?.path;
  const status = await readStatus({ ...where, series: where.series === usual ? undefined : where.series }, host).catch(
    orNothing,
  );
  if (status) printNextSteps(stderr, status.next);
}
