import fs from "node:fs";
import { expect, test } from "vitest";
import { withSignal } from "../../../src/git/repository.ts";
import type { Session } from "../../../src/loops/watch/session.ts";
import { readBaseline } from "../../../src/loops/watch/state/baseline.ts";
import { tick } from "../../../src/loops/watch/tick.ts";
import { waitUntil } from "../../helpers/executable.ts";
import { shellReviewer } from "../../helpers/reviewers.ts";
import { makeDesk, numberedLines } from "./desk.ts";

test("a failing reviewer loses no change, and a resident watcher waits longer each time", async () => {
  const desk = makeDesk();
  const resident = { isResident: true };
  desk.script({ print: "not JSON" });
  desk.project.write({ "a.js": "one\n" });
  const failed = await desk.tick(resident);
  expect(failed).toMatchObject({ action: "failed", trigger: "edit", interval: "backoff", next_wake_seconds: 480 });
  expect(failed.notes[0]).toMatch(/^a did not complete \(invalid_output\)/);
  desk.project.write({ "b.js": "two\n" });
  expect(await desk.tick(resident)).toMatchObject({ action: "deferred", interval: "backoff" });
  expect(desk.packets).toHaveLength(1);
  desk.advance(480);
  expect(await desk.tick(resident)).toMatchObject({ action: "failed", next_wake_seconds: 960 });
  desk.script({});
  // A tick always tries.
  expect(await desk.tick()).toMatchObject({ action: "reviewed", interval: "active" });
  expect(desk.shown).toEqual(["+one", "+two"]);
});

test("an exhausted quota moves the next wake to its reset, and one reviewer of two is enough", async () => {
  const desk = makeDesk();
  const limited = shellReviewer("limited", 'echo "Usage limit reached. Try again in 2 hours." >&2; exit 1');
  desk.project.configure({ reviewers: [{ name: "absent", preset: "claude" }, limited, desk.reviewer("a")] });
  desk.project.write({ "a.js": "one\n" });
  const { action, next_wake_seconds } = await desk.tick();
  expect([action, Math.round(next_wake_seconds / 60)]).toEqual(["failed", 120]);
  desk.settings = "debounce=0 reviewers=limited,a";
  expect(await desk.tick()).toMatchObject({ action: "reviewed", notes: [expect.stringMatching(/^limited did not/)] });
});

test("what is too large for a packet is passed over aloud, and holds up nothing beside or after it", async () => {
  const desk = makeDesk({ "old.js": numberedLines(5) });
  const { project } = desk;
  const large = "line\n".repeat(10_000);
  const passedOver = (file: string) => [`Too large for the reviewer, and passed over unreviewed: ${file}.`];
  project.configure({ reviewers: [{ ...desk.reviewer("a"), max_packet_bytes: 30_000 }] });
  await desk.tick();
  project.git("mv", "old.js", "new.js");
  project.commit({ "large.js": large, "small.js": "small\n" });
  desk.script({ print: "not JSON" });
  expect(await desk.tick()).toMatchObject({ action: "failed", notes: [expect.stringMatching(/^a did not/)] });
  desk.script({});
  expect(await desk.tick()).toMatchObject({ action: "reviewed", trigger: "commit", notes: passedOver("large.js") });
  expect(desk.shown).toEqual(["rename from old.js", "rename to new.js", "+small"]);

  project.write({ "dump.csv": large });
  expect(await desk.tick()).toMatchObject({
    action: "failed",
    notes: [expect.stringContaining("dump.csv"), expect.any(String)],
  });
  project.write({ "a.js": "one\n" });
  expect(await desk.tick()).toMatchObject({ action: "reviewed", notes: passedOver("dump.csv") });
  expect([desk.packets.length, desk.shown]).toEqual([3, ["+one"]]);
});

test("a commit that keeps failing stays due, and does not starve the work beside it", async () => {
  const desk = makeDesk();
  await desk.tick();
  desk.project.commit({ "b.js": "two\n" });
  desk.project.write({ "a.js": "one\n" });
  desk.script({ print: "not JSON" });
  expect(await desk.tick()).toMatchObject({ action: "failed", trigger: "commit" });
  desk.script({});
  expect([(await desk.tick()).trigger, (await desk.tick()).trigger]).toEqual(["edit", "commit"]);
});

test("a working tree that was moved away is not made again", async () => {
  const desk = makeDesk();
  const session = await desk.session(true);
  fs.renameSync(desk.project.root, desk.project.outside("moved"));
  await expect(tick(session)).rejects.toThrow("is gone");
  expect(fs.existsSync(desk.project.root)).toBe(false);
});

test("a rebase is sat out, and then its tip is reviewed", async () => {
  const desk = makeDesk({ "a.js": "base\n" });
  const { project } = desk;
  project.git("branch", "side");
  project.commit({ "a.js": "main\n", "upstream.js": "upstream\n" });
  project.git("switch", "side");
  project.commit({ "a.js": "side\n" });
  await desk.tick();
  expect(() => project.git("rebase", "main")).toThrow();
  expect(await desk.tick()).toMatchObject({
    action: "quiet",
    notes: [expect.stringContaining("rebase is in progress")],
  });
  project.write({ "a.js": "both\n" });
  project.git("add", "a.js");
  project.git("-c", "core.editor=:", "rebase", "--continue");
  expect(await desk.tick()).toMatchObject({ action: "reviewed", trigger: "commit" });
  expect([desk.packets.length, desk.shown]).toEqual([1, ["-main", "+both"]]);
});

