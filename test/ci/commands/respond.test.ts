import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { collectRounds } from "../../../src/ci/collect.ts";
import { findCommand } from "../../../src/ci/github/commands/find-command.ts";
import { BUGGY, SERIES } from "../../helpers/project.ts";
import { reviewer } from "../../helpers/reviewers.ts";
import { push, reject, review, seriesOf, verify } from "../team.ts";
import { type Delivery, Forge, MAINTAINER } from "./forge.ts";

const REJECT = "/spar reject a-F1 it is meant so";
const CONFIG = ".jaekit/spar.toml";
const SUBTRACTS = { claim: "add subtracts its arguments", location: "app.js:1" };
const sourceOf = ({ event }: Delivery) => ({ login: "maintainer", url: event.comment.html_url });

async function expectNoChange(forge: Forge, delivery: Delivery, outcome: string, message: string) {
  const [before, answers] = [forge.effects, forge.answers.length];
  const result = await forge.deliver(delivery);
  expect(forge.effects).toEqual(before);
  expect(result).toMatchObject({ outcome, messages: expect.arrayContaining([expect.stringContaining(message)]) });
  expect(forge.answers).toHaveLength(answers + (outcome === "ignored" ? 0 : 1));
}

describe("a maintainer's command", () => {
  test("takes a pull request from blocked to complete, and every view names its source", async () => {
    const forge = await Forge.start();
    const { job, team } = forge;
    const [rejection, deferral] = [forge.comment(REJECT), forge.comment("/spar defer 01-candidate/A-f2 #12 *not* now")];
    Object.assign(job.env, forge.variablesOf(rejection));
    expect(await job.json("respond")).toMatchObject({ outcome: "recorded", rerun: "started", answered: true });
    await forge.deliver(deferral);

    expect(await forge.ledger()).toMatchObject([
      { finding: "a-F1", disposition: "reject", user_quote: "it is meant so", quote_source: sourceOf(rejection) },
      { finding: "a-F2", disposition: "defer", to: "#12", user_quote: "*not* now", quote_source: sourceOf(deferral) },
    ]);
    expect((await verify(team.author)).state).toBe("complete");
    expect(forge.reruns).toEqual(["1", "1"]);
    expect(forge.answers[0]).toContain(
      "Recorded and pushed for maintainer: 01-candidate/a-F1 rejected: it is meant so",
    );
    for (const view of [["gate"], ["status"], ["verify", "--base=origin/main"], ["report", "--format=json"]])
      expect((await team.author.ok(...view)).stdout).toContain(`(maintainer in ${sourceOf(rejection).url})`);
    expect(job.git("status", "--porcelain", "--ignored")).toBe("");

    const collector = team.checkout();
    await collectRounds({ folders: [team.author.path(SERIES)], require: ["a"], series: SERIES }, collector.host);
    expect(seriesOf(collector).rounds[0]?.ledger[0]?.quote_source).toEqual(sourceOf(rejection));
  });

  test("closes the whole group of its thread, also where the base wants the user's words for each", async () => {
    const forge = await Forge.start({ change: BUGGY, reviewers: ["a", "b", "c"].map((name) => reviewer(name)) });
    const { author } = forge.team;
    const thread = await forge.thread("add subtracts");
    for (const id of ["a-F1", "b-F1"]) await reject(author, id);
    await push(author);
    author.git("switch", "--quiet", "--create", "release", "main");
    author.commit({ [CONFIG]: "require_appeal = true\n" });
    author.git("push", "--quiet", "origin", "release");
    author.git("switch", "--quiet", "feature");
    forge.open({ base: "release" });

    await forge.deliver(forge.reply(thread, "/spar reject it is meant so"));
    await forge.sharedSeries();
    expect((await verify(author, { base: "release" })).open_findings).toEqual([]);
    expect(forge.inThreads.at(-1)).toMatchObject({ in_reply_to_id: thread, body: expect.stringContaining("Recorded") });
  });

  test.each(["reject it is meant so", "defer #12 not now"])("%s closes a group of mixed classes", async (command) => {
    const asks = reviewer("b", { findings: [{ ...SUBTRACTS, proposed_class: "requirement-question" }] });
    const forge = await Forge.start({ change: BUGGY, reviewers: [reviewer("a", { findings: [SUBTRACTS] }), asks] });
    await forge.deliver(forge.reply(await forge.thread("add subtracts"), `/spar ${command}`));
    expect(await forge.ledger()).toMatchObject([{ finding: "a-F1" }, { finding: "b-F1" }]);
    expect((await verify(forge.team.author)).state).toBe("complete");
  });

  test("closes a later round's repeat from the thread that offers it", async () => {
    const forge = await Forge.start({ change: BUGGY });
    const { author } = forge.team;
    const thread = await forge.thread("add subtracts");
    author.commit({ "more.js": BUGGY["app.js"] });
    await review(author, { stage: "candidate" });
    await push(author);
    forge.open();
    await forge.deliver(forge.reply(thread, "/spar reject 02-candidate/a-F1 it is meant so"));
    expect((await forge.sharedSeries()).rounds).toMatchObject([{ ledger: [] }, { ledger: [{ finding: "a-F1" }] }]);
  });

  test("answers a question, waives a reviewer and extends the cap, by the rules of the command line", async () => {
    const asks = reviewer("a", {
      findings: [{ proposed_class: "requirement-question", claim: "May it be negative?" }],
    });
    const forge = await Forge.start({
      change: { "app.js": "1;\n" },
      reviewers: [asks, reviewer("b", { print: "No answer." })],
    });
    await expectNoChange(forge, forge.comment("/spar waive a"), "refused", "These can be waived: b");
    await expectNoChange(forge, forge.comment("/spar extend 2 churn"), "refused", "needs a reason");
    const commands = ["/spar answer a-F1 Yes", "/spar waive B", "/spar extend 2 churn the API moved"].map((body) =>
      forge.comment(body),
    );
    for (const command of commands) expect((await forge.deliver(command)).messages[0]).toContain("Recorded and pushed");

    const { rounds, extensions } = await forge.sharedSeries();
    const lines = [...rounds.flatMap(({ ledger, waivers }) => [...ledger, ...waivers]), ...extensions];
    expect(lines).toMatchObject([{ user_quote: "Yes" }, { reviewer: "b" }, { by: 2, cause: "churn" }]);
    expect(lines.map((line) => line.quote_source)).toEqual(commands.map(sourceOf));
    expect((await verify(forge.team.author)).notes.join()).toContain('"/spar waive B" (maintainer in https://');
  });

  test("works for a fork, whose head decides nothing about where records go", async () => {
    const forge = await Forge.start();
    const { author, remote } = forge.team;
    await review(author, { series: "refs/heads/pr-7" });
    await push(author, { series: "refs/heads/pr-7" });
    const outside = author.outside("elsewhere");
    fs.mkdirSync(outside);
    fs.symlinkSync(outside, author.path("link"));
    author.commit({ [CONFIG]: 'records = "link"\n' });
    forge.open({ from: "visitor/shop" });
    const ours = remote.git("rev-parse", "refs/spar/feature");

    expect((await forge.deliver(forge.comment(REJECT))).outcome).toBe("recorded");
    expect(remote.git("show", "refs/spar/pr-7:01-candidate/ledger.jsonl")).toContain("quote_source");
    expect(remote.git("rev-parse", "refs/spar/feature")).toBe(ours);
    expect(fs.readdirSync(outside)).toEqual([]);
    expect(forge.job.git("status", "--porcelain", "--ignored")).toBe("");
  });

  test("is taken from Gitea, whose users have no type and which cannot rerun", async () => {
    const forge = await Forge.start();
    forge.permissions.maintainer = "owner";
    forge.github.on("GET .*/runs", () => [404, { message: "not found" }]);
    const delivery = forge.comment(REJECT);
    Object.assign(delivery.event.comment, { user: { id: 1, login: "maintainer" } });
    forge.github.user = { login: "robot", type: "User" };
    const forged = forge.github.add(`<!-- spar-answer ${delivery.event.comment.id} final -->`);
    Object.assign(forged, { user: { id: 2, login: "visitor" } });
    expect(await forge.deliver(delivery)).toMatchObject({ outcome: "recorded", rerun: "unavailable", finished: true });
    expect(forge.answers).toEqual([forged.body, expect.stringContaining("Run it again by hand")]);
  });
});

