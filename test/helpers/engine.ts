import type { Gate } from "../../src/formats/schemas/gate.ts";
import type { RecordedRound } from "../../src/ledger/series.ts";
import { type GateRequest, gateRecordOf, viewGate } from "../../src/series/gate.ts";
import type { RunRequest } from "../../src/series/run/request.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { type TriageRequest, triageFinding } from "../../src/series/triage.ts";
import type { Project } from "./project.ts";

// The engine's entry points, called in the test's own process. For setting a scene, and for tests with many rounds.

export async function runRoundIn(project: Project, request: RunRequest = {}): Promise<RecordedRound> {
  return (await runRound(request, project.host)).recorded;
}

export async function gateOf(project: Project, request: GateRequest = {}): Promise<Gate> {
  return gateRecordOf(await viewGate(request, project.host));
}

/** Records HEAD as the fix, unless `fields` says otherwise. */
export async function triageIn(
  project: Project,
  round: string,
  finding: string,
  fields?: Omit<TriageRequest, "round" | "finding">,
): Promise<void> {
  const fix = { disposition: "fix", commit: "HEAD", failed_before: "it failed", passed_after: "it passes" } as const;
  await triageFinding({ round, finding, ...(fields ?? fix) }, project.host);
}
