import fs from "node:fs";
import { expect, test } from "vitest";
import { recordsKeyProblem } from "../../src/config/records-key.ts";
import { pullRequestOf, runAction } from "../ci/runner.ts";
import { makeTeam, pull, push, reject, verify } from "../ci/team.ts";
import { gateOf, runRoundIn } from "../helpers/engine.ts";
import { BUGGY, makeProject, SERIES } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";
import { GitHubStandIn } from "../report/github-stand-in.ts";

const recordsIn = (folder: string) => ({ ".jaekit/spar.toml": `records = "${folder}"\n` });

test("the values that the key may have", () => {
  const good = [".reviews", "./tmp/reviews/", ".jaekit/reviews", "my reviews"];
  const bad = ["/tmp", "~/x", "-x", ".", "./", "../x", "a/../..", ".GIT/x", "a/node_modules/b", "a\nb", "a\\b"];
  expect([...good, ...bad].filter((value) => !recordsKeyProblem(value))).toEqual(good);
});

test("a bad value, a link that leads out, a file and a folder of code are refused", async () => {
  const project = makeProject({ base: { "src/a.js": "" } });
  fs.symlinkSync(project.outside("tmp"), project.path("link"));
  for (const [value, message] of [
    ["../x", 'spar.toml:1: records "../x" leads through'],
    ["link/x", "is a link to"],
    ["app.js/x", "is a file"],
    ["src", "is not ignored"],
  ] as const) {
    project.write(recordsIn(value));
    await expectRefusal(project, ["run"], 65, message);
  }
});

test("records follow the key there, on and back, and their old paths go on naming them", async () => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  await runRoundIn(project, { series: "docs/reviews/topic" });
  project.write(recordsIn(".reviews"));
  expect((await gateOf(project)).open_findings).toHaveLength(1);
  expect(fs.readdirSync(project.path("docs"))).toEqual([]);
  expect(project.exists(".reviews/topic/01-candidate/packet.md")).toBe(true);
  project.write(recordsIn("tmp/reviews"));
  await reject(project, "a-F1");
  expect((await gateOf(project, { targets: [SERIES] })).state).toBe("complete");
  expect(project.git("status", "--porcelain")).toBe("?? .jaekit/");
  project.write({ ".jaekit/spar.toml": "" });
  expect((await gateOf(project)).state).toBe("complete");
  expect([".reviews", "tmp/reviews"].filter((folder) => project.exists(folder))).toEqual([]);
  expect(project.packet("01-candidate")).toContain("add subtracts");
});

test("a pull request that sets the key keeps its defect, and the action finds the records", async () => {
  const { author, checkout } = makeTeam({ change: BUGGY });
  await runRoundIn(author);
  author.commit(recordsIn(".reviews"));
  await runRoundIn(author);
  await push(author);
  author.git("push", "--quiet", "origin", "feature");
  const job = checkout();
  const { exitCode, log } = await runAction(job, { github: await GitHubStandIn.start(), event: pullRequestOf(author) });
  expect({ exitCode, log }).toEqual({ exitCode: 4, log: expect.stringContaining("01-candidate: defect a-F1 is open") });
  expect([job.exists(".reviews/feature/02-fixes"), job.exists("docs")]).toEqual([true, false]);
});

test("the key makes no tracked records count, in the new folder or in the old one", async () => {
  const { author, checkout } = makeTeam({ change: recordsIn(".reviews") });
  await runRoundIn(author);
  const head = author.git("rev-parse", "HEAD");
  const verifyWith = async (folder: string) => {
    const job = checkout();
    fs.cpSync(author.path(".reviews/feature"), job.path(folder), { recursive: true });
    job.git("add", "--all");
    return { job, ...(await verify(job, { head, series: "feature" })) };
  };
  const inNew = await verifyWith(".reviews/feature");
  expect(inNew).toMatchObject({ state: "blocked", reasons: [expect.stringContaining("tracked")] });
  await expect(pull(inNew.job, "feature")).rejects.toThrow("holds files that git tracks");
  const inOld = await verifyWith(SERIES);
  expect([inOld.state, inOld.rounds, inOld.job.exists(".reviews")]).toEqual(["blocked", [], false]);
});

test("a series further down is moved and backed up, apart from the branches with its names", async () => {
  const project = makeProject({ change: BUGGY });
  const nested = ["docs/reviews/fix/feature", `${SERIES}/inner`];
  for (const series of nested) await runRoundIn(project, { series });
  project.write(recordsIn(".reviews"));
  const countOpen = async (target: string) => (await gateOf(project, { targets: [target] })).open_findings.length;
  expect(await countOpen("docs/reviews/fix/feature")).toBe(1);
  expect(project.exists(".reviews/feature/inner/01-candidate/packet.md")).toBe(true);
  expect(fs.readdirSync(project.path("docs"))).toEqual([]);
  project.git("clean", "-xfdq", "--exclude=.jaekit");
  for (const series of nested) expect(await countOpen(series)).toBe(1);
  for (const branch of ["feature", "refs/heads/fix/feature"]) expect(await countOpen(branch)).toBe(0);
});

test("rounds that lie in the records folder itself stay there, and go on counting", async () => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project, { out: "docs/reviews/first" });
  project.commit(recordsIn(".reviews"));
  await runRoundIn(project, { out: "docs/reviews/second" });
  expect((await gateOf(project, { targets: ["docs/reviews"] })).rounds).toHaveLength(2);
});

test.each([
  ["has another one in its folder", "docs/reviews"],
  ["lies in a records folder within docs/reviews", "docs/reviews/spar"],
])("a series that %s moves whole", async (_, former) => {
  const project = makeProject({ change: BUGGY });
  project.write(recordsIn(former));
  await runRoundIn(project);
  await runRoundIn(project, { series: `${former}/feature/inner` });
  project.write(recordsIn(".reviews"));
  await gateOf(project);
  for (const series of ["feature", "feature/inner"])
    expect(project.exists(`.reviews/${series}/01-candidate/packet.md`)).toBe(true);
  expect(project.exists(".reviews/spar")).toBe(false);
});
