import { groupBy, sum } from "../../support/collections.ts";
import { readWords } from "./words.ts";

export interface Groupable {
  id: string;
  reviewer: string;
  part?: number;
  /** "" when unknown. */
  path: string;
  lines?: { from: number; to: number };
  claim: string;
  /** The failure scenario, which may be "". */
  detail: string;
}

/** A finding's text as a weighted set of terms. The three arrays run in parallel. */
export interface Profile {
  finding: Groupable;
  /** Who wrote it. Each part of a reviewer counts as another, because it does not know what the rest reported. */
  author: string;
  /** Hashes, in ascending order. */
  terms: number[];
  weights: number[];
  /** Which word of the text each term came from. */
  words: number[];
  wordCount: number;
}

// The opening of a text says what the finding is. Reading no further bounds time and memory.
const MAX_CHARACTERS = 1000;
export const MAX_TERMS = 64;
/** Different bugs often end in the same failure, so the scenario says less than the claim. */
const DETAIL_WEIGHT = 0.6;
/** Every text counts as this many terms longer than it is, so that a short one cannot match on a word or two. */
const PADDING_TERMS = 3;

export function buildProfiles(findings: readonly Groupable[]): Profile[] {
  const profiles = findings.map(readProfile);
  const repeats = countRepeats(profiles);
  for (const profile of profiles) weighTerms(profile, repeats);
  return profiles;
}

function readProfile(finding: Groupable): Profile {
  const found = new Map<number, { term: number; weight: number; word: number }>();
  let wordCount = 0;
  const read = (text: string, weight: number) => {
    for (const word of readWords(text.slice(0, MAX_CHARACTERS))) {
      const fresh = word.map(hashTerm).filter((term) => !found.has(term));
      for (const term of fresh.slice(0, MAX_TERMS - found.size)) found.set(term, { term, weight, word: wordCount });
      if (fresh.length > 0) wordCount++;
      if (found.size === MAX_TERMS) return;
    }
  };
  read(finding.claim, 1);
  read(finding.detail, DETAIL_WEIGHT);
  const entries = [...found.values()].sort((a, b) => a.term - b.term);
  return {
    finding,
    author: `${finding.reviewer} ${finding.part}`,
    terms: entries.map(({ term }) => term),
    weights: entries.map(({ weight }) => weight),
    words: entries.map(({ word }) => word),
    wordCount,
  };
}

/**
 * For each term that an author repeats, the most findings in which any one author uses it. Such a term names the
 * change's topic and not a bug. Rarity over all findings would instead punish the very words that reviewers agree on.
 */
function countRepeats(profiles: readonly Profile[]): Map<number, number> {
  const repeats = new Map<number, number>();
  for (const own of groupBy(profiles, ({ author }) => author).values()) {
    const terms = Int32Array.from(own.flatMap((profile) => profile.terms)).sort();
    let count = 0;
    terms.forEach((term, index) => {
      count = term === terms[index - 1] ? count + 1 : 1;
      if (count > (repeats.get(term) ?? 1)) repeats.set(term, count);
    });
  }
  return repeats;
}

function weighTerms(profile: Profile, repeats: ReadonlyMap<number, number>): void {
  const { terms, weights } = profile;
  const discounted = terms.map((term, index) => (weights[index] ?? 0) / Math.sqrt(repeats.get(term) ?? 1));
  const length = Math.sqrt(sum(discounted.map((weight) => weight ** 2)) * (1 + PADDING_TERMS / terms.length));
  profile.weights = discounted.map((weight) => weight / length);
}

/** FNV-1a, cut to the 30 bits that V8 stores without allocating. A rare collision adds one shared term. */
function hashTerm(term: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < term.length; index++) hash = Math.imul(hash ^ term.charCodeAt(index), 0x01000193);
  return hash >>> 2;
}
