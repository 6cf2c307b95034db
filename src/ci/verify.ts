import path from "node:path";
import { loadProject } from "../config/load-project.ts";
import type { VerifyOutput } from "../formats/schemas/sharing.ts";
import { judgeGate } from "../gate/judge.ts";
import { describeGateNotes } from "../gate/notes.ts";
import { policyInForce } from "../gate/policy.ts";
import type { SuggestedStep } from "../gate/steps/step.ts";
import { suggestVerifySteps } from "../gate/steps/verify.ts";
import { judgeVerification } from "../gate/verify.ts";
import { findCommits, listMergeBases, resolveCommit, UNSHALLOW } from "../git/commits.ts";
import { findExposure } from "../git/ignored.ts";
import { openRepository, type Repo } from "../git/repository.ts";
import { listTree } from "../git/trees.ts";
import { readSeries } from "../ledger/read-series.ts";
import { gateRecordOf } from "../series/gate.ts";
import { buildGateCase, seriesRecords } from "../series/gate-case.ts";
import { locateSeries } from "../series/locate-series.ts";
import { findLooseRounds } from "../series/pinned-policy.ts";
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
  /** A waiver from a pull request's comment excuses a reviewer from `require`. */
  isRequireWaivable?: boolean;
  minReviewers?: number;
  allowDegraded?: boolean;
  allowedSigners?: string;
}

export interface VerifyResult extends VerifyOutput {
  series: string;
  /** What the author can do on the branch about a head that has not passed. */
  next: SuggestedStep[];
}

/** Judges a series by git and the base's rules alone. It reads no gate file or user configuration, and writes nothing. */
export async function verifySeries(request: VerifyRequest, host: Host): Promise<VerifyResult> {
  const repo = await openRepository(host, request.repo);
  const { base, head, mergeBase, hasSeveralMergeBases } = await resolveRange(repo, request);
  const place = await locateSeries(repo, request.series, host, { head: request.head });
  const series = readSeries(place.path);
  const [project, commits, areRecordsTracked, vouching] = await Promise.all([
    loadProject(repo, base),
    findCommits(
      repo,
      series.rounds.flatMap(({ round }) => [round.base, round.head]),
    ),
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
  const { chain } = judgment;
  const verifyCase = {
    base: request.base,
    mergeBase,
    hasSeveralMergeBases,
    looseRounds: chain ? await findLooseRounds(repo, chain, base, head) : new Map(),
    trees: new Map([...commits].map(([id, { tree }]) => [id, tree])),
    isHeadInBase: mergeBase === head,
    areRecordsTracked,
    signatureProblem: vouching?.problem,
    require: request.require ?? [],
    isRequireWaivable: request.isRequireWaivable,
    minReviewers: request.minReviewers ?? 0,
    allowDegraded: request.allowDegraded ?? false,
  };
  const verdict = judgeVerification(judgment, verifyCase);
  if (repo.isShallow && verdict.state === "blocked") host.notify(`Commits may be missing. ${UNSHALLOW}`);
  const gate = await gateRecordOf({ repo, gateCase, judgment });
  return {
    ...gate,
    ...verdict,
    notes: describeGateNotes(gate, judgment),
    base,
    require_appeal: policy.require_appeal || undefined,
    require_quote_to_reject: policy.require_quote_to_reject || undefined,
    signed_by: vouching?.signer,
    series: place.path,
    next: verdict.passed ? [] : suggestVerifySteps(judgment, verifyCase, series, policy),
  };
}

export async function resolveRange(repo: Repo, { base: baseName, head: headName = "HEAD" }: VerifyRequest) {
  const base = (await resolveCommit(repo, baseName, "--base")).id;
  const head = (await resolveCommit(repo, headName, "--head")).id;
  const [mergeBase, ...others] = await listMergeBases(repo, head, base);
  if (mergeBase) return { base, head, mergeBase, hasSeveralMergeBases: others.length > 0 };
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
