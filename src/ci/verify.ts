import path from "node:path";
import { loadProject } from "../config/load-project.ts";
import type { VerifyOutput } from "../formats/schemas/sharing.ts";
import { findChain } from "../gate/chain.ts";
import { judgeGate } from "../gate/judge.ts";
import { describeGateNotes } from "../gate/notes.ts";
import { pinPolicy, policyInForce } from "../gate/policy.ts";
import { judgeVerification } from "../gate/verify.ts";
import { findCommits, findMergeBase, resolveCommit, UNSHALLOW } from "../git/commits.ts";
import { findExposure } from "../git/ignored.ts";
import { openRepository, type Repo } from "../git/repository.ts";
import { listTree } from "../git/trees.ts";
import { readSeries } from "../ledger/read-series.ts";
import { gateRecordOf } from "../series/gate.ts";
import { buildGateCase, seriesRecords } from "../series/gate-case.ts";
import { locateSeries } from "../series/locate-series.ts";
import { Refusal } from "../support/errors.ts";
import { isInside } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { quote } from "../support/wording.ts";
import { findSigner } from "./find-signer.ts";

export interface VerifyRequest {
  base: string;
  head?: string;
  series?: string;
  repo?: string;
  require?: readonly string[];
  minReviewers?: number;
  allowDegraded?: boolean;
  allowedSigners?: string;
}

/** Judges a series by git and the base's rules alone. It reads no gate file or user configuration, and writes nothing. */
export async function verifySeries(request: VerifyRequest, host: Host): Promise<VerifyOutput> {
  const repo = await openRepository(host, request.repo);
  const { base, head, isHeadInBase } = await resolveRange(repo, request);
  const place = await locateSeries(repo, request.series, host, { head: request.head });
  const series = readSeries(place.path);
  const chain = findChain(series.rounds);
  const [project, commits, areRecordsTracked, vouching] = await Promise.all([
    loadProject(repo, base),
    findCommits(repo, chain?.rounds.flatMap(({ round }) => [round.base, round.head]) ?? []),
    isTracked(repo, place.path, head, host),
    request.allowedSigners === undefined
      ? undefined
      : findSigner(repo, series, { file: request.allowedSigners, base }, host),
  ]);
  // Only the base says which files have to be reviewed.
  const policy = {
    ...policyInForce(series.rounds, project.policy),
    caps: project.policy.caps,
    block_on: project.policy.block_on,
    require_reviewed: [],
  };
  const gateCase = await buildGateCase(repo, seriesRecords(series), {
    head,
    base: request.base,
    policy,
    trustsRecordedCaps: false,
  });
  const judgment = judgeGate({ ...gateCase, basePolicy: { ...project.policy, revision: request.base } });
  const verdict = judgeVerification(judgment, {
    base: request.base,
    chain,
    pinned: pinPolicy(project),
    trees: new Map([...commits].map(([id, { tree }]) => [id, tree])),
    isHeadInBase,
    areRecordsTracked,
    signatureProblem: vouching?.problem,
    require: request.require ?? [],
    minReviewers: request.minReviewers ?? 0,
    allowDegraded: request.allowDegraded ?? false,
  });
  if (repo.isShallow && verdict.state === "blocked") host.notify(`Commits may be missing. ${UNSHALLOW}`);
  const gate = await gateRecordOf({ repo, gateCase, judgment });
  return { ...gate, ...verdict, notes: describeGateNotes(gate, judgment), base, signed_by: vouching?.signer };
}

async function resolveRange(repo: Repo, { base: baseName, head: headName = "HEAD" }: VerifyRequest) {
  const base = (await resolveCommit(repo, baseName, "--base")).id;
  const head = (await resolveCommit(repo, headName, "--head")).id;
  const mergeBase = await findMergeBase(repo, head, [base]);
  if (mergeBase) return { base, head, isHeadInBase: mergeBase === head };
  throw new Refusal(`The head has no merge base with ${quote(baseName)}.`, {
    hint: repo.isShallow ? UNSHALLOW : "Name the branch that the change goes into with --base.",
  });
}

/** In the checkout, a submodule of it, or the head, which need not be the commit that is checked out. */
async function isTracked(repo: Repo, folder: string, head: string, host: Host): Promise<boolean> {
  const [exposure, inHead] = await Promise.all([
    findExposure(host.env, folder, "folder"),
    isInside(repo.root, folder) ? listTree(repo, head, [path.relative(repo.root, folder) || "."]) : [],
  ]);
  return exposure?.kind === "tracked" || inHead.length > 0;
}
