import { findLinks } from "./links.ts";
import type { Profile } from "./profiles.ts";
import { areDistant, inDifferentFiles, measureSimilarity } from "./similarity.ts";

interface Cluster {
  members: Profile[];
  authors: Set<string>;
  /** "" while no member names a file. */
  path: string;
  hasLines: boolean;
}

/** A reviewer seldom reports one bug twice, so clusters that share reviewers need much closer wording. */
const SHARED_REVIEWER_FACTOR = 0.5;
/** A larger cluster is judged by its founding members, which bounds the cost of a comparison. */
const MAX_COMPARED_MEMBERS = 8;

/** Follows the links from the strongest down, and joins two clusters if they are alike on average. */
export function clusterProfiles(profiles: readonly Profile[], threshold: number): Profile[][] {
  const clusters = new Map(profiles.map((profile) => [profile, startCluster(profile)]));
  for (const { earlier, later } of findLinks(profiles, threshold)) {
    const a = clusters.get(earlier);
    const b = clusters.get(later);
    if (!a || !b || a === b) continue;
    const [large, small] = a.members.length >= b.members.length ? [a, b] : [b, a];
    if (measureAffinity(large, small) < threshold) continue;
    large.path ||= small.path;
    large.hasLines ||= small.hasLines;
    for (const member of small.members) {
      large.members.push(member);
      large.authors.add(member.author);
      clusters.set(member, large);
    }
  }
  return [...new Set(clusters.values())].map(({ members }) => members);
}

function startCluster(profile: Profile): Cluster {
  const { path, lines } = profile.finding;
  return { members: [profile], authors: new Set([profile.author]), path, hasLines: lines !== undefined };
}

function measureAffinity(large: Cluster, small: Cluster): number {
  // The same mistake in two files needs two fixes, and a finding without a path must not bridge them.
  if (inDifferentFiles(large, small)) return 0;
  let shared = 0;
  for (const author of small.authors) if (large.authors.has(author)) shared++;
  // A reviewer who points at the code twice means two things to fix, however alike they sound.
  if (large.hasLines && small.hasLines && (shared > 0 || holdDistantParts(large, small))) return 0;
  // Every reviewer involved has told these two apart.
  if (shared === small.authors.size && shared === large.authors.size) return 0;
  return averageSimilarity(large, small) * SHARED_REVIEWER_FACTOR ** (shared / small.authors.size);
}

/** Two parts of one long file can each hold the same mistake, which then needs two fixes. */
function holdDistantParts(a: Cluster, b: Cluster): boolean {
  return a.members.some(({ finding: one }) =>
    b.members.some(({ finding: other }) => one.reviewer === other.reviewer && areDistant(one, other)),
  );
}

function averageSimilarity(a: Cluster, b: Cluster): number {
  const left = a.members.slice(0, MAX_COMPARED_MEMBERS);
  const right = b.members.slice(0, MAX_COMPARED_MEMBERS);
  let total = 0;
  for (const one of left) for (const other of right) total += measureSimilarity(one, other);
  return total / (left.length * right.length);
}