test("git gc takes no snapshot, and a head that it pruned is replaced quietly", async () => {
  const desk = makeDesk();
  const { project } = desk;
  project.commit({ "doomed.js": "doomed\n" });
  project.write({ "loose.js": "one\n", "staged.js": "staged\n" });
  project.git("add", "staged.js");
  await desk.tick();
  project.git("reset", "--quiet");
  project.write({ "doomed.js": "amended\n" });
  project.git("commit", "--amend", "--message", "Amended", "doomed.js");
  project.git("reflog", "expire", "--expire=now", "--all");
  project.git("gc", "--quiet", "--prune=now");
  expect(await desk.tick()).toMatchObject({ action: "quiet" });
  project.write({ "loose.js": "two\n", "staged.js": "staged\nmore\n" });
  project.git("gc", "--quiet", "--prune=now");
  expect(await desk.tick()).toMatchObject({ action: "reviewed", trigger: "edit" });
  expect(desk.shown).toEqual(expect.arrayContaining(["-one", "+two", "+more"]));
});

test("damaged state costs at most a second review, and hides no commit", async () => {
  const desk = makeDesk();
  const { project } = desk;
  project.write({ "a.js": "one\n" });
  await desk.tick();
  project.write({ ".jarvis/reviewed.json": '{"files": [{"pa', ".jarvis/chat": "never", ".jarvis/status": null });
  fs.mkdirSync(project.path(".jarvis/status"));
  expect(await desk.tick()).toMatchObject({ action: "reviewed", trigger: "edit" });
  expect(desk.notices).toContainEqual(expect.stringContaining("reviewed.json is damaged"));
  project.commit();
  project.write({ ".jarvis/baseline": Buffer.from("\0\xff head=--all lines=x later=kept", "latin1") });
  expect(await desk.tick()).toMatchObject({ action: "reviewed", trigger: "commit" });
  expect(project.read(".jarvis/baseline")).toMatch(/ later=kept\n$/);
});

test("a damaged private object heals", async () => {
  const desk = makeDesk();
  const { project } = desk;
  project.write({ "a.js": "one\n" });
  await desk.tick();
  const id = project.git("hash-object", "a.js");
  const object = `.jarvis/objects/${id.slice(0, 2)}/${id.slice(2)}`;
  expect(fs.readdirSync(project.path(".jarvis/objects"))).toEqual([id.slice(0, 2)]);
  project.write({ [object]: null });
  project.write({ [object]: "", "a.js": "two\n" });
  expect(await desk.tick()).toMatchObject({ action: "reviewed" });
  expect(desk.shown).toEqual(["+two"]);
});

test("git clean -x during a review takes the state, but not the record of that review", async () => {
  const desk = makeDesk();
  const { project } = desk;
  desk.script({ waitFor: project.outside("go") });
  project.write({ "app.js": "edited\n" });
  const running = desk.tick();
  await waitUntil(() => desk.packets.length === 1);
  project.git("clean", "-xdf");
  project.write({ "../go": "" });
  expect([(await running).action, (await desk.tick()).action]).toEqual(["reviewed", "quiet"]);
});

test("nothing in .git changes, even while the user's own git holds the index lock", async () => {
  const desk = makeDesk({ "a.js": "zero\n", "b.js": "zero\n" });
  const { project } = desk;
  await desk.tick();
  project.commit({ "c.js": "committed\n" });
  project.write({ "b.js": "stashed\n" });
  project.git("stash");
  project.write({ "a.js": "staged\n" });
  project.git("add", "a.js");
  project.write({ "a.js": "unstaged\n", "new.js": "new\n", ".git/index.lock": "" });
  const outsideState = () =>
    project.fingerprint().filter((line) => line.includes("/repo/") && !line.includes("/.jarvis"));
  const before = outsideState();
  expect([(await desk.tick()).trigger, (await desk.tick()).trigger]).toEqual(["commit", "edit"]);
  expect(outsideState()).toEqual(before);
  expect(project.git("status", "--porcelain")).not.toContain(".jarvis");
});

test("a .jarvis that is a link is refused, and what it points to is left alone", async () => {
  const desk = makeDesk();
  desk.project.write({ "../elsewhere/objects/precious": "mine" });
  fs.symlinkSync("../elsewhere", desk.project.path(".jarvis"));
  await expect(desk.tick()).rejects.toThrow("is not a folder");
  expect(fs.readdirSync(desk.project.outside("elsewhere"), { recursive: true })).toEqual([
    "objects",
    "objects/precious",
  ]);
});

test("after Ctrl-C a review that has finished is still said and recorded, and a tick that was cut is no failure", async () => {
  const desk = makeDesk();
  await desk.tick();
  desk.project.commit({ "app.js": "// BUG: lost\n" });
  const stop = new AbortController();
  const session = await desk.session();
  const interrupted: Session = {
    ...session,
    host: { ...session.host, signal: stop.signal },
    repo: withSignal(session.repo, stop.signal),
    showReview: (_title, review) => review(({ type }) => type === "finished" && stop.abort("SIGINT")),
  };
  expect(await tick(interrupted)).toMatchObject({ action: "reviewed", findings: [{ severity: "high" }] });
  expect(await tick(interrupted)).toMatchObject({ action: "failed", notes: ["It was interrupted."] });
  expect(readBaseline(session.state).failures).toBe(0);
  expect(await desk.tick()).toMatchObject({ action: "quiet" });
});
