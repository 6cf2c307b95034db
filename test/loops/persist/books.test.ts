import { describe, expect, test } from "vitest";
import { readStats } from "../../../src/report/stats/read-stats.ts";
import { Loop, type LoopOptions } from "./harness.ts";

const MEET = "echo done > AC-1.txt";
const CLAIM = "It crashes on an empty cart.";

/** A loop in which `c` alone reports a defect, in the reviews of these kinds, and passes the criterion. */
function withCrash(options: LoopOptions, kinds = ["AC-1"], overrides = {}): Loop {
  const loop = new Loop(options);
  const finding = {
    ...{ id: "F1", proposed_class: "defect", severity: "major", angle: "premises", location: "head/AC-1.txt:1" },
    ...{ claim: CLAIM, failure_scenario: "total([]) throws", evidence: "", link_kind: "criterion", link: "AC-1" },
    ...{ introduced_by_change: "yes", regression: "no", check_impact: "none", confidence: "high" },
    ...overrides,
  };
  for (const kind of kinds) loop.set(`before-c-${kind}`, `extra='${JSON.stringify(finding)}'`);
  return loop;
}

describe("a defect that one verifier reports while the criterion is confirmed", () => {
  test("is rechecked in the final round, and is in the report", async () => {
    const { project } = withCrash({ steps: [MEET] });
    const { stdout } = await project.ok("persist", "--criteria", "SPEC.md", "--yes");
    expect(project.round("01-candidate").verdicts_on).toEqual(["AC-1", "vote-1/c-F1"]);
    expect(stdout).toContain(`${CLAIM} (voted gone in 01-candidate)`);
  });

  test("goes back to the implementer while one verifier still sees it", async () => {
    const loop = withCrash({ steps: [MEET, 'rm "$CONTROL/sees-c"; echo fixed > AC-1.txt'] });
    loop.set("sees-c");
    expect(await loop.run()).toMatchObject({
      outcome: "done",
      returns: 1,
      vote_defects: [{ status: "gone", settled_in: "02-candidate" }],
    });
    expect(loop.prompts[1]).toMatch(/Open defects[\s\S]*It crashes/);
  });

  test("is open in the report and the headline if the user lets the run finish over it", async () => {
    const loop = withCrash({ steps: [MEET, "echo BLOCKED: carts are never empty."] });
    loop.set("sees-c");
    const open_findings = [{ round: "vote-1", claim: CLAIM }];
    expect(await loop.run()).toMatchObject({ outcome: "needs-user", cause: "blocked", open_findings });
    expect(await loop.resume({ options: { until: "consensus" } })).toMatchObject({
      message: "The verifiers confirm every criterion. 1 finding is still open.",
      open_findings,
    });
  });

  test("is left to the ledger once the final round reports it too", async () => {
    const loop = withCrash({ steps: [MEET] }, ["AC-1", "final"]);
    loop.set("sees-c");
    expect(await loop.run({ options: { until: "consensus" } })).toMatchObject({
      open_findings: [{ round: "01-candidate" }],
      vote_defects: [{ status: "recorded" }],
    });
  });

  test("is only listed if it is below block_on", async () => {
    const loop = withCrash({ steps: [MEET], files: { ".jaekit/spar.toml": 'block_on = "major"\n' } }, ["AC-1"], {
      severity: "minor",
    });
    loop.set("sees-c");
    expect(await loop.run()).toMatchObject({ outcome: "done", returns: 0, vote_defects: [{ status: "advisory" }] });
  });

  test.each([{ severity: "minor", link_kind: "none", link: "" }, { proposed_class: "requirement-question" }])(
    "is listed if it is not classed as a defect: %j",
    async (overrides) => {
      const report = await withCrash({ steps: [MEET] }, ["AC-1"], overrides).run();
      expect(report).toMatchObject({ outcome: "done", vote_defects: [{ claim: CLAIM, status: "advisory" }] });
    },
  );

  test("is open again if the finding that resembled it is fixed and it is still there", async () => {
    const loop = withCrash({ steps: [MEET, "echo 2 > AC-1.txt", "echo BLOCKED: no."] }, ["AC-1", "final"]);
    loop.set("sees-c");
    await loop.run({ options: { max_loops: 1 } });
    expect(loop.state.vote_defects).toMatchObject([{ status: "recorded" }]);
    loop.set("sees-c", null);
    loop.set("before-c-final", "denied=vote-1/c-F1");
    expect(await loop.resume({ options: { max_loops: 3 } })).toMatchObject({
      outcome: "needs-user",
      open_findings: [{ round: "vote-1" }],
    });
  });

  test("passes to a new run, which gets no new cap while it is open", async () => {
    const files = { ".jaekit/spar.toml": "caps.code = 2\n" };
    const loop = withCrash({ files, steps: ["echo $N > AC-1.txt"] });
    const unfinished = { ending: "code-cap", open_findings: [{ claim: CLAIM }] };
    loop.set("sees-c");
    expect(await loop.run({ options: { max_loops: 1 } })).toMatchObject({ gate: { state: "complete" } });
    expect(await loop.run()).toMatchObject({ ...unfinished, returns: 0 });
    expect(loop.prompts[1]).toContain(CLAIM);
    expect(await loop.run()).toMatchObject(unfinished);
    expect(loop.prompts).toHaveLength(2);
  });

  test("is rechecked after the clean-up that removed it is undone", async () => {
    const steps = [`${MEET}; echo "SLOP a,b: Unused." > old.txt`, "rm old.txt AC-1.txt; touch other.txt"];
    const report = await withCrash({ steps }, ["slop"]).run({ deslop: true });
    expect(report).toMatchObject({ deslop: { status: "undone" }, vote_defects: [{ settled_in: "03-candidate" }] });
  });

  test("is kept when it comes up in the clean-up review", async () => {
    const loop = withCrash({ steps: [MEET, "echo fixed > AC-1.txt"] }, ["slop"]);
    expect(await loop.run({ deslop: true })).toMatchObject({ returns: 1, vote_defects: [{ status: "gone" }] });
  });
});

