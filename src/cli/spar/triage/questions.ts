import type { Policy } from "../../../formats/schemas/config.ts";
import type { ReportGroup } from "../../../formats/schemas/report.ts";
import type { Disposition } from "../../../formats/vocabulary.ts";
import { appealsOf, isUsersToDecide } from "../../../ledger/appeals.ts";
import { neededFields, type TextField } from "../../../ledger/disposition-rules.ts";
import type { RecordedRound } from "../../../ledger/series.ts";
import type { FixCheck } from "../../../proof/prove-fix.ts";
import type { TriageRequest } from "../../../series/triage.ts";
import type { Host } from "../../../support/host.ts";
import { oneLine } from "../../../support/safe-text.ts";
import { truncate } from "../../../support/wording.ts";
import { askChoice, askText } from "../../prompts.ts";

// Every question gives undefined when the person backs out of it, and so does everything that asked it.

const QUESTIONS: Record<Exclude<TextField, "of">, string> = {
  commit: "Which commit fixes it?",
  failed_before: "What failed before the fix?",
  passed_after: "What passes now?",
  evidence: "What shows that it is wrong?",
  to: "Where is it tracked from now on?",
  user_quote: "Your decision, in your own words:",
};

export type TriageAction = Disposition | "prove";

export interface OpenGroup {
  group: ReportGroup;
  recorded: RecordedRound;
  policy: Pick<Policy, "require_proof" | "require_quote_to_reject">;
}

export function askAction(open: OpenGroup, host: Host): Promise<TriageAction | "skip" | "quit" | undefined> {
  const choices = {
    ...(open.group.class === "requirement-question" && { answer: "Answer it" }),
    prove: "It is fixed: run a check to prove it",
    ...(!open.policy.require_proof && { fix: "It is fixed: take my word" }),
    reject: "Reject it",
    defer: "Defer it",
    ...(Object.keys(originalsOf(open)).length > 0 && { duplicate: "It repeats another finding" }),
    skip: "Skip it for now",
    quit: "Quit",
  };
  return askChoice("What becomes of it?", choices, host);
}

/** Asks for exactly what the ledger needs. `last` is a refused attempt, whose answers need not be typed again. */
export async function askRequest(
  action: TriageAction,
  open: OpenGroup,
  last: Partial<TriageRequest>,
  host: Host,
): Promise<TriageRequest | undefined> {
  const { group, recorded, policy } = open;
  const disposition = action === "prove" ? "fix" : action;
  const request: TriageRequest = { round: recorded.folder, finding: group.findings[0]?.id ?? group.id, disposition };
  const findingOf = (id?: string) => recorded.findings.find((finding) => finding.id === id);
  const isUsersAlone = disposition !== "fix" && isUsersToDecide(appealsOf(recorded.ledger, request.finding));
  const afterAppeals = isUsersAlone ? (["user_quote"] as const) : [];
  // One answer can call for another: a duplicate of an unrelated finding may need the user's words.
  const nextField = () =>
    [
      ...neededFields(findingOf(request.finding) ?? group, request, policy, findingOf(request.of)),
      ...afterAppeals,
    ].find(
      (field) =>
        !(field in request) && !(action === "prove" && (field === "failed_before" || field === "passed_after")),
    );
  for (let field = nextField(); field; field = nextField()) {
    request[field] = await (field === "of"
      ? askChoice("Which one?", originalsOf(open), host)
      : askText(QUESTIONS[field], host, last[field] ?? (field === "commit" ? "HEAD" : undefined)));
    if (request[field] === undefined) return undefined;
  }
  const check = action === "prove" ? await askCheck(last.check, host) : undefined;
  if (action === "prove" && !check) return undefined;
  const scope = disposition === "duplicate" ? "one" : await askScope(group, host);
  return scope && { ...request, check, group: scope === "group" };
}

async function askCheck(last: FixCheck | undefined, host: Host): Promise<FixCheck | undefined> {
  const command = await askText("Which command fails without the fix, and passes with it?", host, last?.command);
  if (command === undefined) return undefined;
  const question = "Which new or changed tests outside check_paths does it need? (with commas; Enter for none)";
  const files = (await askText(question, host, last?.files?.join(", ")))?.split(",").map((file) => file.trim());
  return files && { command, files: files.filter(Boolean) };
}

async function askScope(group: ReportGroup, host: Host): Promise<"group" | "one" | undefined> {
  const peers = group.findings.slice(1).filter((finding) => finding.class === group.class && !finding.ledger_line);
  if (peers.length === 0) return "one";
  const question = `Close ${peers.map(({ id }) => id).join(", ")} with it?`;
  return askChoice(question, { group: "Yes, it is the same bug", one: "No, ask me separately" }, host);
}

function originalsOf({ group, recorded }: OpenGroup): Record<string, string> {
  const others = recorded.findings.filter((other) => other.class === group.class && other.id !== group.findings[0]?.id);
  return Object.fromEntries(others.map(({ id, claim }) => [id, truncate(oneLine(`${id}: ${claim}`), 100)]));
}
