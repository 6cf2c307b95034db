import fs from "node:fs";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import type { ReviewEvent } from "../../src/engine/events.ts";
import { readSeries } from "../../src/ledger/read-series.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { removeTree } from "../../src/support/files.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import { waitUntil } from "../helpers/executable.ts";
import { BUGGY, makeProject, type Project, SERIES } from "../helpers/project.ts";
import { fixturePath, reviewer, reviewResult, shellReviewer } from "../helpers/reviewers.ts";

const REJECT = ["triage", "01-candidate", "a-F1", "reject", "--evidence", "it is meant to"];
const LEDGER = `${SERIES}/01-candidate/ledger.jsonl`;

/** Runs spar with a fault at its nth change to the disk. Without `at`, returns how many changes it makes. */
async function withFault(project: Project, args: string[], fault: "kill" | "disk-full", at?: number) {
  const before = { ...project.env };
  Object.assign(project.env, {
    NODE_OPTIONS: `--require ${fixturePath("fault.cjs")}`,
    FAULT: JSON.stringify({ fault, at, under: project.machine.folder }),
  });
  const { finished } = project.start(args);
  for (const name of Object.keys(project.env)) if (!(name in before)) delete project.env[name];
  const result = await finished;
  return { ...result, changes: Number(/changes: (\d+)/.exec(result.stderr)?.[1]) };
}

function someMoments(changes: number, count: number): number[] {
  const all = Array.from({ length: changes }, (_, index) => index + 1);
  const size = Math.min(count, changes);
  return fc.sample(fc.subarray(all, { minLength: size, maxLength: size }), 1).flat();
}

test("a kill -9 at any of 40 moments of a run never passes the bug, and the next run needs no repair", async () => {
  const project = makeProject({ change: BUGGY });
  const answer = JSON.stringify(reviewResult(project.git("rev-parse", "HEAD"), [{}]));
  project.configure({ reviewers: [shellReviewer("a", `echo '${answer}'`)] });
  const { changes } = await withFault(project, ["run"], "kill");
  expect(changes).toBeGreaterThanOrEqual(40);
  for (const at of someMoments(changes, 40)) {
    removeTree(project.path("docs"));
    project.dropBackups();
    expect((await withFault(project, ["run"], "kill", at)).exitCode, `moment ${at}`).toBeNull();
    expect((await gateOf(project)).state, `moment ${at}`).toBe("blocked");
    await runRoundIn(project);
    expect((await gateOf(project)).reasons, `moment ${at}`).toEqual(["01-candidate: defect a-F1 is open"]);
  }
  removeTree(project.path("docs"));
  project.dropBackups();
  await project.ok("run");
  expect(fs.readdirSync(project.outside("tmp"))).toEqual([]);
});

test("a kill -9 at any moment of a triage leaves its line whole or absent", async () => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  project.dropBackups();
  const { changes } = await withFault(project, REJECT, "kill");
  expect(changes).toBeGreaterThanOrEqual(10);
  const states = new Set<string>();
  for (const at of someMoments(changes, changes)) {
    project.write({ [LEDGER]: "" });
    project.dropBackups();
    expect((await withFault(project, REJECT, "kill", at)).exitCode).toBeNull();
    const { state } = await gateOf(project);
    expect(state, `moment ${at}`).toBe(project.read(LEDGER).endsWith("}\n") ? "complete" : "blocked");
    states.add(project.read(LEDGER) === "" ? "absent" : state === "blocked" ? "torn" : "whole");
    await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "again" });
    expect((await gateOf(project)).state, `moment ${at}`).toBe("complete");
  }
  expect([...states].sort()).toEqual(["absent", "torn", "whole"]);
});

test("a torn last line blocks, with a message, until the next write sets it aside", async () => {
  const project = makeProject();
  await runRoundIn(project);
  project.write({ [LEDGER]: '{"finding":"a-' });
  expect((await gateOf(project)).reasons).toEqual([expect.stringContaining("last line is incomplete")]);
  expect((await project.status()).next[0]?.argv).toEqual(["spar", "run"]);
  await runRoundIn(project);
  expect([(await gateOf(project)).state, project.read(`${LEDGER}.torn`)]).toEqual(["complete", '{"finding":"a-\n']);
});

