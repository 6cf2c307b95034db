import path from "node:path";
import { loadProject } from "../config/load-project.ts";
import type { FullPolicy } from "../config/policy-keys.ts";
import { ROUND_FILES } from "../formats/round-files.ts";
import type { Finding } from "../formats/schemas/findings.ts";
import type { LedgerLine, Proof } from "../formats/schemas/ledger.ts";
import { underPolicy } from "../gate/policy.ts";
import { resolveCommit } from "../git/commits.ts";
import type { Repo } from "../git/repository.ts";
import { dispositionProblem, flagOf } from "../ledger/disposition-rules.ts";
import type { FindingState, Overruled } from "../ledger/finding-states.ts";
import { stateOf, untriagedPeers } from "../ledger/finding-states.ts";
import { appendJsonLines } from "../ledger/json-lines.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { type FixCheck, proveFix } from "../proof/prove-fix.ts";
import { Refusal, UsageError } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { timestamp } from "../support/time.ts";
import { isBlank, shortId } from "../support/wording.ts";
import { findReviewedHeadWith } from "./carry/reviewed-head.ts";
import { refuseImpossibleFix } from "./impossible-fix.ts";
import { refuseReplaced } from "./load-round.ts";
import type { FindingName } from "./locate-finding.ts";
import { locateFinding } from "./locate-finding.ts";
import { repositoryOf } from "./locate-round.ts";
import { refuseOverruled } from "./overruled.ts";
import { prepareLesson } from "./remember.ts";
import { updateRound } from "./store.ts";
import { refuseUnusableText, requireText } from "./user-text.ts";

const TEXT_FIELDS = ["commit", "failed_before", "passed_after", "evidence", "of", "to", "user_quote", "note"] as const;

export interface TriageRequest
  extends FindingName,
    Pick<LedgerLine, "disposition" | "quote_source" | (typeof TEXT_FIELDS)[number]> {
  /** Also records the rest of its group, of the same class, as its duplicates. */
  group?: boolean;
  /** Proves a fix, in place of `failed_before` and `passed_after`. */
  check?: FixCheck;
  /** Also adds a rejection to the project's lessons. */
  remember?: boolean;
  /** The commit whose policy applies, in place of the working tree's. */
  policyFrom?: string;
}

export interface TriageResult {
  recorded: RecordedRound;
  line: LedgerLine;
  duplicates: Finding[];
  /** Set if the line does not close the finding yet. */
  overruled?: Overruled;
}

export async function triageFinding(request: TriageRequest, host: Host): Promise<TriageResult> {
  const { before, policy, draft, remember } = await draftTriage(request, host);
  const { recorded, value } = await updateRound(before, host, (current) => {
    refuseReplaced(before, current);
    return () => appendLine(underPolicy(current, policy), { ...draft, recorded_at: timestamp() }, request.group);
  });
  await remember?.();
  return { recorded, ...value, overruled: stateOf(underPolicy(recorded, policy), draft.finding).overruled };
}

/** All that comes before the lock. It refuses what triage would refuse, and records nothing. */
export async function draftTriage(request: TriageRequest, host: Host) {
  refuseClashingFlags(request);
  const { recorded: before, id } = await locateFinding(request, host);
  const repo = await repositoryOf(before, host);
  const { policy } = await loadProject(repo, request.policyFrom);
  const finding = stateOf(underPolicy(before, policy), id);
  const remember = request.remember ? prepareLesson(repo, finding, request, host) : undefined;
  const draft = await draftLine(request, underPolicy(before, policy), finding, { repo, policy }, host);
  return { before, policy, draft, remember };
}

function appendLine(recorded: RecordedRound, line: LedgerLine, withGroup = false): Omit<TriageResult, "recorded"> {
  appendJsonLines(path.join(recorded.folder, ROUND_FILES.ledger), linesFor(recorded, line, withGroup));
  return { line, duplicates: withGroup ? untriagedPeers(recorded, line.finding) : [] };
}

function linesFor(recorded: RecordedRound, line: LedgerLine, withGroup = false): LedgerLine[] {
  const { finding: of, recorded_at } = line;
  const peers = withGroup ? untriagedPeers(recorded, of) : [];
  return [
    line,
    ...peers.map(({ id }): LedgerLine => ({ finding: id, disposition: "duplicate", auto: false, of, recorded_at })),
  ];
}

function refuseClashingFlags({
  disposition,
  group,
  check,
  failed_before,
  passed_after,
  remember,
}: TriageRequest): void {
  if (remember && disposition !== "reject")
    throw new UsageError(`--remember cannot be used with ${disposition}.`, {
      hint: "It keeps the reason for a rejection.",
    });
  if (group && disposition === "duplicate") {
    throw new UsageError("--group cannot be used with duplicate.", {
      hint: "Use it on the finding that the others repeat.",
    });
  }
  if (check && disposition !== "fix")
    throw new UsageError(`--check cannot be used with ${disposition}.`, { hint: "It proves a fix." });
  if (check && (failed_before !== undefined || passed_after !== undefined)) {
    throw new UsageError("--check cannot be used with --failed-before or --passed-after.", {
      hint: "Leave those out: the check's two runs fill them in.",
    });
  }
}

/** Findings never change once recorded, so a line can be checked, and a fix proved, before the lock is taken. */
async function draftLine(
  request: TriageRequest,
  recorded: RecordedRound,
  finding: FindingState,
  { repo, policy }: { repo: Repo; policy: FullPolicy },
  host: Host,
): Promise<Omit<LedgerLine, "recorded_at">> {
  const findings = new Map(recorded.findings.map((each) => [each.id, each]));

  const line: Omit<LedgerLine, "recorded_at"> = { finding: finding.id, disposition: request.disposition, auto: false };
  for (const field of TEXT_FIELDS) {
    refuseUnusableText(request[field] ?? "", flagOf(field));
    if (!isBlank(request[field])) line[field] = request[field];
  }
  if (request.quote_source) line.quote_source = request.quote_source;
  const { check } = request;
  // The runs will fill these in. Everything else is checked first, as they may take minutes.
  if (check) line.failed_before = line.passed_after = requireText(check.command, "--check", "Give it a command.");
  const fault = dispositionProblem(finding, line, { ...recorded.round.config, findings });
  if (fault) throw new Refusal(fault.problem, fault);
  const commit = line.commit === undefined ? undefined : await resolveCommit(repo, line.commit, "--commit");
  if (commit) line.commit = commit.id;
  if (commit && line.disposition === "fix") {
    await refuseImpossibleFix(repo, commit, { recorded, finding });
    line.reviewed_head = await findReviewedHeadWith(repo, commit.id, { recorded, finding }, policy);
  }
  refuseOverruled(recorded, linesFor(recorded, { ...line, recorded_at: timestamp() }, request.group));
  const proof = commit && check && (await proveFix(repo, { recorded, finding, fix: commit.id, check }, host));
  return { ...line, ...(proof && provedFields(proof)) };
}

function provedFields(proof: Proof): Pick<LedgerLine, "failed_before" | "passed_after" | "proof"> {
  const describe = (run: Proof["before"]) => `${proof.command} exited ${run.exit_code} at ${shortId(run.commit)}`;
  return { failed_before: describe(proof.before), passed_after: describe(proof.after), proof };
}
