import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import type { ReviewerEntry } from "../../src/formats/schemas/config-files.ts";
import { identifyProcess, isProcessAlive } from "../../src/support/process-identity.ts";
import { gateOf, runRoundIn } from "../helpers/engine.ts";
import { waitUntil } from "../helpers/executable.ts";
import { BUGGY, makeProject, SERIES } from "../helpers/project.ts";
import { fixturePath, reviewer, reviewResult, shellReviewer } from "../helpers/reviewers.ts";

const isRunning = (pid: string) => isProcessAlive(identifyProcess(Number(pid)));

test("each way for a program to end has its status", async () => {
  const program = (name: string, file: string): ReviewerEntry => ({ name, preset: "command", argv: [file] });
  const project = makeProject({
    change: BUGGY,
    reviewers: [
      program("missing", "no-such-program"),
      program("not-executable", fixturePath("streams/claude/index.tsv")),
      shellReviewer("crashes", "echo broken >&2; exit 2"),
      shellReviewer("silent", "echo 'read_file denied' >&2"),
      shellReviewer("killed", "review; kill -9 $$"),
      shellReviewer("reads-stdin", "cat; review; exit 1"),
      reviewer("mentions-a-limit", { findings: [{ claim: "The rate limit is ignored: 429, quota exceeded." }] }),
    ],
  });
  expect((await runRoundIn(project)).round.reviewers).toMatchObject({
    missing: { status: "unavailable", findings: null },
    "not-executable": { status: "failed" },
    crashes: { status: "failed", reason: "exit code 2 without a result: broken" },
    silent: { status: "invalid_output", reason: expect.stringContaining("read_file denied") },
    killed: { status: "failed", findings: null },
    "reads-stdin": { status: "completed", findings: 1 },
    "mentions-a-limit": { status: "completed", fallback_used: false },
  });
});

test("a Korean claim that a vendor writes one byte at a time is intact", async () => {
  const project = makeProject();
  project.write({
    "../bin/claude": `#!${process.execPath}
      const [, head] = /Head commit: (\\w+)/.exec(require("fs").readFileSync(0, "utf8"));
      const result = { type: "result", is_error: false, structured_output: { ...${JSON.stringify(reviewResult("", [{ claim: "결제가 두 번 됩니다" }]))}, reviewed_head: head } };
      for (const byte of Buffer.from(JSON.stringify(result))) {
        require("fs").writeSync(1, Buffer.of(byte));
        if (byte > 127) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
      }`,
  });
  fs.chmodSync(project.outside("bin/claude"), 0o755);
  expect((await runRoundIn(project, { reviewers: ["claude"] })).findings[0]?.claim).toBe("결제가 두 번 됩니다");
});

test("a timeout ends the whole group, even if it ignores SIGTERM", async () => {
  const project = makeProject();
  const pidFile = project.outside("pid");
  project.configure({
    reviewers: [shellReviewer("slow", `trap '' TERM; sleep 600 & echo $! > ${pidFile}; wait`, { timeout_seconds: 1 })],
  });
  expect((await runRoundIn(project)).round.reviewers.slow).toMatchObject({ status: "timed_out", findings: null });
  await waitUntil(() => !isRunning(project.read(pidFile)));
});

test("a reviewer that prints without end is stopped, in little memory", async () => {
  const project = makeProject({ reviewers: [{ name: "loud", preset: "command", argv: ["yes"] }] });
  // A heap this small could not hold a tenth of the output.
  project.env.NODE_OPTIONS = "--max-old-space-size=24";
  expect((await project.run()).reviewers.loud).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("256 MB"),
  });
});

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
] as const)("%s keeps the completed reviews, and the next run pays only for the rest", async (signal, exitCode) => {
  const project = makeProject();
  const [log, waitFor] = [project.outside("starts"), project.outside("go")];
  project.configure({ reviewers: [reviewer("quick"), reviewer("slow", { log, waitFor })] });
  const { child, output, finished } = project.start(["run"]);
  await waitUntil(() => output.stderr.includes("quick ended") && project.exists(log) && project.read(log) !== "");
  child.kill(signal);

  expect((await finished).exitCode).toBe(exitCode);
  expect(project.round("01-candidate").reviewers).toMatchObject({
    quick: { status: "completed" },
    slow: { status: "failed" },
  });
  expect([isRunning(project.read(log)), fs.readdirSync(project.outside("tmp"))]).toEqual([false, []]);
  project.write({ [waitFor]: "" });
  expect((await runRoundIn(project)).round).toMatchObject({ requested_reviewers: ["slow"], counted: false });
  expect((await gateOf(project)).state).toBe("complete");
});

