import { expect, test } from "vitest";
import { updateThreads } from "../../src/ci/github/threads/update.ts";
import { renderMarkdownReport } from "../../src/report/markdown-report.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { BUGGY, FIXED, makeProject, type Project } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { GitHubStandIn, TOKEN } from "./github-stand-in.ts";
import { ReviewRoutes } from "./review-routes.ts";
import { makeReviewedProject, numbered, reportOf } from "./sample.ts";

const PERSON = { login: "someone", type: "User" };

async function openPullRequest(project: Project) {
  const github = await GitHubStandIn.start();
  const routes = new ReviewRoutes(github, project);
  const pull = { apiUrl: github.url, token: TOKEN, repository: "acme/shop", number: 7 };
  /** Gives the summary, and the requests that could change something. */
  async function update({ limit = 10, expectHead = "HEAD" } = {}) {
    const report = await reportOf(project, undefined, { expectHead });
    const before = github.requests.length;
    const { discussion, problem } = await updateThreads(pull, report, limit, project.host);
    const writes = github.requests.slice(before).filter((request) => !request.startsWith("GET"));
    return { summary: renderMarkdownReport(report, undefined, discussion), writes, problem };
  }
  const places = () => routes.threads.map(({ path, side, line }) => `${path} ${side} ${line}`);
  return { github, routes, update, places };
}

test("the command posts one review, links it from the summary, and posts nothing on a rerun", async () => {
  const project = await makeReviewedProject();
  const { github, routes, places } = await openPullRequest(project);
  project.write({ "../event.json": JSON.stringify({ pull_request: { number: 7 } }) });
  Object.assign(project.env, {
    GITHUB_TOKEN: TOKEN,
    GITHUB_API_URL: github.url,
    GITHUB_REPOSITORY: "acme/shop",
    GITHUB_EVENT_PATH: project.outside("event.json"),
  });
  await expectRefusal(project, ["report", "--threads", "3"], 64, "--threads needs --comment");
  await expectRefusal(project, ["report", "--format=gitlab", "--comment", "--threads=3"], 64, "the format github");
  await expectRefusal(project, ["report", "--comment", "--threads", "many"], 64, "not a whole number");

  await project.ok("report", "--comment", "--threads", "3");
  await project.ok("report", "--comment", "--threads", "3");
  expect(places()).toEqual(["tax.js RIGHT 5", "새 폴더/a,b.js RIGHT 1", "gone.js LEFT 1"]);
  expect([routes.reviews, routes.comments.length, github.comments.length]).toEqual([1, 3, 1]);
  expect(routes.threads[0]?.body.replace(/[0-9a-f]{16}/, "HASH")).toMatchInlineSnapshot(`
    "<!-- spar-thread HASH -->

    **open defect** at tax.js:5 (01-candidate; a, b agree)

    - **a-F2** (open): Refunds round toward minus infinity with floor.
      - Scenario: Refunds round toward minus infinity with floor.
      - Concerns: AC-1: The change does what it claims to do in its stated purpose, code, names and comments, and what the documents of this review ask of it.
    - **b-F1** (open): Floor makes refunds round toward minus infinity.
      - Scenario: Floor makes refunds round toward minus infinity.
      - Concerns: AC-1: The change does what it claims to do in its stated purpose, code, names and comments, and what the documents of this review ask of it.

    To answer, reply with \`/spar reject REASON\` or \`/spar defer WHERE REASON\`. Resolving closes nothing."
  `);
  expect(routes.threads[1]?.body).toContain("`/spar answer TEXT`");

  const [threaded, offDiff] = github.comments[0]?.body.split("\n### ").slice(1) ?? [];
  expect(threaded).toMatchInlineSnapshot(`
    "open defect: tax.js:5

    01-candidate; a, b agree; see [its thread](https://github.example/acme/shop/pull/7#discussion_r5000)

    - **a-F2** (open): Refunds round toward minus infinity with floor.
    - **b-F1** (open): Floor makes refunds round toward minus infinity.

    To answer, comment \`/spar reject 01-candidate/a-F2 REASON\` or \`/spar defer 01-candidate/a-F2 WHERE REASON\`.
    "
  `);
  expect(offDiff).toMatch(/Norway[\s\S]+Scenario[\s\S]+`\/spar reject 01-candidate\/a-F1 REASON`/);
});

