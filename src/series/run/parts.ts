import { countCalls } from "../../engine/parts/plan-parts.ts";
import { partFolderName } from "../../formats/round-files.ts";
import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import type { PartRecord } from "../../formats/schemas/round.ts";
import { recordIn } from "../../gate/attendance.ts";
import { partsCompletedIn } from "../../ledger/parts.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { isRerun } from "../../ledger/series.ts";
import { describeFiles } from "../../packet/parts/split-packet.ts";
import { countOf, formatBytes } from "../../support/wording.ts";
import type { RoundPlan } from "./plan-round.ts";

const MAX_NAMES_LENGTH = 100;

/** The parts that a rerun need not repeat: those completed in the packet's last counted round and its reruns. */
export function findCompletedParts(samePacketRounds: readonly RecordedRound[], reviewer: ReviewerConfig): PartRecord[] {
  const start = samePacketRounds.findLastIndex(({ round }) => !isRerun(round));
  return samePacketRounds
    .slice(Math.max(0, start))
    .flatMap(({ round }) => recordIn(round, reviewer) ?? [])
    .filter(({ required }) => required || !reviewer.required)
    .flatMap(partsCompletedIn);
}

/** What a run in parts will cost. A dry run lists each part as well. */
export function describeParts({ parts: plan, roster }: RoundPlan, isDryRun: boolean): string[] {
  if (plan.size === 0) return [];
  const shares = [...plan].map(([name, parts]) => {
    const kept = parts.filter((part) => part.kept).length;
    return `${name} gets ${countOf(parts.length, "part")}${kept > 0 ? `, of which it has completed ${kept}` : ""}`;
  });
  const list = [...plan].flatMap(([name, parts]) =>
    parts.map(
      ({ number, text, paths }) =>
        `${name}/${partFolderName(number)} (${formatBytes(Buffer.byteLength(text))}): ${describeFiles(paths, MAX_NAMES_LENGTH)}`,
    ),
  );
  const calls = countOf(countCalls(plan, roster.toStart), "call");
  return [
    `The change is too large for one packet: ${shares.join("; ")}. That takes ${calls}.`,
    ...(isDryRun ? list : []),
  ];
}
