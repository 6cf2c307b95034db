import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { pushSeries } from "../../src/ci/push.ts";
import type { Status } from "../../src/formats/schemas/command-output.ts";
import { locateReportTarget } from "../../src/report/assemble/target.ts";
import { readCapReport } from "../../src/series/cap-report.ts";
import { extendSeries } from "../../src/series/extend.ts";
import { viewGate } from "../../src/series/gate.ts";
import { locateRound } from "../../src/series/locate-round.ts";
import { locateSeriesAnywhere } from "../../src/series/locate-series.ts";
import { readStatus } from "../../src/series/status.ts";
import { gateOf, runRoundIn } from "../helpers/engine.ts";
import { BUGGY, makeProject } from "../helpers/project.ts";

test("a word names the same series for every command, even beside a folder of that name", async () => {
  const project = makeProject({ base: { "test/a.test.js": "", "docs/guide/a.md": "" }, change: BUGGY });
  project.git("init", "--quiet", "--bare", project.outside("remote"));
  project.git("remote", "add", "origin", project.outside("remote"));
  project.git("branch", "docs/guide");
  const { host } = project;
  for (const [series, name] of [
    ["test", "test"],
    ["docs/guide", "docs+guide"],
    ["brand-new", "brand-new"],
  ] as const) {
    const folder = project.path(`docs/reviews/${name}`);
    expect((await viewGate({ targets: [series] }, host)).series.path).toBe(folder);
    expect([
      path.dirname((await runRoundIn(project, { series })).folder),
      (await readStatus({ series }, host)).series,
      (await viewGate({ targets: [series] }, host)).series.path,
      (await readCapReport({ series }, host)).series,
      (await locateReportTarget({ target: series }, host)).series.path,
      (await pushSeries({ series }, host)).series,
      await extendSeries({ series, stage: "plan", by: 1, userQuote: "one more" }, host),
    ]).toEqual(Array(7).fill(folder));
    expect((await locateRound(`${name}/01-candidate`, host)).folder).toBe(`${folder}/01-candidate`);
  }
});

test("a new path is a folder, unless a branch has that name", async () => {
  const project = makeProject({ base: { ".gitignore": "tmp/\n" } });
  project.git("branch", "tmp/branch");
  const folderOf = async (word: string) =>
    path.relative(project.root, (await locateSeriesAnywhere(word, project.host)).path);
  expect(await Promise.all(["tmp/review", "tmp/branch", "refs/heads/tmp/review", "./tmp"].map(folderOf))).toEqual([
    "tmp/review",
    "docs/reviews/tmp+branch",
    "docs/reviews/tmp+review",
    "tmp",
  ]);
  project.write({ "sub/file": "" });
  const inSubfolder = { ...project.host, cwd: project.path("sub") };
  expect((await locateSeriesAnywhere("docs/reviews/new", inSubfolder)).path).toBe(project.path("docs/reviews/new"));
});

test("a repository whose name looks like a flag gets suggestions that work", async () => {
  const project = makeProject();
  fs.symlinkSync(project.root, project.outside("-r"));
  const spar = (args: string[]) => project.start(args, { cwd: ".." }).finished;
  const status: Status = JSON.parse((await spar(["status", "--repo", "-r", "--json"])).stdout);
  expect(status.next[0]?.argv).toEqual(["spar", "run", "--repo", "-r"]);
  expect((await spar(status.next[0]?.argv.slice(1) ?? [])).exitCode).toBe(0);
});

test("a branch that is named like a round has a series like any other", async () => {
  const project = makeProject();
  project.git("branch", "--move", "42-fixes");
  await runRoundIn(project);
  for (const target of ["42-fixes", "docs/reviews/42-fixes"])
    expect((await gateOf(project, { targets: [target] })).state).toBe("complete");
});

test("a folder stays a folder in a suggested command, and one beside the repository can be gated", async () => {
  const project = makeProject({ base: { ".gitignore": "rev/\n" } });
  expect((await project.status("--series", "./rev")).next[0]?.argv).toEqual(["spar", "run", "--series", "./rev"]);
  await runRoundIn(project, { out: "../01-candidate" });
  expect((await gateOf(project, { targets: ["../01-candidate"] })).state).toBe("complete");
});

test("status tries the run that it suggests on the folder, not on a branch of that name", async () => {
  const project = makeProject({ base: { ".gitignore": "rev/\n", ".jaekit/spar.toml": "[caps]\ncode = 1\n" } });
  await runRoundIn(project, { series: "rev" });
  project.commit({ "more.js": "" });
  expect((await project.status("--series", "./rev")).next[0]?.argv).toEqual(["spar", "run", "--series", "./rev"]);
});