test("a thread hears once of each closing and reopening, among many others and through a rebase", async () => {
  const project = makeProject({ change: BUGGY, reviewers: [reviewer("a", { rechecks: true })] });
  await runRound({}, project.host);
  const { routes, update } = await openPullRequest(project);
  for (let count = 0; count < 130; count++) routes.add({ body: "A nit." }, PERSON);
  await update();
  const ours = routes.threads[130];
  const isResolved = () => routes.resolved.has(ours?.id ?? 0);

  project.git("switch", "--quiet", "main");
  project.commit({ "other.js": "export {};\n" });
  project.git("rebase", "--quiet", "main", "feature");
  expect((await update()).writes).toEqual([]);

  const attempt = project.commit({ "app.js": `${BUGGY["app.js"]}// Tried.\n` });
  const fix = ["triage", "01-candidate", "a-F1", "fix", "--failed-before", "x", "--passed-after", "y", "--commit"];
  await project.ok(...fix, attempt);
  await update();
  expect(isResolved()).toBe(true);
  routes.resolved.clear();
  expect((await update()).writes).toEqual([]);
  routes.resolved.add(ours?.id ?? 0);

  await runRound({}, project.host);
  await update();
  expect(isResolved()).toBe(false);
  expect((await update()).writes).toEqual([]);

  const fixed = project.commit(FIXED);
  await project.ok(...fix, fixed);
  await update();
  project.git("reset", "--quiet", "--hard", attempt);
  await update();
  expect(routes.repliesTo(ours)).toEqual([
    expect.stringContaining(`**Closed**, fixed in ${attempt.slice(0, 7)}`),
    expect.stringMatching(/Reopened[\s\S]+found it still there/),
    expect.stringContaining(`**Closed**, fixed in ${fixed.slice(0, 7)}`),
    expect.stringMatching(/Reopened[\s\S]+does not contain/),
  ]);
  expect(isResolved()).toBe(false);
});

