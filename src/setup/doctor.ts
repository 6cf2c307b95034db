import path from "node:path";
import { loadProject } from "../config/load-project.ts";
import type { Check, Diagnosis } from "../formats/schemas/command-output.ts";
import type { AppliedConfig, ReviewerConfig } from "../formats/schemas/config.ts";
import { findRepository, gitVersion } from "../git/repository.ts";
import { needsSandbox } from "../reviewers/agent-runner.ts";
import { agentEnvironment } from "../reviewers/environment.ts";
import { findProgram, programOf } from "../reviewers/invocation.ts";
import { loadConfig } from "../reviewers/load-config.ts";
import { VENDORS } from "../reviewers/presets.ts";
import { findBubblewrap } from "../reviewers/sandbox/bubblewrap.ts";
import { UserError } from "../support/errors.ts";
import { isExecutableFile } from "../support/executable.ts";
import { readFileEnd } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { runProcess } from "../support/run-process.ts";
import { withTempFolder } from "../support/temp-folder.ts";

const OLDEST_GIT = "2.39";
const PROBE_SECONDS = 30;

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
  const repo = await findRepository(host);
  const config = loadConfig(await loadProject("root" in repo ? repo : undefined), host);
  const reviewers = await Promise.all(config.reviewers.map((reviewer) => checkReviewer(reviewer, host)));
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

async function checkReviewer(reviewer: ReviewerConfig, host: Host): Promise<Check> {
  const name = `reviewer ${reviewer.name}`;
  if (reviewer.preset === "native") return { name, status: "ok", detail: "your coding agent's subagent" };
  const trouble = (detail: string, hint: string): Check => ({
    name,
    status: reviewer.required ? "problem" : "warning",
    detail,
    hint,
  });
  const program = findProgram(reviewer, host.env);
  if (!program || !isExecutableFile(program)) {
    return trouble(
      `${programOf(reviewer)} ${program ? "cannot be executed" : "is not installed"}`,
      'Install it, or take it out of your configuration ("spar init" writes a first one).',
    );
  }
  const vendor = VENDORS.get(reviewer.preset);
  if (!vendor) return { name, status: "ok", detail: program };
  const env = agentEnvironment(reviewer, "read", host.env);
  const run = (args: readonly string[]) => probe([program, ...args], { ...host, env });
  const version = await run(["--version"]);
  if (!version.succeeded) return trouble(`${program} --version failed: ${version.output}`, "Reinstall it.");
  const found = `${program} ${/\d+\.\d+[\w.-]*/.exec(version.output)?.[0] ?? "(unknown version)"}`;
  const isLoggedIn = await vendor.isLoggedIn({ run, env, home: host.home });
  if (isLoggedIn === false) return trouble(`${found} is not logged in`, vendor.loginHint);
  return {
    name,
    status: "ok",
    detail: `${found}, ${isLoggedIn ? "has a login or key" : "login not checked"}, sends code to ${vendor.provider}`,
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

function probe(argv: readonly string[], { env, signal }: Host): Promise<{ succeeded: boolean; output: string }> {
  return withTempFolder(async (cwd) => {
    const file = path.join(cwd, "output");
    const end = await runProcess({
      argv,
      cwd,
      env,
      stdoutFile: file,
      stderrFile: file,
      timeoutSeconds: PROBE_SECONDS,
      signal,
    });
    signal.throwIfAborted();
    return {
      succeeded: end.kind === "exited" && end.exitCode === 0,
      output: readFileEnd(file, 2000).trim() || end.kind,
    };
  });
}

function problemFrom(name: string, error: unknown): Check {
  if (!(error instanceof UserError)) throw error;
  return { name, status: "problem", detail: error.message, hint: error.hint };
}
