import { expect, test } from "vitest";
import { readQueue } from "../../src/ci/queue/read-queue.ts";
import { BUGGY, type Files } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { GitHubStandIn, TOKEN } from "../report/github-stand-in.ts";
import { pullRequestOf, runAction } from "./runner.ts";
import { makeTeam, push, review } from "./team.ts";

const METHODS = ["merge", "squash", "rebase"] as const;

/** Edits of two lines that are close enough to be each other's context, and still merge. */
const listWith = (edits: Record<number, string>) => ({
  "list.txt": Array.from({ length: 9 }, (_, index) => `${edits[index] ?? index}\n`).join(""),
});

/** The author also plays GitHub, which builds each entry of the queue on the one before it. */
async function makeQueue() {
  const team = makeTeam({ base: listWith({}) });
  const { author } = team;
  const github = await GitHubStandIn.start();
  const open: object[] = [];
  github.on("GET /repos/acme/shop/pulls", ({ query }) => github.page(open, query));
  author.git("branch", "queue", "main");

  function propose(
    number: number,
    commits: Files[],
    { from = "acme/shop", into = "main", start = "main" } = {},
  ): string {
    const isFork = from !== "acme/shop";
    const branch = isFork ? `pr-${number}` : `topic-${number}`;
    author.git("switch", "--quiet", "--create", branch, start);
    for (const files of commits) author.commit(files);
    author.git("push", "--quiet", "origin", `HEAD:refs/pull/${number}/head`, ...(isFork ? [] : [branch]));
    open.push(pullRequestOf(author, { number, from, into, ref: isFork ? "main" : branch }).pull_request);
    return branch;
  }

  function enqueue(method: (typeof METHODS)[number], branch: string): void {
    author.git("switch", "--quiet", "queue");
    if (method === "merge") author.git("merge", "--quiet", "--no-ff", "--no-edit", branch);
    else if (method === "rebase") author.git("cherry-pick", "-x", `main..${branch}`);
    else {
      author.git("merge", "--quiet", "--squash", branch);
      author.commit();
    }
  }

  /** The group of the queue's last commit, under the name of a pull request. */
  function announce(number: number) {
    const [head_sha, base_sha] = author.git("rev-parse", "queue", "queue~1").split("\n");
    const head_ref = `refs/heads/gh-readonly-queue/main/pr-${number}-${base_sha}`;
    author.git("push", "--quiet", "--force", "origin", `queue:${head_ref}`);
    return { head_sha, head_ref, base_sha, base_ref: "refs/heads/main" };
  }

  async function findNumbers(group: ReturnType<typeof announce>): Promise<number[]> {
    const { host } = team.checkout("--no-local");
    const env = { ...host.env, GITHUB_API_URL: github.url, GITHUB_REPOSITORY: "acme/shop", GITHUB_TOKEN: TOKEN };
    return (await readQueue(group, { ...host, env })).map(({ pull }) => pull.number);
  }

  return { ...team, github, propose, enqueue, announce, findNumbers };
}

test.each(METHODS)(
  "a %s queue is traced to its pull requests, whatever its name says, and to nothing else",
  async (method) => {
    const { author, propose, enqueue, announce, findNumbers } = await makeQueue();
    propose(1, [{ "idle.js": "" }]);
    const second = propose(2, [listWith({ 5: "five" }), { "undone.js": "" }, { "undone.js": null }], {
      from: "someone/shop",
    });
    enqueue(method, propose(3, [{ "first.js": "" }, listWith({ 0: "a\nb", 3: "three" })]));
    enqueue(method, second);
    expect(await findNumbers(announce(1))).toEqual([3, 2]);

    const last = author.git("rev-parse", "queue");
    author.commit({ "stray.js": "" });
    await expect(findNumbers(announce(2))).rejects.toThrow(
      /"Change stray.js" is not what merging any open pull request/,
    );
    author.git("reset", "--quiet", "--soft", last);
    author.git("commit", "--quiet", "--amend", "--no-edit");
    await expect(findNumbers(announce(2))).rejects.toThrow("nobody has reviewed it");
  },
);

test("a merge that brings other history than its pull request's is refused, although its files are the same", async () => {
  const { author, propose, enqueue, announce, findNumbers } = await makeQueue();
  propose(1, [{ "a.js": "" }]);
  author.git("switch", "--quiet", "--create", "other");
  author.commit({ "secret.txt": "" });
  author.commit({ "secret.txt": null });
  enqueue("merge", "other");
  await expect(findNumbers(announce(1))).rejects.toThrow("nobody has reviewed it");
});

test("a pull request into another branch accounts for nothing, and an entry that has been merged needs none", async () => {
  const { author, propose, enqueue, announce, findNumbers } = await makeQueue();
  enqueue("squash", propose(1, [{ "a.js": "a" }], { into: "release" }));
  enqueue("squash", propose(2, [{ "b.js": "b" }]));
  const group = announce(2);
  await expect(findNumbers(group)).rejects.toThrow("nobody has reviewed it");
  author.git("push", "--quiet", "origin", "queue~1:main");
  expect(await findNumbers(group)).toEqual([2]);
  author.git("push", "--quiet", "origin", "queue:main");
  await expect(findNumbers(group)).rejects.toThrow('already in "main"');
});

