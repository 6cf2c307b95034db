import { fileURLToPath } from "node:url";
import type { ReviewerEntry } from "../../src/formats/schemas/config-files.ts";
import type { Recheck, ReportedFinding, ReviewResult } from "../../src/formats/schemas/result.ts";
import { ANGLES } from "../../src/formats/vocabulary.ts";

export function fixturePath(name: string): string {
  return fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));
}

/** How fixtures/reviewer.mjs departs from reporting the lines of head/ that hold "BUG:". */
export interface ReviewerScript {
  findings?: Partial<ReportedFinding>[];
  /** It answers rechecks: with this verdict, or by whether the line is still marked. */
  rechecks?: true | Recheck["verdict"];
  /** Laid over the result. */
  result?: Record<string, unknown>;
  /** Printed in place of the result. */
  print?: string;
  exitCode?: number;
  /** A file that gets one line, the pid, per start. */
  log?: string;
  /** It is out of quota while this file exists. */
  failWhile?: string;
  /** It waits until this file exists. */
  waitFor?: string;
  /** `failWhile` and `waitFor` apply only to this part of a packet. */
  inPart?: number;
  /** It waits until `log` shows this many starts. */
  waitForStarts?: number;
}

/** A required `command` reviewer. */
export function reviewer(name: string, script: ReviewerScript = {}, entry: Partial<ReviewerEntry> = {}): ReviewerEntry {
  const argv = [process.execPath, fixturePath("reviewer.mjs"), "{prompt}", JSON.stringify(script)];
  return { name, preset: "command", required: true, argv, ...entry };
}

/** A required `command` reviewer that runs a shell script, in which `review` is the fixture reviewer. */
export function shellReviewer(name: string, script: string, entry: Partial<ReviewerEntry> = {}): ReviewerEntry {
  const argv = [
    "/bin/sh",
    "-c",
    `review() { "$NODE" "$FIXTURE" "$PROMPT" "$@"; }; NODE=$0 FIXTURE=$1 PROMPT=$2; ${script}`,
  ];
  return {
    name,
    preset: "command",
    required: true,
    argv: [...argv, process.execPath, fixturePath("reviewer.mjs"), "{prompt}"],
    ...entry,
  };
}

export function reportedFinding(fields: Partial<ReportedFinding> = {}): ReportedFinding {
  return {
    id: "F1",
    proposed_class: "defect",
    angle: "premises",
    location: "head/app.js:1",
    claim: "add subtracts.",
    failure_scenario: "add(1, 2) gives -1, not 3",
    evidence: "the minus sign",
    link_kind: "criterion",
    link: "AC-1",
    introduced_by_change: "yes",
    regression: "no",
    check_impact: "none",
    confidence: "high",
    smallest_fix: "",
    ...fields,
  };
}

export function reviewResult(head: string, findings: Partial<ReportedFinding>[] = []): ReviewResult {
  return {
    reviewed_head: head,
    verdict: findings.length > 0 ? "blocking_findings" : "no_blocking_findings",
    angles_checked: ANGLES.map((angle) => ({ angle, result: "read the files" })),
    angles_unchecked: [],
    findings: findings.map(reportedFinding),
    limits: "",
  };
}