test("a full disk gives a clear error and harms nothing recorded earlier", async () => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  const ledger = `${project.read(LEDGER)}{"finding":"a-F1","disposition":"defer","auto":false,"to":"x","user_quote":"y","recorded_at":"2026-01-01T00:00:00Z"}\n`;
  project.commit({ "more.js": "" });
  for (const args of [REJECT, ["run"]]) {
    project.dropBackups();
    const { changes } = await withFault(project, args, "disk-full");
    for (const at of someMoments(changes, 4)) {
      removeTree(project.path(`${SERIES}/02-fixes`));
      project.write({ [LEDGER]: ledger });
      project.dropBackups();
      const { exitCode, stderr } = await withFault(project, args, "disk-full", at);
      expect({ exitCode, stderr }).toEqual({
        exitCode: 65,
        stderr: expect.stringMatching(/no space left.*\nhint: Free some disk space/),
      });
      expect([project.read(LEDGER).startsWith(ledger), readSeries(project.path(SERIES)).damage]).toEqual([true, []]);
    }
  }
});

test("20 simultaneous triages lose no line", async () => {
  const ids = Array.from({ length: 20 }, (_, index) => `a-F${index + 1}`);
  const project = makeProject({ reviewers: [reviewer("a", { findings: ids.map(() => ({})) })] });
  await runRoundIn(project);
  await Promise.all(ids.map((id) => project.ok("triage", "01-candidate", id, "reject", "--evidence", "no")));
  expect(
    readSeries(project.path(SERIES))
      .rounds[0]?.ledger.map(({ finding }) => finding)
      .sort(),
  ).toEqual(ids.toSorted());
  expect(project.read(`${SERIES}/01-candidate/summary.md`)).toContain("block the gate: 0");
});

test("a second run says that it waits, never takes a live lock, and then has nothing left to do", async () => {
  const project = makeProject();
  const [log, waitFor] = [project.outside("starts"), project.outside("go")];
  project.configure({ reviewers: [reviewer("a", { log, waitFor })] });
  const first = project.start(["run"]);
  await waitUntil(() => project.exists(log));
  const second = project.start(["run"]);
  await waitUntil(() => second.output.stderr.includes(`Waiting for process ${first.child.pid}`));
  expect((await gateOf(project)).reasons).toEqual(["no round is recorded"]);
  project.write({ [waitFor]: "" });
  expect([(await first.finished).exitCode, (await second.finished).exitCode]).toEqual([0, 0]);
  expect([fs.readdirSync(project.path(SERIES)), project.read(log).trim().split("\n").length]).toEqual([
    ["01-candidate"],
    1,
  ]);
});

test.each(["a kill -9", "a full disk"])(
  "a review that had completed outlasts %s, and is not paid for again",
  async (fault) => {
    const project = makeProject({ change: BUGGY });
    const [log, waitFor] = [project.outside("starts"), project.outside("go")];
    project.configure({ reviewers: [reviewer("quick", { log }), reviewer("slow", { waitFor, findings: [] })] });
    if (fault === "a kill -9") {
      const { child, output, finished } = project.start(["run"]);
      await waitUntil(() => output.stderr.includes("quick ended"));
      // While the run lives, what it has so far is no round.
      expect((await gateOf(project)).reasons).toEqual(["no round is recorded"]);
      child.kill("SIGKILL");
      await finished;
      project.write({ [waitFor]: "" });
    } else {
      const fillDisk = ({ type }: ReviewEvent) => {
        if (type !== "finished" || project.exists(waitFor)) return;
        project.write({ [waitFor]: "" });
        vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
          if (!String(to).endsWith(".json")) return renameSync(from, to);
          throw new Error("ENOSPC");
        });
      };
      const { renameSync } = fs;
      await expect(runRound({}, project.host, fillDisk).finally(() => vi.restoreAllMocks())).rejects.toThrow("ENOSPC");
    }
    expect((await gateOf(project)).reasons[0]).toBe("01-candidate: defect quick-F1 is open");

    expect((await project.ok("run")).stderr).toContain(
      "01-candidate was interrupted. It keeps the reviews that had completed: quick.",
    );
    expect(project.round("02-candidate")).toMatchObject({ requested_reviewers: ["slow"], counted: false });
    expect([project.read(log).trim().split("\n").length, (await gateOf(project)).reasons]).toEqual([
      1,
      ["01-candidate: defect quick-F1 is open"],
    ]);
  },
);

test("a disk that is full only while reviewers are at work costs the round nothing", async () => {
  const project = makeProject({ change: BUGGY });
  const waitFor = project.outside("go");
  project.configure({ reviewers: [reviewer("quick"), reviewer("slow", { waitFor, findings: [] })] });
  const { renameSync } = fs;
  vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    if (!String(to).endsWith("findings.json") || project.exists(waitFor)) return renameSync(from, to);
    project.write({ [waitFor]: "" });
    throw new Error("ENOSPC");
  });
  const notify = vi.fn();
  await runRound({}, { ...project.host, notify }).finally(() => vi.restoreAllMocks());
  expect(project.read(`${SERIES}/01-candidate/summary.md`)).toContain("quick-F1");
  expect(notify).toHaveBeenCalledWith(expect.stringContaining("ENOSPC"));
});
