import type { Report, ReportGroup } from "../formats/schemas/report.ts";
import { compareSeverity } from "../ledger/severity.ts";
import { digestOf } from "../support/hash.ts";
import { oneLine } from "../support/safe-text.ts";
import { describeGate, groupsAsJudged, pathOf, withFingerprints } from "./diagnostics.ts";
import { describeGroup } from "./phrases.ts";

interface Violation {
  description: string;
  check_name: string;
  fingerprint: string;
  severity: "info" | "minor" | "major" | "critical" | "blocker";
  location: { path: string; lines: { begin: number } };
}

/** GitLab's Code Quality report. It has no way to mark a finding as closed, so those are left out. */
export function toCodeQuality(report: Report): Violation[] {
  const groups = withFingerprints(groupsAsJudged(report)).filter(({ status }) => status !== "closed");
  const findings = groups.toSorted(compareSeverity).map((group) => ({
    description: asOneLine(describeGroup(group)),
    check_name: `spar/${group.class}`,
    fingerprint: group.fingerprint,
    severity: violationSeverityOf(group),
    location: { path: pathOf(group), lines: { begin: group.in_head?.lines?.from ?? 1 } },
  }));
  return [...gateViolations(report), ...findings];
}

function gateViolations(report: Report): Violation[] {
  const gate = describeGate(report);
  if (!gate) return [];
  return [
    {
      description: asOneLine(gate),
      check_name: "spar/gate",
      // A merge request hides what the target branch's report has too, so this one is tied to the head.
      fingerprint: digestOf(["gate", report.head]).slice(0, 32),
      severity: report.state === "complete" ? "info" : "blocker",
      location: { path: ".", lines: { begin: 1 } },
    },
  ];
}

/** Whatever blocks the gate is at least `major`. */
function violationSeverityOf({ status, severity, findings }: ReportGroup): Violation["severity"] {
  if (status === "open") return severity === "critical" ? "critical" : "major";
  return findings[0]?.advisory ? "minor" : "info";
}

function asOneLine(texts: readonly string[]): string {
  return texts.map(oneLine).join(" · ");
}
