import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { reconcilePull } from "../../src/ci/action/current-pull.ts";
import { purposeOf } from "../../src/ci/action/purpose.ts";
import { readPull } from "../../src/ci/action/read-pull.ts";
import { readStatedPurpose } from "../../src/series/run/purpose.ts";
import { BUGGY, makeProject, type ProjectOptions } from "../helpers/project.ts";
import { reviewer, shellReviewer } from "../helpers/reviewers.ts";
import { GitHubStandIn, TOKEN } from "../report/github-stand-in.ts";
import { ReviewRoutes } from "../report/review-routes.ts";
import { type Job, pullRequestOf, runAction, runScript } from "./runner.ts";
import { makeTeam, pull, push, review, seriesOf } from "./team.ts";

const REVIEW = { mode: "review", reviewers: "a" };
const CREDENTIAL = `ghp_${"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"}`;

async function makeWorkflow(options?: ProjectOptions) {
  const team = makeTeam(options);
  const { author, checkout } = team;
  const log = author.outside("starts");
  author.configure({ reviewers: options?.reviewers ?? [reviewer("a", { log })] });
  const github = await GitHubStandIn.start();
  const runJob = ({ env, ...job }: Partial<Job> = {}, place = checkout()) =>
    runAction(place, { github, event: pullRequestOf(author), env: { SPAR_CONFIG: author.configFile, ...env }, ...job });
  const countStarts = () => (author.exists(log) ? author.read(log).trim().split("\n").length : 0);
  return { ...team, github, runJob, countStarts };
}

test.each([
  ["a title and a text", "Add add", "For the cart.\r\nSoon.\r\n", "Add add\n\nFor the cart.\nSoon."],
  ["no text", "Add add", "", "Add add"],
  ["nothing", " ", "\n", undefined],
  ["a placeholder", "<title>", "", undefined],
  [
    "a template's comments",
    "Add",
    "<!-- Say\nwhy -->\nUse `<!--` here.\n<!-- never\nclosed",
    "Add\n\nUse `<!--` here.",
  ],
  ["what is no text", "A\0d\uFFFDd\uD800 🛒", "", "Add 🛒"],
  ["a secret of the job", "Add", "with plain-words-as-key", "Add\n\nwith [VENDOR_API_KEY]"],
  ["a credential", "Add", `with ${CREDENTIAL}`, expect.not.stringContaining(CREDENTIAL.slice(10))],
  ["too much", "Add", "語".repeat(65_000), expect.stringMatching(/^Add\n\n語+…$/)],
])("the purpose of a pull request with %s is one that a run accepts", async (_, title, text, expected) => {
  const purpose = await purposeOf({ title, text }, { VENDOR_API_KEY: "plain-words-as-key" });
  expect(purpose).toEqual(expected);
  expect(readStatedPurpose({ purpose }, makeProject({ change: null }).host)).toBe(purpose);
});

test.each([
  ["newer, with another base", { target: "next", updatedAt: 3 }, { target: "next", isOutdated: false }],
  ["as old, with another base", { target: "next" }, { target: "next", isOutdated: false }],
  ["undated, with another base", { target: "next", updatedAt: Number.NaN }, { target: "next" }],
  ["newer, with another head", { head: "b", updatedAt: 3 }, { head: "a", isOutdated: true }],
  ["behind the event", { target: "next", head: "b", updatedAt: 1 }, { target: "main", head: "a", isOutdated: false }],
])("an answer of the API that is %s", (_, present, expected) => {
  const announced = { ...readPull({}), head: "a", target: "main", updatedAt: 2 };
  expect(reconcilePull(announced, { ...announced, ...present })).toMatchObject(expected);
});

test("the title and text are the review's purpose, and a new wording asks for no new review", async () => {
  const { author, runJob, countStarts } = await makeWorkflow();
  const { pull_request } = pullRequestOf(author);
  for (const body of ["For the cart.", "For the till."]) {
    const event = { pull_request: { ...pull_request, title: "--add", body } };
    expect(await runJob({ event, inputs: REVIEW })).toMatchObject({ exitCode: 0, output: "state=complete\n" });
  }
  await pull(author);
  expect(seriesOf(author).rounds.map(({ round }) => round.purpose?.text)).toEqual(["--add\n\nFor the cart."]);
  expect(countStarts()).toBe(1);
});

test("no reviewer gets the job's token", async () => {
  const { author, runJob } = await makeWorkflow({ reviewers: [shellReviewer("a", 'env >"$SEEN"; review')] });
  const SEEN = author.outside("seen");
  expect(await runJob({ inputs: REVIEW, env: { SEEN } })).toMatchObject({ exitCode: 0 });
  expect(author.read(SEEN)).toContain("SPAR_INPUT_MODE");
  expect(author.read(SEEN)).not.toContain(TOKEN);
});

