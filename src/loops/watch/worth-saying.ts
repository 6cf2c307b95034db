import type { LoggedRemark, Remark, RemarkSeverity } from "../../formats/schemas/watch.ts";
import { readWords } from "../../ledger/grouping/words.ts";
import { type KeyedRemark, rankOf } from "./remarks.ts";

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

/** The claim of a remark, and those that were grouped with it. */
export function claimsOf({ claim, also = [] }: Pick<Remark, "claim" | "also">): string[] {
  return [claim, ...also.map((other) => other.claim)];
}

/** Each of its claims was said of the same code, and no milder. */
function isRepeat({ remark, code, key }: KeyedRemark, { keys, log }: Said): boolean {
  const told = log
    .filter((earlier) => !earlier.withheld && earlier.code === code)
    .filter(({ severity }) => rankOf(severity) >= rankOf(remark.severity))
    .flatMap(claimsOf);
  const isKnown = (claim: string) => claim === remark.claim && keys.includes(key);
  return claimsOf(remark).every((claim) => isKnown(claim) || told.some((earlier) => addsNothing(earlier, claim)));
}

/** Likeness is not enough: "throws when the cart is empty" and "… is null" differ in one word, and are two defects. */
function addsNothing(earlier: string, later: string): boolean {
  const known = new Set(termsOf(earlier));
  const terms = termsOf(later);
  return terms.length > 1 && terms.every((term) => known.has(term));
}

/** Grouping passes over negations and operators, but "with a discount" and "without a discount" are two claims. */
function termsOf(claim: string): string[] {
  const signs: string[] = claim.match(/\?[?.]|[-+*/%<>=!&|^~]+/g) ?? [];
  // Each use is a term of its own, or the hyphen of "zero-based" would hide the minus of "i - 1".
  const operators = signs.map((sign, at) => `${sign} ${signs.slice(0, at).filter((other) => other === sign).length}`);
  const negations = claim.match(/\b(?:no|not|never|without)\b/gi) ?? [];
  return [...[...readWords(claim)].flat(), ...operators, `${negations.length} negations`];
}
