import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { BUGGY } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { GitHubStandIn, TOKEN } from "../report/github-stand-in.ts";
import { pullRequestOf, runAction } from "./runner.ts";
import { makeTeam, pull, push, reject, review } from "./team.ts";

test("review: a defect fails the check; after triage elsewhere, verify passes on the merge commit's checkout", async () => {
  const { author, checkout } = makeTeam({ change: BUGGY });
  const github = await GitHubStandIn.start();
  const event = pullRequestOf(author);
  const first = checkout();
  first.env.SPAR_CONFIG = author.configFile;
  const blocked = await runAction(first, { github, event, inputs: { mode: "review", reviewers: "a" } });
  expect(blocked).toMatchObject({ exitCode: 4, output: "state=blocked\n" });
  expect(blocked.log).toMatch(/^::error .*file=app\.js.*add subtracts/m);

  await pull(author);
  await reject(author, "a-F1");
  await push(author);
  author.git("switch", "--quiet", "main");
  author.commit({ "other.js": "" });
  author.git("merge", "--quiet", "--no-edit", "feature");
  author.git("push", "--quiet", "origin", "main~1:refs/heads/main", "main:refs/pull/7/merge");
  const second = checkout();
  second.git("pull", "--quiet", "origin", "refs/pull/7/merge");
  const passed = await runAction(second, { github, event });
  expect(passed).toMatchObject({
    exitCode: 0,
    output: "state=complete\n",
    summary: expect.stringContaining("complete"),
  });
  expect(github.comments.map(({ body }) => body)).toEqual([expect.stringContaining("complete")]);
  expect(blocked.log + passed.log + passed.summary).not.toContain(TOKEN);
});

test("a matrix job leaves its round for collect, which pushes and verifies; a branch's name stays text", async () => {
  const { author, remote, checkout } = makeTeam({ reviewers: [reviewer("a"), reviewer("b")] });
  const github = await GitHubStandIn.start();
  const event = pullRequestOf(author, { ref: "--$(touch`pwned`)" });
  const rounds = author.outside("artifacts");
  const job = checkout();
  job.env.SPAR_CONFIG = author.configFile;
  const reviewed = await runAction(job, { github, event, inputs: { mode: "review", reviewers: "a", rounds } });
  expect(reviewed).toMatchObject({ exitCode: 0, output: "" });
  expect(fs.readdirSync(path.join(rounds, "round-a"))).toEqual(["findings.json", "ledger.jsonl", "round.json"]);
  expect(remote.git("for-each-ref", "refs/spar")).toBe("");

  const collected = await runAction(checkout(), { github, event, inputs: { mode: "collect", rounds, require: "a,b" } });
  expect(collected).toMatchObject({ exitCode: 3, output: "state=degraded\n" });
  expect(remote.git("for-each-ref", "refs/spar")).toContain("refs/spar/%2D-%24%28touch%60pwned%60%29");
});

test("a fork is only verified, by the series pr-<number>, and the comment tells verify's own reasons", async () => {
  const { author, checkout } = makeTeam();
  const github = await GitHubStandIn.start();
  // A branch of the same name in the main repository has passed. That says nothing about the fork's.
  await review(author);
  await push(author);
  await review(author, { series: "docs/reviews/pr-7", checkPaths: ["**"] });
  await push(author, { series: "pr-7" });
  const event = pullRequestOf(author, { from: "someone/shop" });
  const result = await runAction(checkout(), { github, event, inputs: { mode: "review", reviewers: "a" } });
  expect(result).toMatchObject({ exitCode: 4, output: "state=blocked\n" });
  expect(github.comments[0]?.body).toContain("looser than the project configuration");
});

test("a wrong input or event fails the step before anything is done", async () => {
  const { author } = makeTeam();
  const github = await GitHubStandIn.start();
  const cases: [Record<string, string>, string][] = [
    [{ mode: "verfy" }, "The input mode must be one of"],
    [{ "allow-degraded": "no" }, "The input allow-degraded must be one of"],
    [{ threads: "many" }, "The input threads"],
    [{ mode: "collect" }, "needs the inputs rounds and require"],
    [{}, "Run it on the event pull_request"],
  ];
  for (const [inputs, message] of cases) {
    const result = await runAction(author, { github, event: {}, inputs });
    expect(result).toMatchObject({ exitCode: 64, log: expect.stringContaining(message) });
  }
});
