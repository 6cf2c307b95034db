import fs from "node:fs";
import { expect, test } from "vitest";
import type { Round } from "../../src/formats/schemas/round.ts";
import { findingStates } from "../../src/ledger/finding-states.ts";
import { locateReportTarget } from "../../src/report/assemble/target.ts";
import { extendSeries } from "../../src/series/extend.ts";
import { recordAnswer } from "../../src/series/record.ts";
import { restartSeries } from "../../src/series/restart.ts";
import { identifyProcess, isProcessAlive } from "../../src/support/process-identity.ts";
import { waitUntil } from "../helpers/executable.ts";
import { BUGGY, makeProject, type Project, SERIES } from "../helpers/project.ts";
import { reviewer, reviewResult, shellReviewer } from "../helpers/reviewers.ts";
import { editJson, makeTeam, pull, push, REF, reject, review, seriesOf, TWO_BUGS, verify } from "./team.ts";

const LEDGER = `${SERIES}/01-candidate/ledger.jsonl`;

function namesOf(project: Project): string[] {
  return seriesOf(project).rounds.map(({ name }) => name);
}

test("two simultaneous pushes lose no line, and leave one order everywhere", async () => {
  const { author, remote, clone } = makeTeam({ change: TWO_BUGS });
  await review(author);
  await push(author);
  const other = clone();
  await pull(other);
  await reject(author, "a-F1");
  await reject(other, "a-F2");
  // The remote holds each push until both have arrived, so both are sure to start from the same tip.
  const wait = 'touch "arrived-$$"; until [ "$(ls arrived-* | sed -n 2p)" ]; do sleep 0.01; done';
  remote.write({ "hooks/pre-receive": `#!/bin/sh\n${wait}\n` });
  fs.chmodSync(remote.path("hooks/pre-receive"), 0o755);

  await Promise.all([push(author), push(other)]);
  expect(fs.readdirSync(remote.root).filter((name) => name.startsWith("arrived-"))).toHaveLength(3);
  await Promise.all([pull(author), pull(other)]);
  expect(author.read(LEDGER)).toBe(other.read(LEDGER));
  expect(author.read(LEDGER).trim()).toBe(remote.git("show", `${REF}:01-candidate/ledger.jsonl`));
  expect((await verify(author)).rejected_findings).toHaveLength(2);
  expect(other.read(`${SERIES}/01-candidate/summary.md`).match(/rejected: /g)).toHaveLength(2);
  expect(remote.git("rev-list", "--count", REF)).toBe("3");
});

test("the ref holds no packet, raw output or machine path, and pushing again changes nothing", async () => {
  const { author, remote } = makeTeam({
    base: { ".jaekit/spar.toml": 'rules = ["RULES.md"]', "RULES.md": "Be kind." },
  });
  const outside = author.outside("my specs/SPEC.md");
  author.write({ [outside]: "AC-1 It works.\n" });
  const claim = `${author.root}/app.js serves /api/users, unlike ${outside} and ${author.machine.home}/notes`;
  author.configure({
    reviewers: [
      reviewer("a", { findings: [{ claim }] }, { readable: [author.outside("tmp")] }),
      shellReviewer("b", 'echo "crashed in $PWD, at file:///opt/tools/cli.js:3" >&2; exit 1'),
      { preset: "claude", binary: "/opt/vendor/bin/claude" },
    ],
  });
  await review(author, { criteria: [outside] });
  await review(author, { dryRun: true });
  await reject(author, "a-F1", `${author.root}/app.js is right`);
  const { tip } = await push(author);

  expect(remote.git("ls-tree", "-r", "--name-only", REF).split("\n")).toEqual([
    "01-candidate/findings.json",
    "01-candidate/ledger.jsonl",
    "01-candidate/round.json",
    "format.json",
  ]);
  const everything = remote.git("log", "--patch", REF);
  for (const secret of [
    author.machine.folder,
    "spar-test",
    "spar-tmp",
    "/opt/",
    process.execPath,
    '"argv"',
    "my specs",
  ])
    expect(everything).not.toContain(secret);
  expect(everything).toContain("./app.js serves /api/users, unlike SPEC.md and ~/notes");
  expect(everything).toContain("cli.js:3");

  expect(await push(author)).toMatchObject({ tip, sent: { rounds: 0, lines: 0 }, received: { rounds: 0, lines: 0 } });
  expect(author.round("01-candidate").criteria[0]?.source).toBe(outside);
  expect(author.read(LEDGER)).toContain(author.root);
});

test("two rounds with one name are both kept, under the same names and in the same order everywhere", async () => {
  const { author, clone } = makeTeam({ change: BUGGY });
  const other = clone();
  await review(other, { label: "earlier" });
  await review(author, { label: "later" });
  await push(author);
  await push(other);
  await pull(author);
  expect(namesOf(author)).toEqual([expect.stringMatching(/^01-candidate-[0-9a-f]{6}$/), "01-candidate"]);
  expect(namesOf(other)).toEqual(namesOf(author));
  expect(seriesOf(author).rounds.map(({ round }) => round.label)).toEqual(["earlier", "later"]);
  expect(other.exists(`${SERIES}/${namesOf(other)[0]}/packet.md`)).toBe(true);
  expect((await verify(author)).open_findings).toHaveLength(2);
});