test("an old event is judged against the present base, and fails if a rerun cannot learn that", async () => {
  const { author, github, runJob } = await makeWorkflow();
  author.git("branch", "parent");
  author.commit({ "child.js": "export {};\n" });
  author.git("push", "--quiet", "origin", "parent", "feature");
  await review(author, { base: "parent" });
  await push(author);
  const job = { event: pullRequestOf(author, { into: "parent" }), env: { GITHUB_RUN_ATTEMPT: "2" } };
  expect(await runJob(job)).toMatchObject({ exitCode: 65, log: expect.stringMatching(/^::error.*present base/m) });
  github.on("GET /repos/acme/shop/pulls/7", () => [200, job.event.pull_request]);
  expect(await runJob(job)).toMatchObject({ exitCode: 0 });
  github.on("GET /repos/acme/shop/pulls/7", () => [200, pullRequestOf(author).pull_request]);
  expect(await runJob(job)).toMatchObject({ exitCode: 4, output: "state=blocked\n" });
});

test("a head that the pull request has left is not paid for, and does not replace the comment", async () => {
  const { author, github, runJob, countStarts } = await makeWorkflow();
  const event = { pull_request: { ...pullRequestOf(author).pull_request, updated_at: "2026-01-01T00:00:00Z" } };
  author.commit(BUGGY);
  const present = { ...pullRequestOf(author).pull_request, updated_at: "2026-01-02T00:00:00Z" };
  github.on("GET /repos/acme/shop/pulls/7", () => [200, present]);
  const log = expect.stringMatching(/^::notice.*newer head.*cancelled, run it again/m);
  expect(await runJob({ event, inputs: REVIEW })).toMatchObject({ exitCode: 4, log });
  expect([countStarts(), github.comments]).toEqual([0, []]);
});

test("a closed pull request is not paid for, and gets no comment, whether the event or the API says so", async () => {
  const { author, remote, github, runJob, countStarts } = await makeWorkflow();
  const closed = { ...pullRequestOf(author).pull_request, state: "closed" };
  expect(await runJob({ event: { pull_request: closed }, inputs: REVIEW })).toMatchObject({ exitCode: 4 });
  github.on("GET /repos/acme/shop/pulls/7", () => [200, closed]);
  expect(await runJob({ inputs: REVIEW })).toMatchObject({ exitCode: 4, log: expect.stringContaining("is closed") });
  expect([countStarts(), github.comments, remote.git("for-each-ref", "refs/spar")]).toEqual([0, [], ""]);
});

test("what a matrix has reviewed is kept although the pull request has moved on meanwhile", async () => {
  const { author, github, runJob } = await makeWorkflow({ change: BUGGY });
  const event = { pull_request: { ...pullRequestOf(author).pull_request, updated_at: "2026-01-01T00:00:00Z" } };
  const rounds = author.outside("artifacts");
  await runJob({ event, inputs: { ...REVIEW, rounds } });
  author.commit({ "more.js": "export {};\n" });
  const present = { ...pullRequestOf(author).pull_request, updated_at: "2026-01-02T00:00:00Z" };
  github.on("GET /repos/acme/shop/pulls/7", () => [200, present]);
  const collect = (rounds: string) => runJob({ event, inputs: { mode: "collect", rounds, require: "a" } });
  expect(await collect(author.outside("none"))).toMatchObject({ exitCode: 4 });
  await collect(rounds);
  await pull(author);
  expect(seriesOf(author).rounds).toMatchObject([{ findings: [{ id: "a-F1" }] }]);
  expect(github.comments).toEqual([]);
});

test("the commands for a fork review what the check judges, also on another branch than the default", async () => {
  const { author, clone, runJob } = await makeWorkflow();
  const maintainer = clone();
  author.git("branch", "develop");
  author.commit({ "child.js": "export {};\n", "app.js": "1;\n" });
  author.git("push", "--quiet", "origin", "develop", "HEAD:refs/pull/7/head");
  const event = pullRequestOf(author, { from: "someone/shop", into: "develop" });
  author.git("switch", "--quiet", "develop");
  author.commit({ "later.js": "export {};\n" });
  author.git("push", "--quiet", "origin", "develop", "feature");
  const [commands] = (await runJob({ event })).log.match(/git fetch origin.*spar push/) ?? [];
  const variables = {
    SPAR_CONFIG: author.configFile,
    SPAR: fileURLToPath(new URL("../../bin/spar.cjs", import.meta.url)),
  };
  await runScript(maintainer, `spar() { node "$SPAR" "$@"; }; ${commands}`, variables);
  expect(await runJob({ event })).toMatchObject({ exitCode: 0 });
});

