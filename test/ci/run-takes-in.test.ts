import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { extendSeries } from "../../src/series/extend.ts";
import type { RunRequest } from "../../src/series/run/request.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { gateOf } from "../helpers/engine.ts";
import { BUGGY, makeProject, type Project } from "../helpers/project.ts";
import { makeTeam, pull, push, REF, review } from "./team.ts";

async function runWithNotices(project: Project, request: RunRequest = {}) {
  const notices: string[] = [];
  const { isNew } = await runRound(request, { ...project.host, notify: (message) => notices.push(message) });
  return { isNew, notices: notices.filter((notice) => notice.includes("origin")) };
}

const wentOn = (why: string) => ({ isNew: true, notices: [expect.stringMatching(`^Going on without.*${why}`)] });

/** A project whose remote is a server on the loopback address. */
async function withServer(answer: http.RequestListener): Promise<Project> {
  const server = http.createServer(answer);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const project = makeProject();
  project.git("remote", "add", "origin", `http://127.0.0.1:${(server.address() as AddressInfo).port}/repo.git`);
  return project;
}

test("a second clone takes in a pushed review and its defect, and pays nothing", async () => {
  const { author, clone } = makeTeam({ change: BUGGY });
  await review(author);
  await push(author);
  const other = clone();
  expect(await runWithNotices(other)).toEqual({ isNew: false, notices: ["Took in 1 round from origin."] });
  expect((await gateOf(other)).reasons).toEqual(["01-candidate: defect a-F1 is open"]);
  expect(await runWithNotices(other)).toEqual({ isNew: false, notices: [] });
});

test("a pushed extension is taken in before the cap refuses", async () => {
  const { author, clone } = makeTeam({ base: { ".jaekit/spar.toml": "caps.code = 1\n" } });
  await review(author);
  await push(author);
  const other = clone();
  other.commit({ "more.js": "" });
  await expect(review(other)).rejects.toThrow("cap is spent");
  await extendSeries({ series: "feature", stage: "code", by: 1, cause: "churn", userQuote: "one more" }, author.host);
  await push(author);
  expect((await review(other)).name).toBe("02-fixes");
});

test("a remote that is gone, or whose ref is malformed, costs a notice", async () => {
  const { author, remote, clone } = makeTeam();
  const other = clone();
  remote.git("update-ref", REF, "main");
  expect(await runWithNotices(author)).toEqual(wentOn("is malformed"));
  fs.rmSync(remote.root, { recursive: true });
  expect(await runWithNotices(other)).toEqual(wentOn("cannot read the remote"));
});

test("a remote that wants a password gets nobody to ask for it", async () => {
  const project = await withServer((_, response) => response.writeHead(401, { "WWW-Authenticate": "Basic" }).end());
  project.env.GIT_ASKPASS = project.outside("ask");
  project.write({ "../ask": '#!/bin/sh\n: > "$0.asked"\n' });
  fs.chmodSync(project.outside("ask"), 0o755);
  expect(await runWithNotices(project)).toEqual(wentOn("terminal prompts disabled"));
  expect(project.exists("../ask.asked")).toBe(false);
});

test("a remote that hangs is given up at the deadline", async () => {
  const deadline = new AbortController();
  const project = await withServer(() => deadline.abort());
  const timeout = vi.spyOn(AbortSignal, "timeout").mockReturnValueOnce(deadline.signal);
  onTestFinished(() => timeout.mockRestore());
  expect(await runWithNotices(project)).toEqual(wentOn("did not answer"));
});

test("dry runs, scratch reviews and --out ask no remote, and without a remote nothing is said", async () => {
  const answer = vi.fn<http.RequestListener>((_, response) => void response.writeHead(404).end());
  const project = await withServer(answer);
  project.write({ "more.js": "" });
  for (const request of [{ dryRun: true }, { snapshot: "worktree" }, { out: "../series/round" }] as const)
    await review(project, request);
  project.git("remote", "remove", "origin");
  expect(await runWithNotices(project)).toEqual({ isNew: true, notices: [] });
  expect(answer).not.toHaveBeenCalled();
});

test("a failing pre-push hook does not stop spar push", async () => {
  const { author } = makeTeam();
  author.write({ ".git/hooks/pre-push": "#!/bin/sh\nexit 1\n" });
  fs.chmodSync(author.path(".git/hooks/pre-push"), 0o755);
  await review(author);
  expect((await push(author)).sent.rounds).toBe(1);
});

test("a ref that cannot be written, as in a read-only git directory, costs a notice", async () => {
  const { author } = makeTeam();
  await review(author);
  await push(author);
  author.commit({ "more.js": "" });
  author.write({ [`.git/${REF}.lock`]: "" });
  const notify = vi.fn();
  expect((await runRound({}, { ...author.host, notify })).isNew).toBe(true);
  expect(notify).toHaveBeenCalledWith(expect.stringContaining(`Going on without updating ${REF}`));
  await expect(pull(author)).rejects.toThrow("update-ref");
});