test("a later candidate that reports the same adds no thread, and a restart withdraws the old one", async () => {
  const finding = { claim: "Refunds round toward minus infinity with floor." };
  const project = makeProject({ reviewers: [reviewer("a", { findings: [finding] })] });
  await runRound({}, project.host);
  const { routes, update } = await openPullRequest(project);
  await update();
  project.commit({ "more.js": "export {};\n" });
  await runRound({ stage: "candidate" }, project.host);

  const { summary } = await update();
  expect(routes.comments).toHaveLength(1);
  expect(routes.threads[0]?.body).toMatch(/superseded[\s\S]+`\/spar reject 02-candidate\/a-F1 REASON`/);
  expect(summary).toMatch(/02-candidate; found by a; see \[a similar finding's thread\].+\n\n.+\n {2}- Scenario/);

  routes.mayResolve = false;
  await project.ok("restart", "--user-quote", "Start again.");
  expect((await update()).problem).toBeUndefined();
  expect((await update()).writes).toEqual([]);
  expect(routes.repliesTo(routes.threads[0])).toEqual([expect.stringContaining("Withdrawn")]);
});

test("a partial review after a rebase posts only what is new", async () => {
  const project = makeProject({ change: { ...BUGGY, "rest.js": numbered(40) } });
  await runRound({}, project.host);
  const { update, places } = await openPullRequest(project);
  await update();
  project.git("switch", "--quiet", "main");
  project.commit({ "other.js": "export {};\n" });
  project.git("rebase", "--quiet", "main", "feature");
  project.commit({ "more.js": "// BUG: the cache never expires\n" });
  await runRound({}, project.host);
  expect(project.round((await reportOf(project)).rounds[1]?.round ?? "").carried_from).toBeDefined();

  await update();
  expect(places()).toEqual(["app.js RIGHT 1", "more.js RIGHT 1"]);
});

test("whatever keeps a thread from being posted, the summary has its finding in full", async () => {
  const project = await makeReviewedProject();
  const { github, routes, update, places } = await openPullRequest(project);
  const inFull = /Refunds round toward minus infinity with floor.\n {2}- Scenario/;

  github.isReadOnly = true;
  expect(await update()).toMatchObject({ summary: expect.stringMatching(inFull), problem: { kind: "forbidden" } });
  github.isReadOnly = false;

  // As Gitea answers.
  github.interruptions = [[404, { message: "Not Found" }]];
  expect(await update()).toEqual({ summary: expect.stringMatching(inFull), writes: [], problem: undefined });

  const reviewed = project.git("rev-parse", "HEAD");
  project.commit({ "later.js": "export {};\n" });
  expect(await update({ expectHead: reviewed })).toMatchObject({ summary: expect.stringMatching(inFull), writes: [] });

  routes.refusedPaths = ["tax.js"];
  expect((await update()).summary).toMatch(inFull);
  await update();
  expect(places()).toEqual(["새 폴더/a,b.js RIGHT 1", "gone.js LEFT 1"]);
});

test("marks that somebody else pasted are not ours, and resolving a thread closes nothing", async () => {
  const project = makeProject({ change: BUGGY });
  await runRound({}, project.host);
  const { routes, update } = await openPullRequest(project);
  await update();
  Object.assign(routes.threads[0] ?? {}, { user: PERSON });
  await update();
  expect(routes.threads).toHaveLength(2);

  const id = routes.threads[1]?.id ?? 0;
  routes.add({ body: "<!-- spar-news vanished -->", in_reply_to_id: id }, PERSON);
  routes.resolved.add(id);
  expect(await update()).toMatchObject({ summary: expect.stringContaining("### open defect"), writes: [] });
});

test("threads stand on the lines of the forge's own diff", async () => {
  const locations = ["head/new.js:1-30", "base/old.js:20-21", "head/new.js:12", "head/new.js", "head/image.bin:1"];
  const findings = locations.map((location) => ({ location }));
  const project = makeProject({
    base: { "old.js": numbered(40) },
    change: { "old.js": null, "new.js": numbered(40, { 5: "five", 20: "a", 21: "b" }), "image.bin": "\0" },
    reviewers: [reviewer("a", { findings })],
  });
  await runRound({}, project.host);
  // The merge base moves, so the deleted lines have other numbers than those that the reviewer saw.
  project.git("switch", "--quiet", "main");
  project.commit({ "old.js": `// One.\n${numbered(40)}` });
  project.git("rebase", "--quiet", "main", "feature");
  const { routes, update } = await openPullRequest(project);
  expect((await update()).writes).toHaveLength(1);
  expect(routes.threads).toMatchObject([
    { path: "new.js", side: "RIGHT", start_side: "RIGHT", start_line: 3, line: 9 },
    { path: "new.js", side: "LEFT", start_side: "LEFT", start_line: 21, line: 22 },
  ]);
});

test("the summary offers a waiver and an extension only when they would help", async () => {
  const project = makeProject({
    base: { ".jaekit/spar.toml": "[caps]\ncode = 1\n" },
    reviewers: [reviewer("a"), reviewer("b", { print: "No result." })],
  });
  const { update } = await openPullRequest(project);
  const offered = async () => (await update()).summary.match(/\/spar [^`]+/g);
  expect(await offered()).toBeNull();
  await runRound({}, project.host);
  expect(await offered()).toEqual(["/spar waive b REASON"]);
  project.commit({ "more.js": "export {};\n" });
  expect(await offered()).toContain("/spar extend 1 REASON");
});

test("a thread that a passing failure left unresolved is resolved by the next run", async () => {
  const project = makeProject({ change: BUGGY });
  await runRound({}, project.host);
  const { routes, update } = await openPullRequest(project);
  await update();
  await project.ok("triage", "01-candidate", "a-F1", "reject", "--evidence", "It is meant.");
  routes.failingMutations = 1;
  expect((await update()).problem?.message).toContain("502");
  await update();
  expect([routes.resolved.size, routes.repliesTo(routes.threads[0]).length]).toEqual([1, 1]);
});

test("a change to a person's token posts nothing twice", async () => {
  const project = await makeReviewedProject();
  const { github, routes, update } = await openPullRequest(project);
  await update({ limit: 1 });
  github.user = { login: "maintainer", type: "User" };
  await update();
  expect((await update()).writes).toEqual([]);
  expect(routes.threads).toHaveLength(3);
});

test.each([
  ["a proxy's refusal", 405, {}],
  ["an error of no known type", 200, { errors: [{ message: "No such field" }] }],
  ["no data", 200, {}],
])("a closed finding's thread gets its reason although GraphQL answers with %s", async (_, status, body) => {
  const project = makeProject({ change: BUGGY });
  await runRound({}, project.host);
  const { github, routes, update } = await openPullRequest(project);
  await update();
  await project.ok("triage", "01-candidate", "a-F1", "reject", "--evidence", "It is meant.");
  github.on("POST /graphql", () => [status, body]);
  expect((await update()).problem).toBeUndefined();
  expect([routes.resolved.size, routes.repliesTo(routes.threads[0]).length]).toEqual([0, 1]);
});
