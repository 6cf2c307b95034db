import type { LoggedRemark, RemarkSeverity } from "../../formats/schemas/watch.ts";
import { groupAtThreshold } from "../../ledger/grouping/group-findings.ts";
import type { Groupable } from "../../ledger/grouping/profiles.ts";
import { type KeyedRemark, rankOf } from "./remarks.ts";

// About twice the likeness that a round's groups need. A wrong group still shows both findings, but a wrong repeat
// silences one.
const LEAST_LIKENESS = 0.3;

/** What the user has been told: the keys of all remarks, and the text of the recent ones. */
interface Said {
  keys: readonly string[];
  log: readonly LoggedRemark[];
}

export type JudgedRemark = KeyedRemark & Pick<LoggedRemark, "withheld">;

/** Marks each remark that is not to be spoken with the reason. */
export function judgeRemarks(remarks: readonly KeyedRemark[], threshold: RemarkSeverity, said: Said): JudgedRemark[] {
  return remarks.map((each) => {
    if (rankOf(each.remark.severity) < rankOf(threshold)) return { ...each, withheld: "threshold" };
    return isRepeat(each, said) ? { ...each, withheld: "repeat" } : each;
  });
}

/** It was said of the same code: in the same words or, because a model rewords itself, in like words and no milder. */
function isRepeat({ remark, code, key }: KeyedRemark, { keys, log }: Said): boolean {
  if (keys.includes(key)) return true;
  return log
    .filter((earlier) => !earlier.withheld && earlier.code === code)
    .some(({ severity, claim }) => rankOf(severity) >= rankOf(remark.severity) && isAlike(claim, remark.claim));
}

function isAlike(earlier: string, later: string): boolean {
  const [first, second] = groupAtThreshold([onOneLine("earlier", earlier), onOneLine("later", later)], LEAST_LIKENESS);
  return first === second;
}

/** Claims about one line share its names whatever they say, and the grouping allows for that. */
function onOneLine(id: string, claim: string): Groupable {
  return { id, reviewer: id, path: "file", lines: { from: 1, to: 1 }, claim, detail: "" };
}
