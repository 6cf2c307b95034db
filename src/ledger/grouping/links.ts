import type { Profile } from "./profiles.ts";
import { measureSimilarity } from "./similarity.ts";

/** Two findings of different authors that may be duplicates. */
export interface Link {
  earlier: Profile;
  later: Profile;
  similarity: number;
}

// Fixed budgets for each finding keep the work linear when thousands of findings share their wording.
const MAX_CANDIDATES = 64;
const MAX_LINKS = 12;

/** Links at or above the threshold, strongest first. Findings that are close in `profiles` are compared first. */
export function findLinks(profiles: readonly Profile[], threshold: number): Link[] {
  const usersOfTerm = new Map(listSharedTerms(profiles).map((term): [number, Profile[]] => [term, []]));
  const links: Link[] = [];
  for (const later of profiles) {
    const userLists = later.terms.map((term) => usersOfTerm.get(term)).filter((users) => users !== undefined);
    const own: Link[] = [];
    for (const earlier of pickCandidates(userLists)) {
      if (earlier.author === later.author) continue;
      const similarity = measureSimilarity(earlier, later);
      if (similarity >= threshold) own.push({ earlier, later, similarity });
    }
    links.push(...own.sort(strongestFirst).slice(0, MAX_LINKS));
    for (const users of userLists) users.push(later);
  }
  return links.sort(strongestFirst);
}

/** A term that one finding alone uses links nothing, and indexing those would take most of the memory. */
function listSharedTerms(profiles: readonly Profile[]): number[] {
  const terms = Int32Array.from(profiles.flatMap((profile) => profile.terms)).sort();
  return [...terms.filter((term, index) => term === terms[index + 1] && term !== terms[index - 1])];
}

/** The latest users of the rarest terms. */
function pickCandidates(userLists: Profile[][]): Set<Profile> {
  const candidates = new Set<Profile>();
  for (const users of userLists.sort((a, b) => a.length - b.length)) {
    for (const user of users.slice(-MAX_CANDIDATES / 2).reverse()) {
      if (candidates.add(user).size === MAX_CANDIDATES) return candidates;
    }
  }
  return candidates;
}

function strongestFirst(a: Link, b: Link): number {
  return b.similarity - a.similarity;
}
