import { describe, expect, test } from "vitest";
import { outsideFences } from "../../helpers/fences.ts";
import { reviewer } from "../../helpers/reviewers.ts";
import { Loop, verdicts } from "./harness.ts";

const MEET = "echo done > AC-1.txt";
const objection = (who: string, why: string, id = "AC-1") => `echo "OBJECTION ${who} ${id}: ${why}" > ${id}.txt`;
// Each part is confirmed in its turn, and then the second breaks the first.
const BREAK_FIRST = 'echo "OBJECTION a,b,c AC-1: part 2 broke it" > AC-2.txt';

describe("a criterion", () => {
  test("is confirmed by 2 of 3, and the dissent goes into the next prompt", async () => {
    const loop = new Loop({ criteria: 2, steps: [objection("c", "zero is not handled"), "echo done > AC-2.txt"] });
    loop.project.env.SHOP_API_KEY = "dummy-key-of-the-shop";

    const report = await loop.run({ verify: "echo all tests ran with $SHOP_API_KEY" });

    expect(report).toMatchObject({ outcome: "done", tier: 1, score: 83, gate: { state: "complete" } });
    expect(report).toMatchObject({ changed_files: ["AC-1.txt", "AC-2.txt"], verify: { outcome: "passed" } });
    expect(verdicts(report)).toEqual(["a pass, b pass, c fail", "a pass, b pass, c pass"]);
    expect(loop.prompts[1]).toContain("c voted fail on AC-1: zero is not handled");
    expect(loop.subjects).toEqual(["feat: implement AC-1", "feat: implement AC-2"]);
    expect(loop.announcements).toContain(
      "AC-1 confirmed (a pass, b pass, c fail). 1 of 2 met. Now: AC-2. Next: final verification.",
    );
    expect(loop.project.packet("01-candidate")).toMatch(/passed\.\nall tests ran with \[SHOP_API_KEY]/);
    expect(loop.project.round("01-candidate")).toMatchObject({ counted: true, verdicts_on: ["AC-1", "AC-2"] });
  });

  test("is voted on with an instruction, outside the fences, to leave the later criteria alone", async () => {
    const loop = new Loop({ steps: ["echo done > AC-1.txt"] });
    loop.project.write({ [`${loop.control}/before-a-AC-1`]: 'cp "$prompt" "$control/packet"' });

    await loop.run();

    expect(outsideFences(loop.project.read(`${loop.control}/packet`))).toContain("do not report those after it");
  });

  test("is reworked after 1 of 3, with every reason in the next prompt", async () => {
    const first = `${objection("a", "off by one")}; echo "OBJECTION b AC-1: no test" >> AC-1.txt`;
    const loop = new Loop({ steps: [first, MEET] });

    const report = await loop.run();

    expect(report).toMatchObject({ outcome: "done", score: 100, verify: { command: null, outcome: "untested" } });
    expect(loop.prompts).toHaveLength(2);
    expect(loop.prompts[1]).toMatch(/a voted fail on AC-1: off by one[\s\S]*b voted fail on AC-1: no test/);
  });

  test("needs all three with --unanimous", async () => {
    const loop = new Loop({ steps: [objection("c", "not quite"), MEET] });
    expect(await loop.run({ options: { unanimous: true } })).toMatchObject({ outcome: "done", returns: 0 });
    expect(loop.prompts).toHaveLength(2);
  });

  test("gets no vote over a red verify command", async () => {
    const loop = new Loop({ steps: [MEET] });

    const report = await loop.run({ verify: "echo expected 3, got 4; exit 1" });

    expect(report).toMatchObject({ outcome: "needs-user", ending: "stuck", score: null, gate: { state: "blocked" } });
    expect(report.criteria[0]?.met).toBe(false);
    expect(loop.prompts[1]).toContain("failed with exit code 1.\nexpected 3, got 4");
    expect(loop.reviews).toEqual([]);
  });

  test("gets a different approach after three failures, then a question, then the user's guidance", async () => {
    const fail = `${objection("a,b", "wrong in try $N")}; echo "I tried plan $N."`;
    const loop = new Loop({ reviewers: "ab", steps: [fail, fail, fail, fail, MEET] });

    const question = await loop.run();

    expect(loop.prompts.map((prompt) => prompt.includes("different approach"))).toEqual([false, false, false, true]);
    expect(question).toMatchObject({ outcome: "needs-user", ending: "stuck" });
    expect(question.details).toHaveLength(4);
    expect(question.details[2]).toMatch(/^Attempt 3:[\s\S]*wrong in try 3[\s\S]*said: I tried plan 3\.$/);

    expect(await loop.resume({ guidance: "Use a lookup table." })).toMatchObject({ outcome: "done" });
    expect(loop.prompts[4]).toMatch(/Guidance from the user\s+```text\nUse a lookup table\./);
  });
});

describe("final verification", () => {
  test("scores a unanimous failure 0, and asks at the loop limit", async () => {
    const both = 'echo "OBJECTION a,b,c AC-1: part 2 broke it" > notes.txt; echo done > AC-2.txt';
    const loop = new Loop({ criteria: 2, steps: [MEET, both, "rm notes.txt"] });
    const question = await loop.run({ options: { max_loops: 1 } });
    expect(question).toMatchObject({ outcome: "needs-user", ending: "loop-limit", score: 50 });
    expect(question.details).toContain("b voted fail on AC-1: part 2 broke it");

    loop.project.commit({ "AC-2.txt": "OBJECTION a,b,c AC-2: and so is this\n" });
    expect(await loop.resume({ options: { max_loops: 1 }, maxSeconds: 600 })).toMatchObject({ ending: "stuck" });
    expect(loop.announcements).toContain("Final verification: score 0, 0 of 2 met, gate blocked.");
  });

  test("sends back the least supported criteria when only the score is short", async () => {
    const loop = new Loop({ steps: [objection("c", "zero is not handled"), MEET] });

    expect(await loop.run()).toMatchObject({ outcome: "done", score: 100, returns: 1 });
    expect(loop.announcements).toContain("Final verification: score 66, 1 of 1 met, gate complete.");
    expect(loop.prompts[1]).toContain("c voted fail on AC-1: zero is not handled");
  });

  test("asks when the code cap is spent, and goes on only once the user has extended it", async () => {
    const files = { ".jaekit/spar.toml": "[caps]\ncode = 1\n" };
    const loop = new Loop({ criteria: 2, files, steps: [MEET, BREAK_FIRST, "echo done > AC-2.txt"] });

    expect(await loop.run()).toMatchObject({ outcome: "needs-user", ending: "code-cap" });
    expect(loop.announcements).toContain("Up to 1 final round: the code cap comes before --max-loops (5).");
    expect(await loop.resume({ guidance: "Go on." })).toMatchObject({ ending: "code-cap" });
    expect(loop.prompts).toHaveLength(2);
    expect(loop.project.exists("docs/reviews/feature/extensions.jsonl")).toBe(false);

    await loop.project.ok("extend", "feature", ..."--stage code --by 1 --cause churn --user-quote yes".split(" "));
    expect(await loop.resume()).toMatchObject({ outcome: "done", gate: { state: "complete" } });
  });

  test("covers the commits that the branch had, and on the default branch only the run's", async () => {
    const onBranch = new Loop({ reviewers: "ab", steps: [MEET] });
    onBranch.project.commit({ "earlier.txt": "by hand\n" });
    expect(await onBranch.run()).toMatchObject({ changed_files: ["AC-1.txt", "earlier.txt"], outcome: "done" });

    const onMain = new Loop({ reviewers: "ab", steps: [MEET] });
    onMain.project.git("switch", "--quiet", "main");
    const start = onMain.project.commit({ "earlier.txt": "by hand\n" });
    expect(await onMain.run()).toMatchObject({ base: start, changed_files: ["AC-1.txt"], gate: { state: "complete" } });
  });

  test("includes a fourth required reviewer, which has no vote", async () => {
    const loop = new Loop({ reviewers: "abcd", steps: [objection("d", "never asked")] });
    expect(await loop.run()).toMatchObject({ outcome: "done", score: 100, gate: { state: "complete" } });
    expect(loop.reviews.filter((line) => line.startsWith("d"))).toEqual(["d final"]);
  });
});

describe("with fewer reviewers", () => {
  test("tier 2 does not take two passes of one reviewer for a consensus", async () => {
    const loop = new Loop({ reviewers: "ab", steps: [objection("b", "only b sees it"), MEET] });

    const report = await loop.run();

    expect(loop.announcements).toContainEqual(expect.stringContaining("AC-1 not done (a pass, b fail, a-2 pass)"));
    expect(report).toMatchObject({ outcome: "done", tier: 2, returns: 0, gate: { state: "complete" } });
  });

  test("tier 3 warns of what is missing, and never ends as plainly done", async () => {
    const loop = new Loop({ reviewers: "a", steps: [MEET] });
    const absent = reviewer("spare", {}, { argv: ["not-installed"], required: false });
    loop.project.configure({ reviewers: [...loop.reviewers, absent], implementers: [loop.implementer] });

    const report = await loop.run();

    expect(loop.announcements).toContain("Only a can review, so there is no consensus. Missing: spare.");
    expect(report).toMatchObject({ outcome: "done-degraded", tier: 3, gate: { state: "complete" } });
    expect(verdicts(report)).toEqual(["a pass, a-2 pass, a-3 pass"]);
  });
});

describe("a missing vote", () => {
  test("from everyone stops the run without the implementer", async () => {
    const loop = new Loop({ steps: [MEET] });
    for (const name of "abc") loop.set(`quota-${name}`);

    const report = await loop.run();

    expect(report).toMatchObject({ outcome: "stopped", ending: "no-verifier", criteria: [{ met: false }] });
    expect(report.details[0]).toMatch(/^a: unavailable: .*usage limit/);
    expect(loop.prompts).toHaveLength(1);
  });

  test("is no pass, and on resuming only those who did not vote are asked", async () => {
    const loop = new Loop({ steps: [MEET] });
    for (const name of "bc") loop.set(`quota-${name}`);
    expect(await loop.run()).toMatchObject({ ending: "no-verifier", criteria: [{ met: false }] });

    loop.set("quota-b", null);
    const report = await loop.resume();

    expect(report).toMatchObject({ outcome: "done-degraded", score: 100, gate: { state: "degraded" } });
    expect(verdicts(report)).toEqual(["a pass, b pass, c missing"]);
    expect(loop.reviews.filter((line) => line === "a AC-1")).toHaveLength(1);
    expect(loop.prompts).toHaveLength(1);
  });

  test("that would decide a split is cast by a fresh process of another reviewer", async () => {
    const loop = new Loop({ steps: [objection("b", "only b sees it"), MEET] });
    loop.set("quota-c");

    const report = await loop.run();

    expect(loop.announcements).toContain("Tier 2: a fresh process of a takes the seat of c.");
    expect(report).toMatchObject({ outcome: "done-degraded", tier: 2 });
    expect(verdicts(report)).toEqual(["a pass, b pass, a-2 pass"]);
  });

  test("in the final round is made up for by a rerun, which spends no round of the cap", async () => {
    const loop = new Loop({ files: { ".jaekit/spar.toml": "[caps]\ncode = 1\n" }, steps: [MEET] });
    for (const name of "bc") loop.set(`quota-${name}-final`);
    expect(await loop.run()).toMatchObject({ ending: "no-verifier", gate: { state: "degraded" } });

    for (const name of "bc") loop.set(`quota-${name}-final`, null);
    expect(await loop.resume()).toMatchObject({ outcome: "done", gate: { state: "complete" } });
    expect(loop.project.round("02-candidate")).toMatchObject({ counted: false, requested_reviewers: ["b", "c"] });
  });

  test("after a timeout is asked for once more, with half as long again", async () => {
    const loop = new Loop({ reviewers: "ab", steps: [MEET], reviewer: { timeout_seconds: 3 } });
    loop.set("before-b-AC-1", "sleep 60");
    expect(await loop.run()).toMatchObject({ outcome: "done" });
    expect(loop.reviews.filter((line) => line === "b AC-1")).toHaveLength(2);
    expect(loop.prompts).toHaveLength(1);
  });
});
