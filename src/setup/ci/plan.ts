import { listTrackedFiles } from "../../git/ignored.ts";
import { openRepository } from "../../git/repository.ts";
import { UsageError } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { guessCheckPaths } from "./check-paths.ts";
import { type PlannedFile, planFile } from "./files.ts";
import { setUpGitHub } from "./github.ts";
import { setUpGitLab } from "./gitlab.ts";
import { parseCiReviewers } from "./reviewers.ts";
import { chooseSource, type SourceRequest } from "./source/choose-source.ts";
import type { SparSource } from "./source/source.ts";
import { TARBALL } from "./source/tarball.ts";
import { listSteps, type SetupStep } from "./steps.ts";
import { planTeamConfig } from "./team-config.ts";

export interface CiRequest extends SourceRequest {
  /** With commas. Without them, authors review on their own machines. */
  reviewers?: string;
}

export interface CiPlan {
  root: string;
  source: SparSource;
  files: PlannedFile[];
  steps: SetupStep[];
}

const SET_UP = { github: setUpGitHub, gitlab: setUpGitLab };

/** Makes every refusal, and writes nothing. */
export async function planCi(request: CiRequest, host: Host): Promise<CiPlan> {
  if (request.forge === "gitlab" && request.reviewers !== undefined)
    throw new UsageError("--reviewers does not go with --ci gitlab, whose job only checks records.", {
      hint: "Leave it out. Authors then review on their own machines.",
    });
  const reviewers = request.reviewers === undefined ? [] : parseCiReviewers(request.reviewers);
  const repo = await openRepository(host);
  const { root } = repo;
  const source = await chooseSource(request, root, host);
  const setup = await SET_UP[request.forge]({ root, source, reviewers });
  const files = [
    ...setup.files,
    planTeamConfig(root, guessCheckPaths(await listTrackedFiles(repo, []))),
    ...(source.kind === "tarball" ? [planFile(root, TARBALL, source.bytes)] : []),
  ];
  return { root, source, files, steps: await listSteps(repo, { ...setup, files }, reviewers.length > 0) };
}
