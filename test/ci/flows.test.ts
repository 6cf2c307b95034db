import { expect, test } from "vitest";
import { triageFinding } from "../../src/series/triage.ts";
import { BUGGY, FIXED, SERIES } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { makeTeam, pull, push, REF, reject, review, verify } from "./team.ts";

const VERIFY = ["verify", "--base", "origin/main"];

test("the author reviews and pushes, and a detached clone with no configuration verifies", async () => {
  const { author, checkout } = makeTeam();
  await review(author);
  author.write({ "staged.txt": "x" });
  author.git("add", "staged.txt");
  const branchesAndIndex = () => [author.git("for-each-ref", "refs/heads", "refs/remotes"), author.read(".git/index")];
  const before = branchesAndIndex();
  expect((await author.ok("push")).stdout).toBe(`Sent 1 round to ${REF}.\n`);
  expect(branchesAndIndex()).toEqual(before);

  const ci = checkout("--no-local");
  expect((await ci.ok("pull")).stdout).toBe(`Received 1 round into ${SERIES}.\n`);
  expect(await ci.spar(...VERIFY)).toEqual({ exitCode: 0, stdout: "complete\n", stderr: "" });
  expect(ci.git("status", "--porcelain")).toBe("");

  author.commit({ "more.js": "export {};\n" });
  author.git("push", "--quiet", "origin", "feature");
  const later = checkout();
  await pull(later);
  expect(await later.spar(...VERIFY)).toMatchObject({ exitCode: 4, stdout: expect.stringMatching(/is not reviewed/) });
});

test("a defect found in CI is closed from another clone, with no new model call", async () => {
  const { author, clone, checkout } = makeTeam({ change: BUGGY });
  const calls = author.outside("calls");
  author.configure({ reviewers: [reviewer("a", { log: calls })] });
  async function job() {
    const ci = checkout();
    ci.env.SPAR_CONFIG = author.configFile;
    await pull(ci);
    await review(ci, { series: SERIES, policyFrom: "origin/main" });
    await push(ci);
    return ci;
  }
  expect((await verify(await job())).reasons).toEqual(["01-candidate: defect a-F1 is open"]);

  const maintainer = clone();
  expect((await maintainer.ok("pull")).stderr).toContain("Next: spar triage 01-candidate a-F1");
  await reject(maintainer, "a-F1", "the name is historic");
  expect(await maintainer.json("push")).toMatchObject({ ref: REF, sent: { rounds: 0, lines: 1 } });

  expect(await (await job()).spar(...VERIFY)).toMatchObject({
    exitCode: 0,
    stdout: "complete\nAlso on record:\n  - 01-candidate: defect a-F1 was rejected: the name is historic\n",
  });
  expect(author.read(calls).trim().split("\n")).toHaveLength(1);
});

test("after a rebase and a force push, the review still passes in a clone that lacks the old commits", async () => {
  const { author, checkout } = makeTeam({ change: BUGGY });
  const first = await review(author);
  author.commit(FIXED);
  const fix = { commit: "HEAD", failed_before: "it gave -1", passed_after: "it gives 3" };
  await triageFinding({ round: first.folder, finding: "a-F1", disposition: "fix", ...fix }, author.host);
  await review(author);
  await push(author);

  author.git("switch", "--quiet", "main");
  author.commit({ "other.js": "export {};\n" });
  author.git("rebase", "--quiet", "main", "feature");
  author.git("push", "--quiet", "--force", "origin", "main", "feature");
  const ci = checkout("--no-local");
  expect(() => ci.git("cat-file", "-e", first.round.head)).toThrow();
  await pull(ci);
  expect(await verify(ci)).toMatchObject({ state: "complete", passed: true });
});

test("bad command lines are refused, and write nothing", async () => {
  const { author } = makeTeam();
  await expectRefusal(author, [...VERIFY, "--require", ""], 64, "not a list of reviewers");
  await expectRefusal(author, ["push"], 65, "No round is recorded");
  await expectRefusal(author, ["pull", "--remote", "nowhere"], 65, 'cannot read the remote "nowhere"');
});
