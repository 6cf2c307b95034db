import type { Stage } from "./vocabulary.ts";
import { STAGES } from "./vocabulary.ts";

/** What a round folder holds beside one folder per reviewer. No reviewer may take one of these names. */
export const ROUND_FILES = {
  round: "round.json",
  packet: "packet.md",
  schema: "schema.json",
  findings: "findings.json",
  ledger: "ledger.jsonl",
  waivers: "waivers.jsonl",
  summary: "summary.md",
  evidence: "evidence.json",
  workspace: "workspace",
} as const;

export const SERIES_FILES = {
  extensions: "extensions.jsonl",
  restarts: "restarts.jsonl",
  gate: "gate.json",
} as const;

export const REVIEWER_NAME = /^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/;

export const MAX_FINDINGS = 2000;

export const ROUND_FOLDER_NAME = new RegExp(`^\\d+-(${STAGES.join("|")})$`);

export function roundFolderName({ sequence, stage }: { sequence: number; stage: Stage }): string {
  return `${String(sequence).padStart(2, "0")}-${stage}`;
}

/** In the folder of a reviewer that gets the packet in parts. */
export function partFolderName(number: number): string {
  return `part-${number}`;
}

/** How packets and results name a finding of an earlier round. */
export function findingReference(round: string, id: string): string {
  return `${round}/${id}`;
}