test("a group passes only when every entry does, by the branch's policy, with no reviewer and no comment", async () => {
  const { author, github, checkout, propose, enqueue, announce } = await makeQueue();
  const first = propose(1, [
    { ...BUGGY, ...listWith({ 3: "three" }), ".jaekit/spar.toml": 'skip_paths = ["list.txt"]\n' },
  ]);
  await review(author, { policyFrom: "main" });
  await push(author);
  const second = propose(2, [listWith({ 5: "five" })], { from: "someone/shop" });
  enqueue("squash", first);
  enqueue("squash", second);
  const event = { merge_group: announce(2) };
  const log = author.outside("starts");
  const config = author.outside("ci.json");
  author.write({ [config]: JSON.stringify({ reviewers: [reviewer("a", { log })] }) });
  const runJob = (inputs = {}) =>
    runAction(checkout("--no-local"), {
      github,
      event,
      inputs: { mode: "review", ...inputs },
      env: { CLEAN_REVIEW_CONFIG: config },
    });
  const blockedPulls = async () => {
    const result = await runJob();
    expect(result).toMatchObject({ exitCode: 4, output: "state=blocked\n" });
    return result.log.match(/(?<=Pull request )\d(?= of this merge group is blocked)/g);
  };
  expect(await blockedPulls()).toEqual(["1", "2"]);

  author.git("switch", "--quiet", second);
  await review(author);
  await push(author);
  expect(await blockedPulls()).toEqual(["1"]);

  author.git("switch", "--quiet", first);
  await author.ok("triage", "01-candidate", "a-F1", "reject", "--evidence", "it is meant so");
  await push(author);
  expect(await runJob()).toMatchObject({ exitCode: 0, output: "state=complete\n" });
  expect(await runJob({ rounds: author.outside("rounds") })).toMatchObject({ exitCode: 0, output: "" });
  expect(author.exists(log)).toBe(false);
  expect(github.requests.filter((request) => !request.startsWith("GET "))).toEqual([]);

  github.on("GET /repos/acme/shop/pulls", () => [403, { message: "Resource not accessible by integration" }]);
  expect(await runJob()).toMatchObject({ exitCode: 4, log: expect.stringContaining("pull-requests: read") });
});

test.each([
  ["adds to it passes", { "child.js": "c" }, 0],
  ["undoes some of it unseen is blocked", { "child.js": "c", "guard.js": null }, 4],
])("an entry that holds the commits of the one before it and %s", async (_, files, exitCode) => {
  const { author, github, checkout, propose, enqueue, announce } = await makeQueue();
  const branches = [propose(1, [{ "guard.js": "g", "parent.js": "p" }]), propose(2, [files], { start: "topic-1" })];
  for (const branch of branches) {
    author.git("switch", "--quiet", branch);
    await review(author, { base: "main" });
    await push(author);
    enqueue("merge", branch);
  }
  const event = { merge_group: announce(2) };
  const result = await runAction(checkout(), { github, event });
  expect(result, result.log).toMatchObject({ exitCode, log: expect.stringMatching(/Pull request 2:\s+complete/) });
});

test("an entry that holds both the one before it and a newer main is blocked by its several merge bases", async () => {
  const { author, github, checkout, propose, enqueue, announce } = await makeQueue();
  const first = propose(1, [{ "guard.js": "g", "parent.js": "p" }]);
  author.git("switch", "--quiet", "main");
  // As the newest merge base, this commit is the one that git gives both before and after the first entry.
  author.env.GIT_COMMITTER_DATE = "2090-01-01T00:00:00Z";
  author.commit({ "later.js": "l" });
  author.git("push", "--quiet", "origin", "main");
  author.git("branch", "--force", "queue", "main");
  author.git("switch", "--quiet", "--create", "updated", first);
  author.git("merge", "--quiet", "--no-edit", "main");
  const second = propose(2, [{ "child.js": "c", "guard.js": null }], { start: "updated" });
  for (const branch of [first, second]) {
    author.git("switch", "--quiet", branch);
    await review(author, { base: author.git("merge-base", "main", "HEAD") });
    await push(author);
    enqueue("merge", branch);
  }
  const event = { merge_group: announce(2) };
  const blocked = (log: RegExp) => ({ exitCode: 4, log: expect.stringMatching(log) });
  expect(await runAction(checkout(), { github, event })).toMatchObject(
    blocked(/several merge bases.*Pull request 2 of this merge group is blocked. Once those that it builds on/s),
  );
  author.git("push", "--quiet", "origin", "queue~1:main");
  expect(await runAction(checkout(), { github, event })).toMatchObject(blocked(/several merge bases with \S*main/));
});
