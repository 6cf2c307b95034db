import { type Groupable, MAX_TERMS, type Profile } from "./profiles.ts";

/** Reviewers anchor one bug a few lines apart: at the cause, at the symptom, or at the function's head. */
const SAME_PLACE_LINES = 3;
const NEARBY_LINES = 30;
/** Small, because two different bugs on one line already share that line's identifiers. */
const SAME_PLACE_FACTOR = 1.2;
const DISTANT_FACTOR = 0.5;

// What each word adds to the cosine. Reused, since a large round makes hundreds of thousands of comparisons.
const sharesOfA = new Float64Array(MAX_TERMS);
const sharesOfB = new Float64Array(MAX_TERMS);

export function measureSimilarity(a: Profile, b: Profile): number {
  if (inDifferentFiles(a.finding, b.finding)) return 0;
  const { cosine, strongestWord } = compareWording(a, b);
  // Naming the same function is not yet agreeing, unless neither text says anything else.
  const corroboration = a.wordCount === 1 && b.wordCount === 1 ? cosine : cosine - strongestWord;
  if (corroboration <= 0) return 0;
  const gap = measureGap(a.finding, b.finding);
  if (gap === undefined) return cosine;
  // Any two findings about one piece of code share its name, so here the place counts instead of that word.
  if (gap <= SAME_PLACE_LINES) return corroboration * SAME_PLACE_FACTOR;
  if (gap <= NEARBY_LINES) return corroboration;
  return corroboration * DISTANT_FACTOR;
}

export function areDistant(a: Groupable, b: Groupable): boolean {
  return (measureGap(a, b) ?? 0) > NEARBY_LINES;
}

export function inDifferentFiles(a: { path: string }, b: { path: string }): boolean {
  return a.path !== "" && b.path !== "" && a.path !== b.path;
}

/** The cosine of two profiles, and the most that one written word adds to it. */
function compareWording(a: Profile, b: Profile): { cosine: number; strongestWord: number } {
  let cosine = 0;
  let strongestWord = 0;
  sharesOfA.fill(0);
  sharesOfB.fill(0);
  for (let i = 0, j = 0; i < a.terms.length && j < b.terms.length; ) {
    const order = (a.terms[i] ?? 0) - (b.terms[j] ?? 0);
    if (order === 0) {
      const share = (a.weights[i] ?? 0) * (b.weights[j] ?? 0);
      cosine += share;
      strongestWord = Math.max(
        strongestWord,
        addShare(sharesOfA, a.words[i] ?? 0, share),
        addShare(sharesOfB, b.words[j] ?? 0, share),
      );
    }
    if (order <= 0) i++;
    if (order >= 0) j++;
  }
  return { cosine, strongestWord };
}

function addShare(shares: Float64Array, word: number, share: number): number {
  shares[word] = (shares[word] ?? 0) + share;
  return shares[word];
}

/** The distance in lines, negative for overlapping ranges, if both places are known. */
function measureGap(a: Groupable, b: Groupable): number | undefined {
  if (!a.path || !b.path || !a.lines || !b.lines) return undefined;
  return Math.max(a.lines.from - b.lines.to, b.lines.from - a.lines.to);
}
