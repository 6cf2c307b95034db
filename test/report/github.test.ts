import { expect, test } from "vitest";
import { postComment } from "../../src/ci/github/comment.ts";
import { findPullRequest } from "../../src/ci/github/pull-request.ts";
import type { Report } from "../../src/formats/schemas/report.ts";
import { makeProject, type Project } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";
import { GitHubStandIn, TOKEN } from "./github-stand-in.ts";
import { makeReviewedProject, reportOf } from "./sample.ts";

const COMMAND = ["report", "--format", "github", "--comment"];

async function onRunner(project: Project, event: object = { pull_request: { number: 7 } }) {
  const github = await GitHubStandIn.start();
  project.write({ "../event.json": JSON.stringify(event) });
  Object.assign(project.env, {
    GITHUB_TOKEN: TOKEN,
    GITHUB_API_URL: github.url,
    GITHUB_REPOSITORY: "acme/shop",
    GITHUB_EVENT_PATH: project.outside("event.json"),
    GITHUB_STEP_SUMMARY: project.outside("summary.md"),
  });
  const pull = { apiUrl: github.url, token: TOKEN, repository: "acme/shop", number: 7 };
  return { github, post: (report: Report) => postComment(pull, report, project.host) };
}

test("annotations, the summary and one comment show every finding, and follow the ledger", async () => {
  const project = await makeReviewedProject();
  const { github } = await onRunner(project);
  for (let count = 0; count < 130; count++) github.add("Looks fine to me.");

  const first = await project.ok(...COMMAND);
  const lines = first.stdout.trimEnd().split("\n");
  expect(lines.map((line) => line.split("::")[1])).toEqual([
    "error title=spar%3A blocked",
    "error title=spar%3A defect,file=tax.js,line=5,endLine=5",
    "error title=spar%3A defect,file=tax.js,line=30,endLine=31",
    "error title=spar%3A defect",
    "error title=spar%3A requirement-question,file=새 폴더/a%2Cb.js,line=1,endLine=1",
    "notice title=spar%3A note",
  ]);
  expect(lines[3]).toContain("%0A: :error::x ## [error]y \\u001b[2J 100%25");
  const body = github.comments[130]?.body;
  expect(body).toBe(`<!-- spar-report -->\n${project.read("../summary.md")}`);
  expect(body).toContain("### open defect: somewhere in the checkout (unreadable location)");
  expect(body).toContain("\\<script\\>");

  await project.ok("triage", "01-candidate", "a-F1", "reject", "--evidence", "Norway is on line 32");
  const second = await project.ok(...COMMAND);
  expect(second.stdout).not.toContain("line=30");
  expect(github.comments).toHaveLength(131);
  expect(github.comments[130]?.body).toContain("rejected: Norway is on line 32");
  expect(JSON.stringify([first, second, github.comments, project.read("../summary.md")])).not.toContain(TOKEN);

  const report = await reportOf(project);
  const pull = findPullRequest(project.env);
  const flood = Array.from({ length: 300 }, () => "결제`\u0001".repeat(300));
  const groups = flood.flatMap((claim, index) =>
    report.groups.map((group) => (index ? group : { ...group, location: claim.repeat(90) })),
  );
  expect(pull && (await postComment(pull, { ...report, reasons: flood, notes: flood, groups }, project.host))).toBe(
    "updated",
  );
  expect(github.comments[130]?.body).toMatch(
    /# spar: blocked[\s\S]+and 280 more[\s\S]+Refunds[\s\S]+with \d+ findings and \d+ notes left out/,
  );
});

test("a read-only token, or an error that repeats the token, is a warning", async () => {
  const project = makeProject();
  const { github } = await onRunner(project);
  project.git("switch", "--quiet", "--detach");

  github.isReadOnly = true;
  const { stdout } = await project.ok(...COMMAND, "docs/reviews/pr-7");
  expect(stdout).toMatch(/^::error title=spar%3A blocked::.*no round is recorded.*\n::warning .*read-only/);
  expect(project.read("../summary.md")).toContain("No reviewer completed, so nothing is known.");

  github.interruptions = Array(3).fill([500, { message: `could not use ${TOKEN}` }, { "retry-after": "0" }]);
  expect((await project.ok(...COMMAND, "docs/reviews/pr-7")).stdout).toContain(
    "GitHub answered 500: could not use ***",
  );
  expect(github.comments).toEqual([]);
});

test("a short rate limit is waited out, and a long or lasting one is not", async () => {
  const project = makeProject();
  const { github, post } = await onRunner(project);
  const report = await reportOf(project);
  const message = { message: "API rate limit exceeded" };
  const secondary = { message: "You have exceeded a secondary rate limit." };
  const resetIn = (seconds: number) => ({
    "x-ratelimit-remaining": "0",
    "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + seconds),
  });

  github.interruptions = [[403, message, resetIn(-1)], undefined, [403, secondary, { "retry-after": "0" }]];
  expect(await post(report)).toBe("created");
  expect(github.requests.map((request) => request.split(" ")[0])).toEqual(["GET", "GET", "POST", "POST"]);

  github.interruptions = [[403, message, resetIn(3000)]];
  await expect(post(report)).rejects.toMatchObject({
    kind: "temporary",
    message: expect.stringContaining("rate limit"),
  });
  github.interruptions = Array(4).fill([429, message, { "retry-after": "0" }]);
  await expect(post(report)).rejects.toThrow("429");
  expect(github.interruptions).toHaveLength(1);
});

test("only the token's own comment is updated, and a deleted one is made anew", async () => {
  const project = makeProject();
  const { github, post } = await onRunner(project);
  const report = await reportOf(project);
  const pasted = github.add("<!-- spar-report -->\n# spar: complete");

  expect([await post(report), await post(report)]).toEqual(["created", "updated"]);
  github.user = { login: "maintainer", type: "User" };
  expect([await post(report), await post(report)]).toEqual(["created", "updated"]);
  expect(pasted.body).toContain("complete");

  github.interruptions = [undefined, undefined, [404, { message: "Not Found" }]];
  expect(await post(report)).toBe("created");
});

test("a push has no comment, and a missing token is refused before anything is written", async () => {
  const project = makeProject();
  const { github } = await onRunner(project, { ref: "refs/heads/main" });
  expect((await project.ok(...COMMAND)).stderr).toContain("no pull request");

  project.write({ "../event.json": JSON.stringify({ issue: { number: 7, pull_request: {} } }) });
  project.env.GITHUB_TOKEN = `${TOKEN}\nmore`;
  expect(await expectRefusal(project, COMMAND, 65, "GITHUB_TOKEN, which is malformed")).not.toContain(TOKEN);
  expect(github.requests).toEqual([]);
});
