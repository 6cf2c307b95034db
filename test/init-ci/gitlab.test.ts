import fs from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { TARBALL } from "../../src/setup/ci/source/tarball.ts";
import { runScript } from "../ci/runner.ts";
import { makeTeam, push, reject, review, type Team } from "../ci/team.ts";
import { BUGGY, makeProject } from "../helpers/project.ts";
import { GITLAB_SOURCE, initCi, pack, provideTools } from "./helpers.ts";

const REPORT = "gl-code-quality-report.json";

/** Runs the lines of the job that `spar init` writes, in one shell as GitLab does. */
async function runJob({ author, checkout }: Team, job: string, variables: Record<string, string> = {}) {
  const { before_script, script } = parse(job).spar;
  const ci = checkout("--single-branch");
  const result = await runScript(ci, [...before_script, ...script].join("\n"), {
    CI_COMMIT_SHA: author.git("rev-parse", "feature"),
    CI_PROJECT_ID: "1",
    CI_MERGE_REQUEST_IID: "7",
    CI_MERGE_REQUEST_PROJECT_ID: "1",
    CI_MERGE_REQUEST_SOURCE_PROJECT_ID: "1",
    CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: "feature",
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
    ...variables,
  });
  return { ...result, report: ci.exists(REPORT) ? JSON.parse(ci.read(REPORT)) : undefined };
}

async function generateJob({ clone }: Team, source = GITLAB_SOURCE): Promise<string> {
  const project = clone();
  await initCi(project, { forge: "gitlab", source });
  return project.read(".gitlab/spar.yml");
}

test("the job fails by verify's exit code, and writes its report whatever that is", async () => {
  const team = makeTeam({ change: BUGGY });
  const { npmArguments } = provideTools(team.author);
  const job = await generateJob(team);
  expect(await runJob(team, job)).toMatchObject({ exitCode: 4, report: expect.any(Array) });
  expect(team.author.read(npmArguments)).toContain(`git+${GITLAB_SOURCE}`);

  await review(team.author);
  await push(team.author);
  const blocked = await runJob(team, job);
  expect(blocked).toMatchObject({ exitCode: 4, stderr: expect.stringContaining("SPAR_GITLAB_TOKEN") });
  expect(blocked.report).toContainEqual(expect.objectContaining({ description: expect.stringContaining("subtracts") }));

  await reject(team.author, "a-F1");
  await push(team.author);
  expect(await runJob(team, job)).toMatchObject({ exitCode: 0, report: [{ severity: "info" }] });
});

test("a fork's pipeline is refused; in the parent it goes by pr-<number>, and installs the target's tarball", async () => {
  const team = makeTeam();
  const { author } = team;
  const { installed } = provideTools(author);
  const source = pack(author);
  const job = await generateJob(team, source);
  await review(author);
  await push(author);
  const fork = { CI_MERGE_REQUEST_SOURCE_PROJECT_ID: "2" };
  expect(await runJob(team, job, { ...fork, CI_PROJECT_ID: "2" })).toMatchObject({
    exitCode: 65,
    stdout: expect.stringContaining("runs in a fork"),
  });

  const maintainer = team.clone("--branch=main");
  maintainer.commit({ [TARBALL]: fs.readFileSync(source) });
  maintainer.git("push", "--quiet");
  expect(await runJob(team, job, fork)).toMatchObject({ exitCode: 4 });
  expect(fs.readFileSync(installed)).toEqual(fs.readFileSync(source));
  await review(author, { series: "docs/reviews/pr-7" });
  await push(author, { series: "pr-7" });
  expect(await runJob(team, job, fork)).toMatchObject({ exitCode: 0 });
});

test("the default branch gets an empty report for the widget to compare with", async () => {
  const project = makeProject({ change: null });
  await initCi(project, { forge: "gitlab", source: GITLAB_SOURCE });
  const { rules, script, artifacts } = parse(project.read(".gitlab/spar.yml"))["spar-baseline"];
  expect(rules).toEqual([{ if: "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH" }]);
  await runScript(project, script.join("\n"), {});
  expect(JSON.parse(project.read(artifacts.reports.codequality))).toEqual([]);
});

test.each([
  ["workflow:\n  rules:\n    - if: $CI_COMMIT_BRANCH\n", true],
  ["workflow:\n  name: ours\n", false],
])("the steps for %j make sure that the job runs", async (pipeline, hasRules) => {
  const project = makeProject({ base: { ".gitlab-ci.yml": pipeline }, change: null });
  const { steps } = await initCi(project, { forge: "gitlab", source: GITLAB_SOURCE });
  const text = steps.map((step) => step.text).join("\n");
  expect(/merge_request_event.*commit them/s.test(text)).toBe(hasRules);
  expect(text).toContain('has the job "spar"');
});
