import { countCalls } from "../../engine/parts/plan-parts.ts";
import { partFolderName } from "../../formats/round-files.ts";
import { describeFiles } from "../../packet/parts/split-packet.ts";
import { countOf, formatBytes } from "../../support/wording.ts";
import type { RoundPlan } from "./plan-round.ts";

const MAX_NAMES_LENGTH = 100;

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
