import type { Report } from "../../../formats/schemas/report.ts";
import { isAncestor } from "../../../git/commits.ts";
import type { Repo } from "../../../git/repository.ts";
import { readReport } from "../../../report/assemble/read-report.ts";
import { Refusal } from "../../../support/errors.ts";
import type { Host } from "../../../support/host.ts";
import { pullSeries } from "../../pull.ts";
import { verifySeries } from "../../verify.ts";
import { type Branches, fetchRef, fetchTips, type PullTips } from "./branches.ts";

/** A pull request with its commits and its records. */
export interface PullCase extends PullTips {
  repo: Repo;
  branches: Branches;
  /** A fresh copy of the shared records, outside the checkout. What is not pushed is gone when the job ends. */
  folder: string;
}

export async function openCase(repo: Repo, branches: Branches, folder: string, host: Host): Promise<PullCase> {
  await refuseOtherCheckout(repo, branches);
  const tips = await fetchTips(repo, branches);
  await pullSeries({ series: folder }, host);
  return { repo, branches, folder, ...tips };
}

/** The report as the pull request's check would make it, under the base's policy. */
export async function reportOn({ repo, folder, base, head }: PullCase, host: Host): Promise<Report> {
  const verdict = await verifySeries({ series: folder, base, head }, host);
  const series = { path: folder, kind: "folder" } as const;
  return readReport({ repo, series, isBranchSeries: false }, { expectHead: head, base, verdict });
}

/** For a comment in a thread, `actions/checkout` takes the pull request's code unless it is told otherwise. */
async function refuseOtherCheckout(repo: Repo, { defaultRef }: Branches): Promise<void> {
  if (await isAncestor(repo, "HEAD", await fetchRef(repo, `refs/heads/${defaultRef}`))) return;
  throw new Refusal(`The job has checked out something other than ${defaultRef}.`, {
    hint: "Give its checkout step the default branch as ref.",
  });
}
