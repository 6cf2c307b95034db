import path from "node:path";
import type { QuoteSource } from "../../../formats/schemas/ledger.ts";
import type { Report } from "../../../formats/schemas/report.ts";
import { findingStates } from "../../../ledger/finding-states.ts";
import { extendSeries } from "../../../series/extend.ts";
import { triageFinding } from "../../../series/triage.ts";
import { waiveReviewer } from "../../../series/waive.ts";
import { unique } from "../../../support/collections.ts";
import { Refusal } from "../../../support/errors.ts";
import type { Host } from "../../../support/host.ts";
import type { FoundCommand } from "./find-command.ts";
import { findTarget, isSameName } from "./find-target.ts";
import { type CommentCommand, parseCommand } from "./grammar.ts";
import type { PullCase } from "./open-case.ts";
import { type OtherPull, refuseForeignRound } from "./other-pulls.ts";

export interface Order extends PullCase {
  report: Report;
  source: QuoteSource;
  /** Set if the comment is in one of our threads. */
  threadMark?: string;
  /** The other pull requests of the series. */
  others: readonly OtherPull[];
}

/** Writes what a command decides into the job's copy of the records, or refuses it. */
export async function carryOut(found: FoundCommand, order: Order, host: Host): Promise<void> {
  const { report, threadMark } = order;
  const findingIds = report.groups.flatMap(({ findings }) => findings.map(({ id }) => id));
  const command = parseCommand(found, { isInThread: threadMark !== undefined, findingIds });
  if (report.rounds.length === 0)
    throw new Refusal("No review of this pull request has been pushed.", {
      hint: "Post the command once there is one.",
    });
  if (command.verb === "waive") return waive(command, order, host);
  if (command.verb !== "extend") return triage(command, order, host);
  const { by, cause, reason, quote } = command;
  await extendSeries(
    { series: order.folder, stage: "code", by, cause, reason, userQuote: quote, quoteSource: order.source },
    host,
  );
}

async function triage(command: Extract<CommentCommand, { finding?: string }>, order: Order, host: Host): Promise<void> {
  const { verb, to, quote } = command;
  const { group, finding } = findTarget(order.report, command, order.threadMark);
  await refuseForeignRound(group.round, order, order.others);
  const request = {
    round: path.join(order.folder, group.round),
    disposition: verb,
    evidence: verb === "reject" ? quote : undefined,
    to,
    user_quote: quote,
    quote_source: order.source,
    group: true,
    policyFrom: order.base,
  };
  let { recorded } = await triageFinding({ ...request, finding: finding.id }, host);
  // `group` passes over other classes, and over a finding whose rejection waits for the user's words, which these are.
  const members = group.findings.filter((each) => verb !== "answer" || each.class === finding.class);
  for (const { id } of members.filter(({ open }) => open)) {
    const state = findingStates(recorded).find((each) => each.id === id);
    if (!state?.line?.quote_source && state?.line?.disposition !== "duplicate")
      ({ recorded } = await triageFinding({ ...request, finding: id }, host));
  }
}

/** In every round for which the gate misses the reviewer. */
async function waive(
  { reviewer: word, quote }: Extract<CommentCommand, { verb: "waive" }>,
  order: Order,
  host: Host,
): Promise<void> {
  const { waivable = [] } = order.report;
  const named = waivable.filter(({ reviewer }) => isSameName(reviewer, word));
  if (named.length === 0) {
    const names = unique(waivable.map(({ reviewer }) => reviewer)).join(", ");
    throw new Refusal(`A waiver for ${word} would not help this pull request.`, {
      hint: names
        ? `These can be waived: ${names}`
        : "It is for a required reviewer that is missing where another has completed.",
    });
  }
  for (const { round, reviewer } of named) {
    await refuseForeignRound(round, order, order.others);
    await waiveReviewer(
      { round: path.join(order.folder, round), reviewer, userQuote: quote, quoteSource: order.source },
      host,
    );
  }
}
