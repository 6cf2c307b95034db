import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { extendSeries } from "../../src/series/extend.ts";
import { writeGate } from "../../src/series/gate.ts";
import { locateSeriesAnywhere } from "../../src/series/locate-series.ts";
import { updateSeries } from "../../src/series/store.ts";
import { Refusal } from "../../src/support/errors.ts";
import { runRoundIn } from "../helpers/engine.ts";
import { binPath } from "../helpers/executable.ts";
import { BUGGY, makeProject, SERIES } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";
import { reviewer } from "../helpers/reviewers.ts";

test("eight runs at once in a new series wait for each other, and one round is held", async () => {
  const project = makeProject();
  const log = project.outside("starts");
  project.configure({ reviewers: [reviewer("a", { log })] });
  const results = await Promise.all(Array.from({ length: 8 }, () => project.spar("run")));
  expect(results.filter(({ exitCode }) => exitCode !== 0)).toEqual([]);
  expect([fs.readdirSync(project.path(SERIES)), project.read(log).trim().split("\n").length]).toEqual([
    ["01-candidate"],
    1,
  ]);
});

test("a refusal that another writer may have caused is decided again under the lock", async () => {
  const project = makeProject();
  const place = await locateSeriesAnywhere(undefined, project.host);
  const rounds = await updateSeries(place, project.host, async (series) => {
    if (series.rounds.length > 0) return () => series.rounds.length;
    await runRoundIn(project);
    throw new Refusal("The first round's folder exists.");
  });
  expect(rounds).toBe(1);
});

test("a report is never written over a record", async () => {
  const project = makeProject();
  await runRoundIn(project);
  await runRoundIn(project, { series: "other" });
  await writeGate({ targets: ["other"] }, project.host);
  fs.symlinkSync(project.path(`${SERIES}/01-candidate/a/input.md`), project.outside("link.md"));
  for (const out of [
    `${SERIES}/01-candidate/a/stdout.txt`,
    "../link.md",
    "docs/reviews/other/gate.json",
    "docs/reviews/other/restarts.jsonl",
  ])
    await expectRefusal(project, ["report", "--out", out], 65, "cannot be written");
});

test.skipIf(process.platform !== "linux")("a result that the disk has no room for is an error", async () => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  const sparInShell = (line: string) =>
    spawnSync("sh", ["-c", line, binPath("spar")], { cwd: project.root, env: project.env, encoding: "utf8" });
  expect(sparInShell('node "$0" report > /dev/full')).toMatchObject({
    status: 65,
    stderr: expect.stringContaining("Free some disk space"),
  });
  // A size limit cuts the write short, as a nearly full disk does.
  expect(sparInShell('trap "" XFSZ; ulimit -f 2; node "$0" report --format html > ../cut.html').status).toBe(65);
});

test.each(["findings.json", "round.json"])("somebody else's %s makes no round of its folder", async (file) => {
  const project = makeProject({ base: { [file]: "[]\n" } });
  await runRoundIn(project);
  await project.ok("report", "--out", "build/spar.sarif");
  expect(project.exists("build/spar.sarif")).toBe(true);
});

test("the user's words are not written where git would commit them, even beside an ignored round", async () => {
  const project = makeProject({ base: { ".gitignore": "/reviews/0*/\n" } });
  await runRoundIn(project, { out: "reviews/01-candidate" });
  await expect(
    extendSeries({ series: "reviews", stage: "plan", by: 1, userQuote: "yes" }, project.host),
  ).rejects.toThrow("not ignored");
});