test("Dependabot is only verified, with the next step, unless it has secrets of its own", async () => {
  const { author, runJob, countStarts } = await makeWorkflow();
  const env = { GITHUB_ACTOR: "dependabot[bot]", VENDOR_API_KEY: "", GITHUB_TOKEN: TOKEN };
  const told = { exitCode: 4, summary: expect.stringMatching(/git switch feature.*spar run.*spar push/) };
  expect(await runJob({ inputs: REVIEW, env })).toMatchObject(told);
  const collect = { mode: "collect", rounds: author.outside("none"), require: "a" };
  expect(await runJob({ inputs: collect, env })).toMatchObject(told);
  expect(countStarts()).toBe(0);
  const withKey = { ...env, VENDOR_API_KEY: "a-dummy-key-of-dependabot" };
  expect(await runJob({ inputs: REVIEW, env: withKey })).toMatchObject({ exitCode: 0 });
});

test("a job that cannot push starts no reviewer, and passes once someone else has pushed the records", async () => {
  const { author, checkout, runJob, countStarts } = await makeWorkflow();
  const readOnly = () => checkout("--config=remote.origin.receivepack=false");
  const refused = await runJob({ inputs: REVIEW }, readOnly());
  expect(refused).toMatchObject({ exitCode: 4, summary: expect.stringContaining("cannot push records") });
  expect(countStarts()).toBe(0);
  await review(author);
  await push(author);
  expect(await runJob({ inputs: REVIEW }, readOnly())).toMatchObject({ exitCode: 0 });
});

test("a head with several merge bases is not paid for, and the comment says what to do", async () => {
  const { author, github, runJob, countStarts } = await makeWorkflow();
  author.git("branch", "parent");
  author.git("switch", "--quiet", "main");
  author.commit({ "later.js": "export {};\n" });
  author.git("switch", "--quiet", "feature");
  author.git("merge", "--quiet", "--no-edit", "main");
  author.commit({ "child.js": "export {};\n" });
  author.git("switch", "--quiet", "main");
  author.git("merge", "--quiet", "--no-edit", "parent");
  author.git("switch", "--quiet", "feature");
  author.git("push", "--quiet", "origin", "main", "feature");
  const rounds = author.outside("artifacts");
  expect(await runJob({ inputs: { ...REVIEW, rounds } })).toMatchObject({ exitCode: 0 });
  expect(countStarts()).toBe(0);
  for (const inputs of [{ mode: "collect", rounds, require: "a" }, REVIEW]) {
    expect(await runJob({ inputs })).toMatchObject({ exitCode: 4, output: "state=blocked\n" });
    expect(github.comments[0]?.body).toMatch(/several merge bases with.*into the branch or rebase/);
  }
  expect(countStarts()).toBe(0);
});

test("records that pass but could not be pushed fail the job, and the comment says so", async () => {
  const { remote, github, runJob } = await makeWorkflow();
  remote.git("config", "receive.hideRefs", "refs/spar");
  expect(await runJob({ inputs: REVIEW })).toMatchObject({ exitCode: 65, output: "state=blocked\n" });
  expect(github.comments[0]?.body).toMatch(/blocked.*git push failed/s);
});

test.each(["review", "collect"])(
  "%s: a spent cap is told in the comment, with the command that extends it",
  async (mode) => {
    const { author, github, runJob } = await makeWorkflow({ base: { ".jaekit/spar.toml": "[caps]\ncode = 1\n" } });
    await review(author);
    await push(author);
    author.commit({ "more.js": "export {};\n" });
    author.git("push", "--quiet", "origin", "feature");
    const inputs = mode === "review" ? REVIEW : { mode, rounds: author.outside("none"), require: "a" };
    expect(await runJob({ inputs })).toMatchObject({ exitCode: 65, output: "state=blocked\n" });
    expect(github.comments[0]?.body).toMatch(/cap is spent.*\/spar extend/s);
  },
);

test("a finding gets a thread, unless threads is 0", async () => {
  const { author, github, runJob } = await makeWorkflow({ change: BUGGY });
  const routes = new ReviewRoutes(github, author);
  await runJob({ inputs: { ...REVIEW, threads: "0" } });
  expect([routes.threads.length, github.comments.length]).toEqual([0, 1]);
  await runJob();
  expect(routes.threads).toMatchObject([{ path: "app.js", body: expect.stringContaining("add subtracts") }]);
});