describe("nothing changes for", () => {
  test("a stranger's command, whatever the event says of them", async () => {
    const forge = await Forge.start();
    const delivery = forge.comment(REJECT, { login: "visitor", type: "User" });
    Object.assign(delivery.event.comment, { author_association: "OWNER" });
    await expectNoChange(forge, delivery, "refused", "visitor has no write permission");
    forge.permissions.visitor = "write";
    await expectNoChange(forge, delivery, "ignored", "answered already");
  });

  test("a bot's or an app's command", async () => {
    const forge = await Forge.start();
    for (const fields of [
      { user: { ...MAINTAINER, type: "Bot" } },
      { user: { login: "maintainer", id: -2 } },
      { performed_via_github_app: { slug: "agent" } },
    ]) {
      const delivery = forge.comment(REJECT);
      Object.assign(delivery.event.comment, fields);
      await expectNoChange(forge, delivery, "ignored", "never the user's words");
    }
    const untold = forge.comment(REJECT);
    Object.assign(forge.github.comments.at(-1) ?? {}, { performed_via_github_app: { slug: "agent" } });
    await expectNoChange(forge, untold, "ignored", "through an app");
  });

  test("a quoted command, or one in our own answer", async () => {
    const forge = await Forge.start();
    await expectNoChange(forge, forge.comment(`> ${REJECT}`), "ignored", "no command");
    await expectNoChange(forge, forge.comment("/spar help"), "refused", "/spar reject FINDING REASON");
    const [answer = ""] = forge.answers;
    for (const copy of [answer, answer.replace(/.*\n/, "")]) expect(await findCommand(copy)).toBeUndefined();
  });

  test("a comment that was edited or deleted", async () => {
    const forge = await Forge.start();
    const delivery = forge.comment(REJECT);
    await expectNoChange(
      forge,
      { ...delivery, event: { ...delivery.event, action: "edited" } },
      "ignored",
      "new comment",
    );
    const posted = forge.github.comments.splice(0);
    await expectNoChange(forge, delivery, "ignored", "deleted");
    forge.github.comments.push(...posted.map((comment) => ({ ...comment, body: "Never mind." })));
    await expectNoChange(forge, delivery, "refused", "edited");
  });

  test("a command on a plain issue or a closed pull request", async () => {
    const forge = await Forge.start();
    const onIssue = forge.comment(REJECT);
    Object.assign(onIssue.event, { issue: { number: 7, pull_request: null } });
    await expectNoChange(forge, onIssue, "ignored", "not on a pull request");
    forge.open({ state: "closed" });
    await expectNoChange(forge, forge.comment(REJECT), "refused", "closed");
  });

  test("a finding of another pull request, named by its path or by a thread's mark", async () => {
    const forge = await Forge.start();
    const { author } = forge.team;
    const foreign = await forge.thread("add subtracts");
    author.git("switch", "--quiet", "--create", "other", "main");
    author.commit(BUGGY);
    await review(author);
    await push(author);
    forge.open({ ref: "other" });
    const byPath = forge.comment(`/spar reject ${author.path(SERIES)}/01-candidate/a-F1 no`);
    await expectNoChange(forge, byPath, "refused", "has no finding");
    await expectNoChange(forge, forge.reply(foreign, "/spar reject no"), "refused", "not in this pull request's");
  });

  test("a finding of another pull request from the same branch", async () => {
    const forge = await Forge.start();
    const { author } = forge.team;
    author.git("push", "--quiet", "origin", "HEAD:refs/heads/release");
    author.commit({ "more.js": "1;\n" });
    forge.open({ base: "release" });
    forge.open({ number: 8 });
    const delivery = forge.comment(REJECT);
    forge.team.remote.git("update-ref", "-d", "refs/pull/8/head");
    await expectNoChange(forge, delivery, "failed", "Run the job again");
    forge.open({ number: 8 });
    await forge.deliver(delivery);
    expect(forge.answers).toEqual([expect.stringContaining("is a review of pull request 8")]);
    expect(await forge.ledger()).toEqual([]);

    forge.open({ number: 8, state: "closed" });
    expect((await forge.deliver(forge.comment(REJECT))).outcome).toBe("recorded");
  });

  test("a finding of our branch, from a fork's branch of the same name", async () => {
    const forge = await Forge.start();
    forge.open({ from: "visitor/shop" });
    await expectNoChange(forge, forge.comment(REJECT), "refused", "No review of this pull request");
  });

  test("a thread that someone else started with our mark, or that is about another finding", async () => {
    const forge = await Forge.start();
    const forged = await forge.thread("add subtracts", { login: "visitor", type: "User" });
    await expectNoChange(forge, forge.reply(forged, "/spar reject not so"), "refused", "has no finding");
    const ours = await forge.thread("add subtracts");
    await expectNoChange(forge, forge.reply(ours, "/spar reject a-F2 no"), "refused", "not about a-F2");
    await expectNoChange(forge, forge.reply(ours, "/spar reject F1 no"), "refused", "put another word before it");
    await expectNoChange(forge, forge.reply(ours, "/spar reject 03-candidate/b-F2 no"), "refused", "has no finding");
  });

  test("a job that has checked out the pull request", async () => {
    const forge = await Forge.start();
    const before = forge.effects;
    const { outcome, messages } = await forge.deliver(forge.comment(REJECT), forge.team.checkout());
    expect([outcome, forge.effects]).toEqual(["failed", before]);
    expect(messages[0]).toContain("something other than main");
  });
});

