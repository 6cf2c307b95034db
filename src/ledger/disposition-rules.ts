import type { Policy } from "../formats/schemas/config.ts";
import type { Finding } from "../formats/schemas/findings.ts";
import type { LedgerLine } from "../formats/schemas/ledger.ts";
import { isBlockingClass } from "../formats/vocabulary.ts";
import { isBlank, quote } from "../support/wording.ts";

export type TextField = "commit" | "failed_before" | "passed_after" | "evidence" | "of" | "to" | "user_quote";

export interface DispositionContext extends Pick<Policy, "require_quote_to_reject"> {
  /** The round's findings, by id. */
  findings: ReadonlyMap<string, Finding>;
}

export interface DispositionProblem {
  problem: string;
  hint: string;
}

const MEANINGS: Record<TextField, string> = {
  commit: "the commit that fixes it",
  failed_before: "the check that failed before the fix",
  passed_after: "the check that passed after the fix",
  evidence: "what shows that the finding is wrong",
  of: "the finding that it repeats",
  to: "where it is tracked from now on",
  user_quote: "the user's own words, because only the user decides this",
};

/** Why a line cannot close its finding. Triage refuses such a line, and the gate does not count one. */
export function dispositionProblem(
  finding: Finding,
  line: Omit<LedgerLine, "recorded_at">,
  context: DispositionContext,
): DispositionProblem | undefined {
  if (line.auto)
    return finding.class === "hardening"
      ? undefined
      : { problem: "Only hardening is deferred automatically.", hint: "Triage it." };
  if (line.disposition === "answer" && finding.class !== "requirement-question") {
    return {
      problem: `${finding.id} is a ${finding.class}, and only a question can be answered.`,
      hint: "Use fix, reject, defer or duplicate.",
    };
  }
  const missing = neededFields(finding, line, context, context.findings.get(line.of ?? "")).filter((field) =>
    isBlank(line[field]),
  );
  if (missing.length > 0) {
    return {
      problem: `To ${line.disposition === "duplicate" ? "mark as a duplicate" : line.disposition} the ${finding.class} ${finding.id}, ${missing.map(flagOf).join(" and ")} must be given.`,
      hint: missing.map((field) => `${flagOf(field)} is ${MEANINGS[field]}.`).join(" "),
    };
  }
  return line.disposition === "duplicate" ? duplicateProblem(finding, line.of ?? "", context) : undefined;
}

/** The texts that a disposition needs. `original` is the finding that a duplicate is said to repeat. */
export function neededFields(
  finding: Pick<Finding, "class" | "group">,
  { disposition }: Pick<LedgerLine, "disposition">,
  policy: Pick<Policy, "require_quote_to_reject">,
  original?: Pick<Finding, "group">,
): TextField[] {
  const isQuestion = finding.class === "requirement-question";
  const isDefect = finding.class === "defect";
  const quoteIf = (isNeeded: boolean | undefined): TextField[] => (isQuestion || isNeeded ? ["user_quote"] : []);
  switch (disposition) {
    case "fix":
      return ["commit", "failed_before", "passed_after", ...quoteIf(finding.class === "hardening")];
    case "reject":
      return isQuestion ? ["user_quote"] : ["evidence", ...quoteIf(isDefect && policy.require_quote_to_reject)];
    case "defer":
      return ["to", ...quoteIf(isDefect)];
    case "duplicate":
      return original && policy.require_quote_to_reject && isDismissedAsDuplicate(finding, original)
        ? ["of", "user_quote"]
        : ["of"];
    case "answer":
      return ["user_quote"];
  }
}

/** Calling a blocking finding the duplicate of one in another group takes the author's word, as a rejection does. */
function isDismissedAsDuplicate(finding: Pick<Finding, "class" | "group">, original: Pick<Finding, "group">): boolean {
  return isBlockingClass(finding.class) && finding.group !== original.group;
}

function duplicateProblem(
  finding: Finding,
  of: string,
  { findings }: DispositionContext,
): DispositionProblem | undefined {
  const original = findings.get(of);
  if (!original || original.id === finding.id) {
    return { problem: `--of ${quote(of)} is not another finding of this round.`, hint: '"spar summary" lists them.' };
  }
  if (!isBlockingClass(finding.class) || original.class === finding.class) return undefined;
  return {
    problem: `The ${finding.class} ${finding.id} cannot be a duplicate of the ${original.class} ${of}.`,
    hint: `Name another ${finding.class}, or close it on its own.`,
  };
}

export function flagOf(field: keyof LedgerLine): string {
  return `--${field.replace("_", "-")}`;
}

/** Whether a line sets a finding aside on the author's word: a defect's rejection, or a duplicate from another group. */
export function isRejection(finding: Finding, line: LedgerLine, findings: readonly Finding[]): boolean {
  if (line.disposition === "reject") return finding.class === "defect";
  return (
    line.disposition === "duplicate" &&
    findings.some((original) => original.id === line.of && isDismissedAsDuplicate(finding, original))
  );
}
