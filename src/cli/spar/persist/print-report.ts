import type { Criterion, PersistReport } from "../../../formats/schemas/persist.ts";
import { NOTHING_SPENT } from "../../../loops/shared/budget.ts";
import { describeSpendingInFull } from "../../../loops/shared/spending.ts";
import { displayPath } from "../../../support/files.ts";
import { oneLine } from "../../../support/safe-text.ts";
import { countOf, shortId } from "../../../support/wording.ts";
import type { Context } from "../../context.ts";
import { printGateState, printList, printNextSteps } from "../../print.ts";
import { type Output, styled } from "../../terminal.ts";
import { printTerms } from "./terms.ts";

const HEADLINES = {
  done: styled("green", "Done. "),
  "done-degraded": styled("yellow", "Done, but without a full review. "),
  stopped: styled("red", "Stopped unfinished. "),
  "needs-user": styled("yellow", "Over to you. "),
};

const DESLOP_RESULTS = {
  wanted: "not reached",
  listed: "not finished",
  regressed: "caused a regression, and is not undone yet",
  kept: "kept",
  undone: "undone after a regression",
  nothing: "nothing was removed",
};

export function printReport(report: PersistReport, { stdout, host }: Context): void {
  const { gate, open_findings: open } = report;
  if (report.ending === "criteria") printTerms(stdout, { ...report, verify: report.verify.command ?? "" });
  else if (gate && report.cause !== "cannot-verify") {
    printWork(stdout, report);
    printGateState(stdout, gate.state, gate.reasons, `Gate (${displayPath(host.cwd, gate.file)}): `);
    if (gate.notes.length > 0) stdout.line("Also on record:");
    printList(stdout, gate.notes);
    const findings = open.map((each) => `${each.round} ${each.id}, ${each.class} at ${each.location}: ${each.claim}`);
    if (findings.length > 0) stdout.line("Open findings:");
    printList(stdout, findings);
    printVoteDefects(stdout, report);
  }
  stdout.line();
  stdout.line(HEADLINES[report.outcome], report.message);
  for (const detail of report.details) stdout.line(`  - ${detail.replaceAll("\n", "\n    ")}`);
  printNextSteps(stdout, report.next);
}

function printWork(output: Output, report: PersistReport): void {
  const { criteria, score, tier, verify, deslop, changed_files: files } = report;
  for (const criterion of criteria) printCriterion(output, criterion);
  const caveat = tier === 3 ? ": a single model, so no consensus" : "";
  output.line(`Score: ${score ?? "no final vote yet"} (tier ${tier}${caveat})`);
  output.line(`Verify: ${verify.outcome}${verify.command ? ` (${oneLine(verify.command)})` : ""}`);
  if (deslop) output.line(`Deslop: ${DESLOP_RESULTS[deslop.status]}`);
  printList(output, deslop?.items ?? []);
  output.line(`Changed from ${shortId(report.base)} to ${shortId(report.head)}: ${countOf(files.length, "file")}`);
  printList(output, files);
  output.line(`Spent: ${describeSpendingInFull({ ...NOTHING_SPENT, ...report }, report.limits)}`);
}

/** The open ones are among the open findings. */
function printVoteDefects(output: Output, { vote_defects: defects = [] }: PersistReport): void {
  const lines = defects.flatMap(({ status, settled_in, location, claim }) => {
    if (status === "open") return [];
    const fates = {
      gone: `voted gone in ${settled_in}`,
      recorded: `one like it is in ${settled_in}`,
      advisory: "advisory",
    };
    return `${location}: ${claim} (${fates[status]})`;
  });
  if (lines.length > 0) output.line("Reported along the way:");
  printList(output, lines);
}

function printCriterion(output: Output, { id, text, met, votes }: Criterion): void {
  output.line(styled("bold", id), "  ", met ? styled("green", "met") : styled("red", "not met"), `  ${text}`);
  for (const { seat, verdict, reason } of votes)
    output.line(`  ${seat}: ${verdict}`, styled("dim", reason && `  ${oneLine(reason)}`));
}