test("a dry run makes way for a shared round of its name", async () => {
  const { author, clone } = makeTeam();
  const other = clone();
  await review(other, { dryRun: true });
  await review(author);
  await push(author);
  await pull(other);
  expect(namesOf(other)).toEqual(["01-candidate"]);
  expect(fs.readdirSync(other.path(SERIES)).filter((name) => name.startsWith(".spar-displaced-"))).toHaveLength(1);
});

test("restarts and extensions travel, once each, to a clone that is told no name", async () => {
  const { author, checkout } = makeTeam({ change: BUGGY });
  await review(author);
  await push(author);
  await restartSeries({ userQuote: "this is new work" }, author.host);
  author.configure({ reviewers: [reviewer("a", { findings: [] })] });
  await review(author);
  await extendSeries({ series: SERIES, stage: "code", by: 1, cause: "churn", userQuote: "one more" }, author.host);
  await push(author);
  const ci = checkout();
  // Of several branches at a detached head, the one with records names the series.
  ci.git("update-ref", "refs/remotes/pull/7/head", "HEAD");
  expect((await pull(ci)).received).toEqual({ rounds: 2, lines: 2 });
  for (const target of [undefined, "01-candidate"])
    expect((await locateReportTarget({ target }, ci.host)).series.path).toBe(ci.path(SERIES));
  expect((await pull(ci)).received).toEqual({ rounds: 0, lines: 0 });
  expect(seriesOf(ci).extensions).toHaveLength(1);
  expect(await ci.spar("verify", "--base", "origin/main")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('restarted, leaving 1 round and 1 open finding behind: "this is new work"'),
  });
});

test("a native reviewer's answer reaches a round that was pushed before it, and an old copy never undoes it", async () => {
  const { author, clone } = makeTeam({ reviewers: [{ preset: "native" }] });
  const { folder, round } = await review(author);
  await push(author);
  const other = clone();
  await pull(other);
  const text = JSON.stringify(reviewResult(round.head, [{}]));
  await recordAnswer({ round: folder, reviewer: "native", from: "result", text }, author.host);
  await pull(author);
  expect((await push(author)).sent.rounds).toBe(1);
  expect(await push(other)).toMatchObject({ sent: { rounds: 0 }, received: { rounds: 1 } });
  expect((await verify(other)).reasons).toEqual(["01-candidate: defect native-F1 is open"]);
});

test("a copy of a round that lacks one of its findings does not replace it", async () => {
  const { author, clone } = makeTeam({ change: BUGGY });
  await review(author);
  await push(author);
  const other = clone();
  await pull(other);
  other.write({ [`${SERIES}/01-candidate/findings.json`]: "[]" });
  editJson<Round>(other, `${SERIES}/01-candidate/round.json`, ({ reviewers }) =>
    Object.assign(reviewers.a ?? {}, { findings: 0 }),
  );
  await push(other);
  await pull(author);
  for (const project of [author, other]) expect(seriesOf(project).rounds.flatMap(findingStates)).toHaveLength(1);
});

test("a branch's name is enough, even if a folder has it too", async () => {
  const { author, checkout, remote } = makeTeam({ base: { "test/a.js": "" } });
  for (const branch of ["test", "fix/결제+1"]) {
    author.git("switch", "--quiet", "--create", branch);
    await review(author);
    await push(author);
    author.git("push", "--quiet", "origin", branch);
  }
  expect(remote.git("for-each-ref", "--format=%(refname)", "refs/spar")).toBe("refs/spar/fix+결제%2B1\nrefs/spar/test");
  const ci = checkout();
  await expect(pull(ci)).rejects.toThrow("No single branch is at");
  await expect(pull(ci, ".")).rejects.toThrow("holds the repository");
  for (const series of ["test", "fix/결제+1"]) {
    const pulled = await pull(ci, series);
    expect((await verify(ci, { series })).state).toBe("complete");
    expect((await locateReportTarget({ target: series }, ci.host)).series.path).toBe(pulled.series);
  }
});

test("a push that the remote declines shows why, and keeps the records", async () => {
  const { author, remote } = makeTeam();
  await review(author);
  remote.git("config", "receive.hideRefs", "refs/spar");
  await expect(push(author)).rejects.toThrow("hidden ref");
  expect(namesOf(author)).toEqual(["01-candidate"]);
  expect(author.git("for-each-ref", "refs/spar")).toBe("");
});

test("SIGTERM ends a pull that waits for the remote, and the helper that git started", async () => {
  const project = makeProject();
  const pidFile = project.outside("pid");
  project.env.GIT_SSH_COMMAND = `trap '' TERM; echo $$ > ${pidFile}; exec sleep 600 #`;
  project.env.GIT_SSH_VARIANT = "ssh";
  project.git("remote", "add", "origin", "localhost:repo");
  const { child, finished } = project.start(["pull"]);
  await waitUntil(() => project.exists(pidFile) && project.read(pidFile).endsWith("\n"));
  const helper = identifyProcess(Number(project.read(pidFile)));
  child.kill("SIGTERM");
  expect([(await finished).exitCode, isProcessAlive(helper)]).toEqual([143, false]);
});