describe("a comment that is delivered twice", () => {
  test("does not undo a later decision, even if its answer is gone", async () => {
    const forge = await Forge.start();
    const delivery = forge.comment(REJECT);
    await forge.deliver(delivery);
    await forge.deliver(forge.comment("/spar defer a-F1 #12 it is real after all"));
    await expectNoChange(forge, delivery, "ignored", "answered already");

    forge.github.comments.splice(1);
    const { refs } = forge.effects;
    await forge.deliver(delivery);
    expect(forge.effects.refs).toBe(refs);
  });

  test("to two jobs at once is recorded and answered once", async () => {
    const forge = await Forge.start();
    const delivery = forge.comment("/spar extend one more");
    const jobs = [forge.job, forge.team.clone("--branch=main")];
    await Promise.all(jobs.map((job) => forge.deliver(delivery, job)));
    expect((await forge.sharedSeries()).extensions).toHaveLength(1);
    expect(forge.answers).toHaveLength(1);
  });

  test("keeps the answer of a job that was a moment quicker", async () => {
    const forge = await Forge.start();
    const { github } = forge;
    github.on("POST .*/issues/7/comments", ({ body }) => {
      github.add(`${body.body}The first.`, github.user);
      return [201, github.add(`${body.body}`, github.user)];
    });
    await forge.deliver(forge.comment("/spar"));
    expect(forge.answers).toEqual([expect.stringContaining("The first.")]);
  });

  test("finishes what a failed push and a refused rerun left undone, in one answer", async () => {
    const forge = await Forge.start();
    const delivery = forge.comment(REJECT);
    forge.job.git("config", "remote.origin.pushurl", forge.job.outside("no-such-remote"));
    await expectNoChange(forge, delivery, "failed", "It pushed no record");

    forge.job.git("config", "--unset", "remote.origin.pushurl");
    forge.answerReruns([403, { message: "Resource not accessible by integration" }]);
    expect(await forge.deliver(delivery)).toMatchObject({ outcome: "recorded", rerun: "forbidden", finished: false });
    expect(forge.answers).toEqual([expect.stringContaining("actions: write")]);

    forge.answerReruns();
    expect(await forge.deliver(delivery)).toMatchObject({ rerun: "started", finished: true });
    expect(forge.answers).toEqual([expect.stringContaining("running again")]);
    expect(await forge.ledger()).toHaveLength(1);
  });
});

