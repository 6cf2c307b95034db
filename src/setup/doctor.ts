import { loadProject } from "../config/load-project.ts";
import type { Check, Diagnosis } from "../formats/schemas/command-output.ts";
import type { AppliedConfig } from "../formats/schemas/config.ts";
import { findRepository, gitVersion } from "../git/repository.ts";
import { needsSandbox, openAgentRunner } from "../reviewers/agent-runner.ts";
import { loadConfig } from "../reviewers/load-config.ts";
import { findBubblewrap } from "../reviewers/sandbox/bubblewrap.ts";
import { UserError } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { checkReviewer } from "./check-reviewer.ts";

const OLDEST_GIT = "2.39";

/** Checks what a review needs, without a model call. */
export async function diagnose(host: Host): Promise<Diagnosis> {
  const git = await checkGit(host).catch((error) => problemFrom("git", error));
  const rest =
    git.status === "problem"
      ? []
      : await checkConfiguration(host).catch((error) => [problemFrom("configuration", error)]);
  const checks = [git, ...rest];
  return { ok: checks.every(({ status }) => status !== "problem"), checks };
}

async function checkGit(host: Host): Promise<Check> {
  const version = await gitVersion(host);
  const isRecent = version.localeCompare(OLDEST_GIT, "en", { numeric: true }) >= 0;
  return isRecent
    ? { name: "git", status: "ok", detail: version }
    : { name: "git", status: "problem", detail: `${version} is too old`, hint: `Install git ${OLDEST_GIT} or later.` };
}

async function checkConfiguration(host: Host): Promise<Check[]> {
  const found = await findRepository(host);
  const repo = "root" in found ? found : undefined;
  const config = loadConfig(await loadProject(repo), host);
  // A missing sandbox has a check of its own, so it needs no notice.
  const runner = await openAgentRunner(repo, config.reviewers, { ...host, notify: () => {} });
  const reviewers = await Promise.all(config.reviewers.map((reviewer) => checkReviewer(reviewer, runner, host)));
  host.signal.throwIfAborted();
  return [describeConfig(config), ...reviewers, await checkSandbox(config, host)];
}

function describeConfig({ source, files, reviewers }: AppliedConfig): Check {
  const name = "configuration";
  if (!source.path)
    return { name, status: "warning", detail: "there is none, so the default reviewers apply", hint: "Run: spar init" };
  if (reviewers.some(({ required }) => required))
    return { name, status: "ok", detail: files.map((file) => file.path).join(", ") };
  return {
    name,
    status: "problem",
    detail: "no reviewer is required, so no gate can be complete",
    hint: `Set required = true on a command reviewer in ${source.path}.`,
  };
}

async function checkSandbox({ reviewers }: AppliedConfig, host: Host): Promise<Check> {
  const support = await findBubblewrap(host.env);
  if ("sandbox" in support) return { name: "sandbox", status: "ok", detail: support.sandbox.program };
  const isNeeded = reviewers.some(needsSandbox);
  return {
    name: "sandbox",
    status: isNeeded ? "problem" : "warning",
    detail: support.problem,
    hint: "On Linux, install bubblewrap. Without it reviewers can read what you can.",
  };
}

function problemFrom(name: string, error: unknown): Check {
  if (!(error instanceof UserError)) throw error;
  return { name, status: "problem", detail: error.message, hint: error.hint };
}