test("without the sandbox, one reviewer's edit is recorded while the others complete", async () => {
  const project = makeProject({ change: BUGGY });
  const edited = project.outside("edited");
  project.configure({
    reviewers: [
      shellReviewer("edits", `chmod u+w head/app.js; echo fine > head/app.js; touch ${edited}; review`),
      shellReviewer("reverts", "chmod u+w head; touch head/x; rm head/x; chmod u-w head; review"),
      reviewer("honest", { waitFor: edited }),
      shellReviewer("insists", "review", { sandbox: "required" }),
    ],
  });
  const { round, findings } = await runRoundIn(project);
  expect(round.reviewers).toMatchObject({
    edits: {
      status: "workspace_modified",
      findings: null,
      sandbox: "none",
      reason: expect.stringContaining("head/app.js"),
    },
    reverts: { status: "workspace_modified" },
    honest: { status: "completed", findings: 1 },
    insists: { status: "unavailable" },
  });
  expect(findings.map(({ id }) => id)).toEqual(["honest-F1"]);
  expect(project.read("app.js")).toBe(BUGGY["app.js"]);
});

test("each kind of reviewer sees only its variables, and no key reaches a record", async () => {
  const project = makeProject();
  const names =
    "ANTHROPIC_API_KEY CLAUDE_CODE_EFFORT_LEVEL CODEX_API_KEY AWS_SECRET_ACCESS_KEY GITHUB_TOKEN GIT_AUTHOR_NAME HTTPS_PROXY EXTRA OTHER".split(
      " ",
    );
  for (const name of names) project.env[name] = `dummy-value-of-${name}`;
  project.write({ "../bin/claude": "#!/bin/sh\nenv >&2\n" });
  fs.chmodSync(project.outside("bin/claude"), 0o755);
  project.configure({ reviewers: [{ preset: "claude", env: ["EXTRA"] }, shellReviewer("own", "env >&2")] });
  await runRoundIn(project);
  const seenBy = (reviewerName: string) =>
    names.filter((name) => project.read(`${SERIES}/01-candidate/${reviewerName}/stderr.txt`).includes(`${name}=`));

  expect(seenBy("claude")).toEqual(["ANTHROPIC_API_KEY", "HTTPS_PROXY", "EXTRA"]);
  expect(seenBy("own")).toEqual(names.filter((name) => !name.startsWith("GIT")));
  const files = fs
    .readdirSync(project.path(SERIES), { recursive: true, withFileTypes: true })
    .map((entry) => `${entry.parentPath}/${entry.name}`);
  expect(
    files.filter((file) => fs.statSync(file).isFile() && /dummy-value-of-\w+_KEY/.test(project.read(file))),
  ).toEqual([]);
  expect(files.filter((file) => fs.statSync(file).mode & 0o077)).toEqual([]);
});

test("an edit that leaves no time stamp, as through mmap, is found by its content", async () => {
  const project = makeProject({
    reviewers: [shellReviewer("edits", "chmod u+w head/app.js; echo fine > head/app.js; review"), reviewer("honest")],
  });
  const { lstatSync } = fs;
  const withoutTimes = vi.spyOn(fs, "lstatSync").mockImplementation((file, options) => {
    const stats = lstatSync(file, options);
    return stats && Object.assign(stats, { ctimeMs: 0 });
  });
  onTestFinished(() => withoutTimes.mockRestore());
  expect((await runRoundIn(project)).round.reviewers).toMatchObject({
    edits: { status: "workspace_modified" },
    honest: { status: "completed" },
  });
});

test("output that is too large to hold in memory fails its reviewer, and not the round", async () => {
  // A sparse file costs no disk space.
  const argv = [process.execPath, "-e", "require('fs').ftruncateSync(1, 3e9)"];
  const project = makeProject({ reviewers: [{ name: "huge", preset: "command", argv }, reviewer("a")] });
  expect((await runRoundIn(project)).round.reviewers).toMatchObject({
    huge: { status: "failed", reason: expect.stringContaining("256 MB") },
    a: { status: "completed" },
  });
});
