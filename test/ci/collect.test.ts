import { expect, test } from "vitest";
import { collectRounds } from "../../src/ci/collect.ts";
import { holdAppeals } from "../../src/series/appeal/hold.ts";
import type { RunRequest } from "../../src/series/run/request.ts";
import { BUGGY, type Project, type ProjectOptions, SERIES } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { makeTeam, pull, push, reject, review, seriesOf, verify } from "./team.ts";

const NAMES = ["a", "b", "c"];

function makeMatrix(options?: ProjectOptions) {
  const team = makeTeam(options);
  /** A job knows only its own reviewer. Returns the folder of its round. */
  async function job(name: string): Promise<string> {
    const ci = team.checkout();
    team.author.configure({ reviewers: [reviewer(name)] });
    ci.env.SPAR_CONFIG = team.author.configFile;
    await pull(ci);
    return (await review(ci, { series: SERIES, policyFrom: "origin/main", reviewers: [name] })).folder;
  }
  return { ...team, job, collector: team.checkout() };
}

function collect(project: Project, folders: string[], require = NAMES) {
  return collectRounds({ folders, require }, project.host);
}

function countedRounds(project: Project): boolean[] {
  return seriesOf(project).rounds.map(({ round }) => round.counted);
}

test("three jobs become one counted round; one that never reported degrades it, and spends no round later", async () => {
  const { job, collector, checkout } = makeMatrix();
  const [a, b, c] = [await job("a"), await job("b"), await job("c")];
  const { stdout } = await collector.ok("collect", a, b, c, "--require", "a,b,c");
  expect(stdout).toMatch(/01-candidate\n {2}a {2}completed.*\n {2}b {2}completed.*\n {2}c {2}completed/);
  expect(await verify(collector, { minReviewers: 3 })).toMatchObject({
    state: "complete",
    rounds: [{ required_reviewers: 3, completed_required: 3 }],
  });
  expect(await collect(collector, [a, b, c, a, b, c])).toBeUndefined();
  expect(countedRounds(collector)).toEqual([true]);

  // No review is new, but a fourth job has not reported.
  await collect(collector, [a, b, c], [...NAMES, "d"]);
  expect(await collect(collector, [a, b, c], [...NAMES, "d"])).toBeUndefined();
  await push(collector);
  expect((await verify(collector)).reasons).toEqual(["02-candidate: required reviewer d did not complete (not run)"]);

  // The whole matrix runs again. The job of a has nothing to do, and hands in the round that it pulled.
  expect((await collect(collector, [await job("a"), await job("d")], [...NAMES, "d"]))?.round).toMatchObject({
    requested_reviewers: ["d"],
    rerun_of: ["01-candidate", "02-candidate"],
  });
  expect((await verify(collector)).state).toBe("complete");
  expect(countedRounds(collector)).toEqual([true, false, false]);

  const other = checkout();
  await collect(other, [a, b, other.outside("never-uploaded")]);
  expect(await verify(other)).toMatchObject({
    state: "degraded",
    reasons: ["01-candidate: required reviewer c did not complete (not run)"],
  });
  await collect(other, [c]);
  expect((await verify(other)).state).toBe("complete");
  expect(countedRounds(other)).toEqual([true, false]);
});

test("the findings of all jobs block and are grouped, required or not, and name no job's machine", async () => {
  const { job, collector } = makeMatrix({ change: BUGGY });
  const folders = [await job("a"), await job("b")];
  // A folder that holds a round, even further down, does as well as the round.
  const joined = await collect(collector, [`${folders[0]}/..`, `${folders[1]}/../../..`], ["a"]);
  expect(joined?.round.required_reviewers).toEqual(["a"]);
  expect(new Set(joined?.findings.map(({ group }) => group)).size).toBe(1);
  expect(JSON.stringify(joined?.round)).not.toContain(collector.machine.folder);
  expect((await verify(collector)).open_findings.map(({ id }) => id)).toEqual(["a-F1", "b-F1"]);
});

test("a rejection is collected with the appeal that it lost", async () => {
  const { author, collector } = makeMatrix({ change: BUGGY });
  const { folder } = await review(author);
  await reject(author, "a-F1");
  author.configure({ reviewers: [reviewer("a", { rechecks: "present" })] });
  await holdAppeals({}, author.host);
  await collect(collector, [folder], ["a"]);
  expect((await verify(collector)).open_findings.map(({ id }) => id)).toEqual(["a-F1"]);
});

test("what cannot be joined is refused, and nothing is written", async () => {
  const { author, collector } = makeMatrix({ reviewers: [reviewer("a"), reviewer("b")] });
  let count = 0;
  const job = async (name: string, request?: RunRequest) =>
    (await review(author, { series: author.outside(`job-${++count}`), reviewers: [name], ...request })).folder;
  const first = await job("a");
  const refusals: [string[], string][] = [
    [[first, await job("b", { questions: ["Is it fast?"] })], "reviewed different packets"],
    [[first, await job("a")], "a completed both"],
    [[first, await job("b", { dryRun: true })], "is a dry run"],
    [[collector.outside("never-uploaded")], "No job has reported"],
  ];
  for (const [folders, message] of refusals) await expect(collect(collector, folders)).rejects.toThrow(message);
  collector.write({ [`${first}/findings.json`]: "[" });
  await expect(collect(collector, [first])).rejects.toThrow("findings.json cannot be read");
  expect(collector.exists("docs")).toBe(false);
});
