import type { Policy } from "../formats/schemas/config.ts";
import type { CoveredChange, Fingerprint, Links, Omission } from "../formats/schemas/round.ts";
import { isCodeStage } from "../formats/vocabulary.ts";
import { touchedPaths } from "../git/diff.ts";
import type { Repo } from "../git/repository.ts";
import { listTree } from "../git/trees.ts";
import type { Brief } from "../packet/brief.ts";
import { buildDiff, type Diff, MAX_PACKET_BYTES } from "../packet/diff.ts";
import type { Document } from "../packet/documents.ts";
import { fingerprintRange, pathsOfFingerprints } from "../packet/fingerprints.ts";
import type { FoundGuidance } from "../packet/guidance.ts";
import { digestGuidance, findGuidance } from "../packet/guidance.ts";
import { renderPacket } from "../packet/render.ts";
import { BUILT_IN_RULES, linkTargets, withBuiltInCriteria } from "../packet/requirements.ts";
import { adviseSmallerChange, packetTooLarge } from "../packet/size-limit.ts";
import { treeFiles } from "../packet/tree-files.ts";
import { sum } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import { sha256 } from "../support/hash.ts";
import { formatBytes, shortId } from "../support/wording.ts";
import { layOutWorkspace, readTrees, type Trees, type WorkspaceFile } from "../workspace/layout.ts";

/** A review that is ready to start. Preparing one writes nothing, and makes every refusal that the commits call for. */
export interface PreparedReview {
  repo: Repo;
  /** With the built-in documents, the found rules and the lessons added. */
  brief: Brief;
  policy: Policy;
  diff: Diff;
  packet: string;
  packetDigest: string;
  /** The rule files and lessons that were found and cannot be shown. */
  guidanceLeftOut: string[];
  /** The branch's whole change, if the brief says where that starts. */
  whole?: Pick<CoveredChange, "files" | "guidance">;
  links: Links;
  trees: Trees;
  files: WorkspaceFile[];
}

/** `leftOutBefore` is what the rounds that this one builds on have not shown. */
export async function prepareReview(
  repo: Repo,
  asked: Brief,
  policy: Policy,
  leftOutBefore: readonly Omission[] = [],
): Promise<PreparedReview> {
  const { stage, base, head } = asked;
  if (isCodeStage(stage) && base.tree === head.tree) {
    throw new Refusal(
      `There is nothing to review: ${shortId(head.id)} has the same content as the base ${shortId(base.id)}.`,
      {
        hint: "Commit the change on a branch, name an earlier --base, or review uncommitted work with --worktree.",
        command: ["spar", "run", "--base", "<the commit before the change>"],
      },
    );
  }

  const range = { base: base.tree, head: head.tree };
  // The workspace's limits come first, because they also bound the work of the diff.
  const trees = await readTrees(repo, range);
  const files = layOutWorkspace(trees);
  const [diff, fingerprints] = await Promise.all([
    buildDiff(repo, range, policy, leftOutBefore, new Set(asked.settled?.files)),
    asked.branchStart === undefined ? undefined : fingerprintRange(repo, { base: asked.branchStart, head: head.id }),
  ]);
  const guidance = await guidanceFor(repo, asked, policy, { trees, diff, fingerprints });
  const hasBaseline = isCodeStage(stage) && policy.baseline_rules !== false;
  const rules = [...(asked.rules ?? []), ...guidance.rules, ...(hasBaseline ? [BUILT_IN_RULES] : [])];
  const { criteria, ids } = await withBuiltInCriteria(asked.criteria);
  const brief = { ...asked, criteria, rules, lessons: guidance.lessons };
  const packet = sum([...diff.sizes.values()]) <= MAX_PACKET_BYTES && renderPacket(brief, policy, diff);
  if (!packet || Buffer.byteLength(packet) > MAX_PACKET_BYTES) {
    throw packetTooLarge(
      `the limit of ${formatBytes(MAX_PACKET_BYTES)}`,
      { brief, diff },
      adviseSmallerChange({ policy, diff }),
    );
  }
  return {
    repo,
    brief,
    policy,
    diff,
    packet,
    // Rewording the purpose must not make another packet of it.
    packetDigest: sha256(brief.purpose ? renderPacket({ ...brief, purpose: undefined }, policy, diff) : packet),
    guidanceLeftOut: guidance.leftOut,
    whole: fingerprints && { files: fingerprints, guidance: guidance.digest },
    links: linkTargets(ids, rules),
    trees,
    files,
  };
}

async function guidanceFor(
  repo: Repo,
  brief: Brief,
  policy: Policy,
  { trees, diff, fingerprints = [] }: Pick<PreparedReview, "trees" | "diff"> & { fingerprints?: Fingerprint[] },
): Promise<FoundGuidance & { digest: string }> {
  const { guidanceFrom, base, rules = [], lessons = [] } = brief;
  if (guidanceFrom === undefined) return { rules: [], lessons: [...lessons], leftOut: [], digest: "" };
  const files = treeFiles(repo, guidanceFrom === base.id ? trees.base : await listTree(repo, guidanceFrom));
  const found = await findGuidance(files, touchedPaths(diff.changes), policy);
  const digest = digestGuidance(
    brief.stage === "fixes" ? await findGuidance(files, pathsOfFingerprints(fingerprints), policy) : found,
  );
  // A file that is named as well is shown twice only if the branch has edited it.
  const isNew = ({ name, text }: Document) => !rules.some((rule) => rule.name === name && rule.text === text);
  return { ...found, rules: found.rules.filter(isNew), digest };
}

export function standpointOf({ standpoints }: Pick<Brief, "standpoints">, name: string): string | undefined {
  return standpoints?.find(({ reviewer }) => reviewer === name)?.text;
}
