import fs from "node:fs";
import path from "node:path";
import { type CheckedPull, revisionsOf } from "../../../ci/action/read-pull.ts";
import { verifySeries } from "../../../ci/verify.ts";
import type { Verdict } from "../../../formats/schemas/report.ts";
import type { GateState } from "../../../formats/vocabulary.ts";
import { UserError } from "../../../support/errors.ts";
import { formatJson } from "../../../support/json.ts";
import { withTempFolder } from "../../../support/temp-folder.ts";
import { EXIT_CODES } from "../../exit-codes.ts";
import { reportCommand } from "../report/command.ts";
import { printVerification } from "../verify.ts";
import { type ActionJob, annotate, runWithToken } from "./job.ts";

export interface JobVerdict extends Verdict {
  passed: boolean;
  isRefused?: boolean;
}

export async function judgePull(pull: CheckedPull, job: ActionJob, base = revisionsOf(pull).base): Promise<JobVerdict> {
  const result = await orRefusal(verifySeries({ ...revisionsOf(pull), base, ...job.inputs.demands }, job.host));
  if (result instanceof UserError) return refusedVerdict(result);
  printVerification(result, job);
  return result;
}

/** A job in which a step was refused fails, even if the records that it holds would pass: nobody else may have them. */
export function refusedVerdict(refusal: UserError, judged?: JobVerdict): JobVerdict {
  const reasons = [describeRefusal(refusal), ...(judged?.reasons ?? [])];
  return { ...judged, state: "blocked", reasons, passed: false, isRefused: true };
}

export function describeRefusal({ message, hint, command }: UserError): string {
  const inComment = command?.[1] === "extend" && 'A maintainer can also comment "/spar extend" with a reason.';
  return [message, inComment ? `${hint}.` : hint, inComment].filter(Boolean).join(" ");
}

export function orRefusal<T>(work: Promise<T>): Promise<T | UserError> {
  return work.catch((error) => {
    if (error instanceof UserError) return error;
    throw error;
  });
}

export function exitCodeOf({ state, passed, isRefused }: JobVerdict): number {
  return passed ? EXIT_CODES.ok : EXIT_CODES[isRefused ? "refused" : state];
}

export function setState(state: GateState, { host }: ActionJob): void {
  if (host.env.GITHUB_OUTPUT) fs.appendFileSync(host.env.GITHUB_OUTPUT, `state=${state}\n`);
}

export async function reportVerdict(pull: CheckedPull, verdict: JobVerdict, job: ActionJob, { comment = false }) {
  const { series, base, head } = revisionsOf(pull);
  const { threads } = job.inputs;
  const posting = comment ? ["--comment", ...(threads > 0 ? [`--threads=${threads}`] : [])] : [];
  const exitCode = await withTempFolder((folder) => {
    const file = path.join(folder, "verdict.json");
    fs.writeFileSync(file, formatJson(verdict));
    const terms = ["--base", base, "--expect-head", head, "--verdict", file];
    return runWithToken(reportCommand, [series, "--format=github", ...terms, ...posting], job);
  });
  if (exitCode === EXIT_CODES.ok) return;
  annotate("warning", "spar could not write its report. The check does not depend on it.", job);
  if (!verdict.passed) annotate("error", verdict.reasons.join("\n"), job);
}