test("only the head's newest run is run again, once it has ended", async () => {
  const forge = await Forge.start();
  const rerunWith = async (...lists: object[][]) => {
    forge.github.on("GET .*/runs", () => [200, { workflow_runs: lists.length > 1 ? lists.shift() : lists[0] }]);
    return (await forge.deliver(forge.comment(REJECT))).rerun;
  };
  const running = forge.run(2, { status: "in_progress" });
  const ofFork = forge.run(3, { head_repository: { full_name: "visitor/shop" } });
  expect(await rerunWith([ofFork])).toBe("no-run");
  expect(await rerunWith([forge.run(2, { conclusion: "action_required" })])).toBe("needs-approval");
  expect(await rerunWith([running])).toBe("busy");
  expect(await rerunWith([forge.run(1), running], [forge.run(1), ofFork, forge.run(2)])).toBe("started");
  expect(forge.reruns).toEqual(["2"]);
});

test("a read-only token, as in a fork's thread, fails the job and says why", async () => {
  const forge = await Forge.start();
  const reply = forge.reply(await forge.thread("add subtracts"), "/spar reject no");
  forge.github.isReadOnly = true;
  forge.job.git("config", "remote.origin.pushurl", forge.job.outside("no-such-remote"));
  Object.assign(forge.job.env, forge.variablesOf(reply));
  const { exitCode, stdout } = await forge.job.spar("respond");
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/post the command in the conversation.*No answer was posted/s);
});
