import type { Policy } from "../formats/schemas/config.ts";
import type { Finding } from "../formats/schemas/findings.ts";
import type { DocumentRecord, Links } from "../formats/schemas/round.ts";
import { streamBlobs } from "../git/blobs.ts";
import type { Repo } from "../git/repository.ts";
import type { TreeEntry } from "../git/trees.ts";
import { classifyFindings } from "../ledger/classify.ts";
import { contractPaths } from "../ledger/links.ts";
import { pathsWithFolders } from "../ledger/locations.ts";
import { countKeptFindings, partsCompletedIn } from "../ledger/parts.ts";
import type { Review } from "../reviewers/reviewer-record.ts";
import { matchGlobs } from "../support/glob.ts";
import { countLines } from "../support/text-file.ts";
import type { Trees } from "../workspace/layout.ts";

/** What findings are held against. */
export interface ReviewedMaterial {
  repo: Repo;
  trees: Trees;
  criteria: readonly DocumentRecord[];
  rules?: readonly DocumentRecord[];
  subjects?: readonly DocumentRecord[];
  links: Links;
  config: Pick<Policy, "check_paths">;
}

export async function classifyReview({ record, result }: Review, material: ReviewedMaterial): Promise<Finding[]> {
  const { repo, trees, criteria, rules = [], subjects = [], links, config } = material;
  const documents = [...criteria, ...rules, ...subjects];
  const reported = result?.findings ?? [];
  if (reported.length === 0) return [];
  const cited = contractPaths(reported);
  const contracts = trees.head.filter(
    ({ path, kind }) => cited.has(path) && (kind === "file" || kind === "executable"),
  );
  const context = {
    places: { head: pathsWithFolders(trees.head), base: pathsWithFolders(trees.base), documents },
    links: { ...links, headLines: await countLinesOf(repo, contracts) },
    isCheckPath: matchGlobs(config.check_paths),
  };
  // A review lists its findings part by part.
  const parts = partsCompletedIn(record).flatMap(({ part, findings = 0 }) => Array<number>(findings).fill(part));
  const classified = classifyFindings(record.name, reported, context, countKeptFindings(record));
  return classified.map((finding, index) => ({ ...finding, part: parts[index] }));
}

async function countLinesOf(repo: Repo, files: readonly TreeEntry[]): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  await streamBlobs(
    repo,
    files.map(({ id }) => id),
    (index) => {
      let lines = 0;
      let isInLine = false;
      return {
        write(bytes) {
          // A line that spans two parts was counted with the first.
          lines += countLines(bytes) - Number(isInLine);
          isInLine = bytes.at(-1) !== 0x0a;
        },
        end: () => counts.set(files[index]?.path ?? "", lines),
      };
    },
  );
  return counts;
}
