import { describe, expect, test } from "vitest";
import { readObjection } from "../../../src/loops/persist/objection.ts";
import { Loop } from "./harness.ts";

const MEET = "echo done > AC-1.txt";
const DRAFT = `echo '{"criteria": ["It works."], "verify_command": "pytset"}'`;

describe("the verify command", () => {
  test.each(["pytset", "echo 'npm error Missing script: \"tset\"'; exit 1", "test (all of it)"])(
    "%s is found before any agent call, even the one that draws criteria",
    async (verify) => {
      const loop = new Loop({ steps: [DRAFT] });
      expect(await loop.start({ goal: "Do it", verify })).toMatchObject({
        outcome: "needs-user",
        cause: "cannot-verify",
      });
      expect(loop.prompts).toEqual([]);
    },
  );

  test("that an agent proposes is tried before the work, and can be changed on resuming", async () => {
    const loop = new Loop({ reviewers: "ab", steps: [DRAFT, MEET] });
    const asked = await loop.project.spar("persist", "Do it", "--yes");
    expect([asked.exitCode, loop.prompts.length]).toEqual([5, 1]);
    expect(asked.stdout).toMatch(/pytset: (command )?not found[\s\S]*--resume --verify/);
    expect(await loop.resume()).toMatchObject({ cause: "cannot-verify" });

    const done = await loop.project.ok("persist", "--resume", "--verify", "test -e AC-1.txt");
    expect(done.stdout).toContain("Verify: passed (test -e AC-1.txt)");
  });

  test("may be a make target that needs a file which the work has yet to write", async () => {
    const loop = new Loop({ reviewers: "ab", steps: [DRAFT, MEET] });
    const verify = `test -e AC-1.txt || { echo "No rule to make target 'AC-1.txt', needed by 'test'."; exit 2; }`;
    expect(await loop.start({ goal: "Do it", verify })).toMatchObject({ outcome: "done" });
  });

  test("may be red at the start, and may leave files", async () => {
    const loop = new Loop({ reviewers: "ab", steps: [DRAFT, MEET] });
    const verify = "touch coverage; echo 1 test fails; test -e AC-1.txt";
    expect(await loop.start({ goal: "Do it", verify })).toMatchObject({ outcome: "done" });
    expect(loop.prompts[1]).toMatch(/It fails already[\s\S]*1 test fails/);
  });

  test("may be what the work creates, with --skip-trial", async () => {
    const { project } = new Loop({ reviewers: "ab", steps: [`${MEET}; echo true > check; chmod +x check`] });
    const { stdout } = await project.ok(..."persist --criteria SPEC.md --verify ./check --skip-trial --yes".split(" "));
    expect(stdout).toContain("Verify: passed");
  });

  test("that the implementer calls wrong goes to the user, and the work is then judged as it is", async () => {
    const loop = new Loop({ reviewers: "ab", steps: [MEET, "echo WRONG COMMAND: it tests another package."] });
    const details = ["WRONG COMMAND: it tests another package."];
    expect(await loop.run({ verify: "false" })).toMatchObject({ ending: "stuck", cause: "wrong-command", details });
    expect(loop.reviews).toEqual([]);
    expect(await loop.resume({ verify: "true" })).toMatchObject({ outcome: "done" });
    expect(loop.prompts).toHaveLength(2);
  });
});

test("an implementer that is blocked has the user asked at once, and its files stay", async () => {
  const loop = new Loop({ reviewers: "ab", steps: ["echo half > kept.txt; echo BLOCKED: Which currency?", MEET] });
  expect(await loop.run()).toMatchObject({ outcome: "needs-user", cause: "blocked", changed_files: [] });
  expect(await loop.resume({ guidance: "Euro." })).toMatchObject({ changed_files: ["AC-1.txt", "kept.txt"] });
  expect(loop.prompts[1]).toMatch(/Euro\.[\s\S]*Which currency\?/);
});

test.each([
  ["I tried.\n\n**BLOCKED:** no key,\nand no mock.\n", "blocked"],
  ["The log said:\nBLOCKED: 10.0.0.1\n\nI fixed that.", undefined],
  ["Nothing is BLOCKED: all done.", undefined],
])("the answer %j objects: %s", (said, cause) => expect(readObjection(said)).toBe(cause));

test("a commit-msg hook that refuses has the user asked at once, and --signoff meets it", async () => {
  const loop = new Loop({ reviewers: "ab", steps: [MEET] });
  loop.hook("commit-msg", 'grep -q "^Signed-off-by: .* <.*>$" "$1" || { echo "Please sign off."; exit 1; }');
  expect(await loop.run()).toMatchObject({
    cause: "commit-message",
    details: [expect.stringContaining("Please sign")],
  });
  await loop.project.ok("persist", "--resume", "--signoff");
  expect(loop.prompts).toHaveLength(1);
});

test("a fresh criteria file is committed once it is accepted, and is frozen from then on", async () => {
  const loop = new Loop({ reviewers: "ab", steps: [`${MEET}; echo "- Anything." > NEW.md`] });
  const { project } = loop;
  const spec = "- It works.\n\n## Out of scope\n\n- Refunds\n";
  project.write({ "NEW.md": spec, "mine.txt": "" });
  await expect(loop.run({ criteria: "NEW.md" })).rejects.toThrow("uncommitted changes");
  project.write({ "mine.txt": null });

  const asked = await project.spar("persist", "--criteria", "NEW.md");
  expect(asked.stderr).toContain('Not taken as criteria from "NEW.md": 1 item under "Out of scope".');
  expect(loop.subjects).toEqual([""]);

  expect(await loop.resume()).toMatchObject({ outcome: "done" });
  expect(loop.subjects).toEqual(["docs: add the acceptance criteria", "feat: implement AC-1"]);
  expect(project.read("NEW.md")).toBe(spec);
});

test("the gate and the votes know criteria by the document's own ids", async () => {
  const files = { "SPEC.md": "- AC-2a: One.\n- AC-1.1: Two.\n- FR-001: Three.\n" };
  const loop = new Loop({ reviewers: "ab", files, steps: ["touch AC-2a.txt AC-1.1.txt"] });
  expect(await loop.run()).toMatchObject({ outcome: "done" });
  const ids = ["AC-2a", "AC-1.1", "FR-001"];
  expect(loop.project.round("01-candidate")).toMatchObject({ verdicts_on: ids, links: { criteria_ids: ids } });
});