test("a run that follows a complete gate has its own rounds, and one that has none asks before it spends", async () => {
  const files = { ".jaekit/spar.toml": "caps.code = 1\n" };
  const loop = new Loop({ reviewers: "ab", files, steps: [MEET, "echo 2 > AC-1.txt", 'echo "BUG: no" > AC-1.txt'] });
  expect(await loop.run()).toMatchObject({ outcome: "done" });
  expect((await readStats({}, loop.project.host)).reviewers).toMatchObject([
    { name: "a", calls: 2 },
    { name: "b", calls: 1 },
  ]);
  expect(await loop.run()).toMatchObject({ outcome: "done", gate: { state: "complete" } });
  expect(await loop.run()).toMatchObject({ ending: "code-cap", score: 100 });

  const paid = [loop.prompts.length, loop.reviews.length];
  expect(await loop.start({ goal: "More" })).toMatchObject({ outcome: "needs-user", ending: "code-cap" });
  expect([loop.prompts.length, loop.reviews.length]).toEqual(paid);
});

describe("a verifier that always votes unknown", () => {
  test("abstains where two others confirm", async () => {
    const loop = new Loop({ steps: [MEET] });
    loop.set("unsure-c");
    expect(await loop.run()).toMatchObject({ outcome: "done", score: 100, returns: 0 });
  });

  test.each(["echo $N > AC-1.txt", MEET])(
    "is put to the user after two attempts, and can be left out: %s",
    async (step) => {
      const loop = new Loop({ reviewers: "ab", steps: [step] });
      loop.set("unsure-b");
      const question = await loop.run();
      expect(question).toMatchObject({ outcome: "needs-user", cause: "undecided" });
      expect(question.next.at(-1)?.argv.slice(-2)).toEqual(["--reviewers", "a"]);
      expect(question.details).toContain("b voted unknown on AC-1: I cannot tell");
      expect(await loop.resume({ options: { reviewers: ["a"] } })).toMatchObject({ ending: "done", score: 100 });
      expect(loop.prompts).toHaveLength(2);
    },
  );
});

test("what verifiers are told to do stands outside the fences", async () => {
  const loop = withCrash({ steps: [MEET] });
  loop.set("before-a-AC-1", 'cp "$prompt" "$control/packet"');
  await loop.run();
  const unfenced = (packet: string) => packet.replace(/^(`{3,}).*\n[\s\S]*?^\1$/gm, "");
  expect(unfenced(loop.project.read(`${loop.control}/packet`))).toContain("do not report those after it as missing");
  expect(unfenced(loop.project.packet("01-candidate"))).toContain("Pass it only if it is gone.");
});
