import path from "node:path";
import { loadProject } from "../config/load-project.ts";
import { ROUND_FILES } from "../formats/round-files.ts";
import type { Finding } from "../formats/schemas/findings.ts";
import type { LedgerLine, Proof } from "../formats/schemas/ledger.ts";
import { underPolicy } from "../gate/policy.ts";
import { resolveCommit } from "../git/commits.ts";
import type { Repo } from "../git/repository.ts";
import { dispositionProblem, flagOf } from "../ledger/disposition-rules.ts";
import { untriagedPeers } from "../ledger/finding-states.ts";
import { appendJsonLines } from "../ledger/json-lines.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { roundIdentity } from "../ledger/sharing/same-round.ts";
import { type FixCheck, proveFix } from "../proof/prove-fix.ts";
import { Refusal, UsageError } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { timestamp } from "../support/time.ts";
import { isBlank, quote, shortId } from "../support/wording.ts";
import { refuseImpossibleFix } from "./impossible-fix.ts";
import { locateRound, repositoryOf } from "./locate-round.ts";
import { updateRound } from "./store.ts";
import { refuseUnusableText, requireText } from "./user-text.ts";

const TEXT_FIELDS = ["commit", "failed_before", "passed_after", "evidence", "of", "to", "user_quote", "note"] as const;

export interface TriageRequest extends Pick<LedgerLine, "finding" | "disposition" | (typeof TEXT_FIELDS)[number]> {
  round: string;
  /** Also records the rest of its group, of the same class, as its duplicates. */
  group?: boolean;
  /** Proves a fix, in place of `failed_before` and `passed_after`. */
  check?: FixCheck;
}

export interface TriageResult {
  recorded: RecordedRound;
  line: LedgerLine;
  duplicates: Finding[];
}

export async function triageFinding(request: TriageRequest, host: Host): Promise<TriageResult> {
  refuseClashingFlags(request);
  const before = await locateRound(request.round, host);
  const repo = await repositoryOf(before, host);
  const { policy } = await loadProject(repo);
  const draft = await draftLine(request, underPolicy(before, policy), repo, host);
  const { recorded, value } = await updateRound(before, host, (current) => {
    refuseReplaced(before, current);
    return () => appendLine(underPolicy(current, policy), { ...draft, recorded_at: timestamp() }, request.group);
  });
  return { recorded, ...value };
}

function appendLine(recorded: RecordedRound, line: LedgerLine, withGroup = false): Omit<TriageResult, "recorded"> {
  const { finding: of, recorded_at } = line;
  const duplicates = withGroup ? untriagedPeers(recorded, of) : [];
  const duplicateLines = duplicates.map(
    ({ id }): LedgerLine => ({ finding: id, disposition: "duplicate", auto: false, of, recorded_at }),
  );
  appendJsonLines(path.join(recorded.folder, ROUND_FILES.ledger), [line, ...duplicateLines]);
  return { line, duplicates };
}

/** While a check ran, `spar pull` may have given the name to someone else's round, whose findings have the same ids. */
function refuseReplaced(before: RecordedRound, current: RecordedRound): void {
  if (roundIdentity(before.round) === roundIdentity(current.round)) return;
  throw new Refusal(`${current.name} has become another round since this command started.`, {
    hint: '"spar status" lists the rounds under their new names.',
  });
}

function refuseClashingFlags({ disposition, group, check, failed_before, passed_after }: TriageRequest): void {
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
  repo: Repo,
  host: Host,
): Promise<Omit<LedgerLine, "recorded_at">> {
  const findings = new Map(recorded.findings.map((finding) => [finding.id, finding]));
  const finding = findings.get(request.finding);
  if (!finding)
    throw new Refusal(`${recorded.name} has no finding ${quote(request.finding)}.`, {
      hint: `"spar summary" lists them.`,
    });
  const line: Omit<LedgerLine, "recorded_at"> = { finding: finding.id, disposition: request.disposition, auto: false };
  for (const field of TEXT_FIELDS) {
    refuseUnusableText(request[field] ?? "", flagOf(field));
    if (!isBlank(request[field])) line[field] = request[field];
  }
  const { check } = request;
  // The runs will fill these in. Everything else is checked first, as they may take minutes.
  if (check) line.failed_before = line.passed_after = requireText(check.command, "--check", "Give it a command.");
  const fault = dispositionProblem(finding, line, { ...recorded.round.config, findings });
  if (fault) throw new Refusal(fault.problem, fault);
  if (line.commit === undefined) return line;
  const commit = await resolveCommit(repo, line.commit, "--commit");
  const { id } = commit;
  if (line.disposition === "fix") await refuseImpossibleFix(repo, commit, { recorded, finding });
  const proof = check && (await proveFix(repo, { recorded, finding, fix: id, check }, host));
  return { ...line, commit: id, ...(proof && provedFields(proof)) };
}

function provedFields(proof: Proof): Pick<LedgerLine, "failed_before" | "passed_after" | "proof"> {
  const describe = (run: Proof["before"]) => `${proof.command} exited ${run.exit_code} at ${shortId(run.commit)}`;
  return { failed_before: describe(proof.before), passed_after: describe(proof.after), proof };
}
