import { parseArgs } from "node:util";
import type { NextStep, Status } from "../formats/schemas/command-output.ts";
import { STAGES } from "../formats/vocabulary.ts";
import { readSeries } from "../ledger/read-series.ts";
import { UserError } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { planRound } from "./run/plan-round.ts";
import { resolveSetting } from "./run/setting.ts";
import { readStatus, type StatusRequest } from "./status.ts";

const TEXT = { type: "string" } as const;
const SUGGESTED_FLAGS = { stage: TEXT, base: TEXT, head: TEXT, series: TEXT, repo: TEXT };

/** Like `readStatus`, but it plans a run that it suggests. One that would be refused gives way to what gets past that. */
export async function readCheckedStatus(request: StatusRequest, host: Host): Promise<Status> {
  const status = await readStatus(request, host);
  return { ...status, next: await foreseeRefusal(status.next, host) };
}

async function foreseeRefusal(steps: readonly NextStep[], host: Host): Promise<NextStep[]> {
  const [first, ...alternatives] = steps;
  if (first?.argv[1] !== "run") return [...steps];
  const { values } = parseArgs({ args: first.argv.slice(2), options: SUGGESTED_FLAGS });
  const request = { ...values, stage: STAGES.find((stage) => stage === values.stage) };
  try {
    const setting = await resolveSetting(request, host);
    await planRound(request, setting, readSeries(setting.series.path), host);
    return [...steps];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const why = error.command ? error.message : `it is refused for now. ${error.message} ${error.hint}`;
    return [{ argv: [...(error.command ?? first.argv)], why }, ...alternatives];
  }
}
