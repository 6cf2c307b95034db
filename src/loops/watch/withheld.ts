import { loadProject } from "../../config/load-project.ts";
import type { WatchMemory } from "../../formats/schemas/watch.ts";
import type { Range } from "../../git/diff.ts";
import { type ChangedFile, findIntactVersions } from "../../git/file-versions.ts";
import type { Repo } from "../../git/repository.ts";
import { findWithheld } from "../../git/withheld/find-withheld.ts";
import { describeWithheld, withheldKey } from "../../git/withheld/wording.ts";
import { matchGlobs } from "../../support/glob.ts";
import { digestOf } from "../../support/hash.ts";

export type Screening = NonNullable<WatchMemory["withheld"]>;

/** What to withhold of the uncommitted work. While nothing changes, the `earlier` answer stands and no file is read. */
export async function screenWork(
  repo: Repo,
  { base, head }: Range,
  changed: readonly ChangedFile[],
  earlier?: Screening,
): Promise<Screening> {
  const exclude = changed.some(({ before }) => before === "") ? (await loadProject(repo)).policy.exclude : [];
  const of = digestOf([base, head, exclude]);
  if (earlier?.of === of && (await hasMaskedCopies(repo, earlier))) return earlier;
  return { of, files: await findWithheld(repo, base, head, matchGlobs(exclude)) };
}

/** Sentences about the files that `earlier` did not withhold. */
export function describeNewlyWithheld(now: Screening | undefined, earlier?: Screening): string[] {
  const named = new Set(earlier?.files.map(withheldKey));
  return describeWithheld(now?.files.filter((file) => !named.has(withheldKey(file))) ?? []);
}

/** The copies lie among the private objects, which are pruned. */
async function hasMaskedCopies(repo: Repo, { files }: Screening): Promise<boolean> {
  const copies = files.filter(({ reason }) => reason === "credential-inside").map(({ version }) => version);
  if (copies.length === 0) return true;
  const intact = await findIntactVersions(repo, copies);
  return copies.every((version) => intact.has(version));
}
