import { loadProject } from "../../../config/load-project.ts";
import type { ReportGroup } from "../../../formats/schemas/report.ts";
import { policyInForce, underPolicy } from "../../../gate/policy.ts";
import { readSeries, refuseLastingDamage } from "../../../ledger/read-series.ts";
import { describeGroups, groupSettingOf } from "../../../report/assemble/groups.ts";
import { locateReportTarget } from "../../../report/assemble/target.ts";
import { type TriageRequest, triageFinding } from "../../../series/triage.ts";
import { UserError } from "../../../support/errors.ts";
import type { Context } from "../../context.ts";
import { styled } from "../../terminal.ts";
import { printGroup, printTriaged } from "./print.ts";
import { askAction, askRequest, type OpenGroup } from "./questions.ts";

/** Goes through the open groups of the branch. Each decision is recorded at once, so leaving loses nothing. */
export async function walkOpenGroups(context: Context): Promise<void> {
  const { host, stdout } = context;
  const target = await locateReportTarget({}, host);
  const setting = groupSettingOf(target, "HEAD");
  const project = await loadProject(target.repo);
  const visited = new Set<string>();
  for (;;) {
    // Read afresh: a decision may close other findings, or leave part of its group open.
    const series = readSeries(target.series.path);
    const inForce = policyInForce(series.rounds, project.policy);
    const rounds = series.rounds.map((each) => underPolicy(each, inForce));
    refuseLastingDamage(series);
    const open = (await describeGroups(rounds, setting)).filter(({ triage }) => triage.length > 0);
    const [group, ...later] = open.filter((each) => !visited.has(keyOf(each)));
    const recorded = rounds.find(({ name }) => name === group?.round);
    if (!group || !recorded)
      return stdout.line(open.length > 0 ? `Still open: ${open.length}.` : "No finding is open.");
    visited.add(keyOf(group));
    printGroup(stdout, group, `${later.length} more after this`);
    const policy = { ...recorded.round.config, require_proof: inForce.require_proof };
    if ((await decide({ group, recorded, policy }, context)) === "quit") return;
  }
}

/** A refusal, such as a check that proves nothing, leads back to the first question. */
async function decide(open: OpenGroup, { host, stdout }: Context): Promise<"next" | "quit"> {
  let last: Partial<TriageRequest> = {};
  for (;;) {
    const action = (await askAction(open, host)) ?? "quit";
    if (action === "quit" || action === "skip") return action === "skip" ? "next" : "quit";
    const request = await askRequest(action, open, last, host);
    if (!request) continue;
    try {
      printTriaged(stdout, await triageFinding(request, host));
      return "next";
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      stdout.line(styled("red", "Not recorded: "), error.message);
      if (error.hint) stdout.line(styled("dim", error.hint));
      last = request;
    }
  }
}

function keyOf({ round, findings: [lead] }: ReportGroup): string {
  return `${round} ${lead?.id}`;
}
