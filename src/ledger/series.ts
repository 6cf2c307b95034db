import type { Finding } from "../formats/schemas/findings.ts";
import type { Extension, LedgerLine, Restart, Waiver } from "../formats/schemas/ledger.ts";
import type { Recheck } from "../formats/schemas/result.ts";
import type { RecheckTarget, Round } from "../formats/schemas/round.ts";
import { unique } from "../support/collections.ts";

/** A round folder, read and validated. */
export interface RecordedRound {
  name: string;
  folder: string;
  round: Round;
  findings: Finding[];
  ledger: LedgerLine[];
  waivers: Waiver[];
  /** What later rounds' reviewers said of its findings. It is gathered when the series is read, and stored with them. */
  rechecks?: LaterRecheck[];
}

/** `finding` is the id alone. */
export interface LaterRecheck extends Recheck, Pick<RecheckTarget, "fix">, StageAndRange {
  round: string;
  reviewer: string;
  answeredAt: string;
  tree: string;
  /** For a `present`: commits that the reviewer's code held, also under the names that a reword or rebase gave them. */
  commits: readonly string[];
}

export interface Damage {
  /** The file or folder at fault. */
  path: string;
  /** The name of the round, unless a file of the series itself is at fault. */
  round?: string;
  problem: string;
  /** Only the last line is incomplete, as after a crash. The next write sets it aside. */
  isTorn: boolean;
}

/** A series as it stands since its last restart. */
export interface Series {
  folder: string;
  name: string;
  /** In order, without dry runs. */
  rounds: RecordedRound[];
  dryRuns: RecordedRound[];
  extensions: Extension[];
  restarts: Restart[];
  damage: Damage[];
  /** The rounds that restarts left behind. */
  retired: RecordedRound[];
  /** Folders of our own runs that have not recorded anything: they are running, or were killed. */
  unfinished: string[];
  /** The highest number in any round's name or sequence. */
  lastNumber: number;
}

/** Rounds with the same key reviewed the same text. */
export function packetKey({ stage, base, head, packet_sha256 }: PacketIdentity): string {
  return `${stage} ${base} ${head} ${packet_sha256}`;
}

export type StageAndRange = Pick<Round, "stage" | "base" | "head">;

type PacketIdentity = StageAndRange & Pick<Round, "packet_sha256">;

export function hasSameStageAndRange(a: StageAndRange, b: StageAndRange): boolean {
  return a.stage === b.stage && a.base === b.base && a.head === b.head;
}

/** The rounds that reviewed the same text as this one. */
export function withSamePacket<T extends { round: Round }>(rounds: readonly T[], model: PacketIdentity): T[] {
  return rounds.filter(({ round }) => packetKey(round) === packetKey(model));
}

/** The series' own reading of a round, which has its rechecks. */
export function inSeries(recorded: RecordedRound, { rounds }: Series): RecordedRound {
  return rounds.find(({ folder }) => folder === recorded.folder) ?? recorded;
}

/** Whether it only asked those who had not completed an earlier round's packet. */
export function isRerun({ counted, exempt }: Round): boolean {
  return !counted && !exempt;
}

/** Whether it only notes that the change needed no reviewer. */
export function isSkipped({ exempt }: Round): boolean {
  return exempt === "skip-paths";
}

export function listFixCommits(rounds: readonly RecordedRound[]): string[] {
  return unique(rounds.flatMap(({ ledger }) => ledger.flatMap(({ commit }) => commit ?? [])));
}
