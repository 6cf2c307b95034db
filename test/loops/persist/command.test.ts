import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { waitUntil } from "../../helpers/executable.ts";
import { makeMachine } from "../../helpers/machine.ts";
import { expectRefusal } from "../../helpers/refusal.ts";
import { lacksTerminal, startInTerminal } from "../../helpers/terminal.ts";
import { Loop, STATE_FILE } from "./harness.ts";

const MEET = "echo done > AC-1.txt";
const DRAFT = `echo '{"criteria": ["AC-1: Refunds are rounded."], "verify_command": "test -e AC-1.txt"}'`;

test("without a terminal it asks about the drafted criteria with exit 5, and --resume --yes goes on to the report", async () => {
  const loop = new Loop({ steps: [DRAFT, MEET] });
  const { project } = loop;

  const asked = await project.spar("persist", "Round refunds");
  expect(asked.exitCode).toBe(5);
  expect(asked.stderr).toMatch(/^Tier 1\. Verifiers: a \(logic\), b \(test evidence\), c \(edge cases\)\./);
  expect(asked.stdout).toMatch(
    /AC-1 {2}Refunds are rounded\.\nVerify command: test -e AC-1\.txt\n[\s\S]*--resume --yes/,
  );
  expect(loop.prompts).toHaveLength(1);

  const done = await project.ok("persist", "--resume", "--yes");
  expect(done.stderr.match(/with your rights/g)).toHaveLength(1);
  expect(done.stdout.replace(/\b[0-9a-f]{7}\b/g, "COMMIT")).toMatchInlineSnapshot(`
    "AC-1  met  Refunds are rounded.
      a: pass  AC-1.txt is there
      b: pass  AC-1.txt is there
      c: pass  AC-1.txt is there
    Score: 100 (tier 1)
    Verify: passed (test -e AC-1.txt)
    Changed from COMMIT to COMMIT: 1 file
      - AC-1.txt
    Spent: 8 calls, cost unknown
    Gate (docs/reviews/feature/gate.json): complete

    Done. The verifiers confirm every criterion.
    "
  `);
  expect(JSON.parse(project.read("docs/reviews/feature/persist-report.json")).outcome).toBe("done");
  expect((await project.spar("gate")).exitCode).toBe(0);
});

test("it exits with 4 when nobody can vote, and with 3 for a single model", async () => {
  const loop = new Loop({ steps: [MEET] });
  for (const name of "bc") loop.set(`quota-${name}`);

  const stopped = await loop.project.spar("persist", "--criteria", "SPEC.md", "--yes");
  expect(stopped.exitCode).toBe(4);
  expect(stopped.stdout).toContain("spar persist --resume --reviewers a");

  const alone = await loop.project.spar("persist", "--resume", "--reviewers", "a");
  expect(alone.exitCode).toBe(3);
  expect(alone.stdout).toContain("Verify: untested");
});

test("bad flags and a dirty tree are refused, and nothing is written", async () => {
  const { project } = new Loop({ steps: [MEET] });
  await expectRefusal(project, ["persist"], 64, "There is no goal.");
  await expectRefusal(project, ["persist", "--resume", "--base", "main"], 64, "--base cannot be given with");
  await expectRefusal(project, ["persist", "x", "--guidance", "y"], 64, "--guidance needs --resume");
  await expectRefusal(project, ["persist", "x", "--max-time", "soon"], 64, "is no duration");
  project.write({ "mine.txt": "" });
  await expectRefusal(project, ["persist", "x", "--yes"], 65, "uncommitted changes");
});

test("it refuses what it could not finish before an implementer is started", async () => {
  const loop = new Loop({ steps: [MEET], files: { "prose.md": "Make it good.\n", "blank.md": "- AC-1:\n" } });
  const { project } = loop;
  await expect(loop.run({ criteria: "prose.md" })).rejects.toThrow("has no AC-n items and no list items");
  await expect(loop.run({ criteria: "blank.md" })).rejects.toThrow("does not say what AC-1 is");
  await expect(loop.run({ options: { reviewers: ["native"] } })).rejects.toThrow("no reviewer that spar can start");
  await expect(loop.resume()).rejects.toThrow("There is no run to resume on the branch feature.");
  project.write({ [STATE_FILE]: "{" });
  await expect(loop.resume()).rejects.toThrow("state.json cannot be read: it is not valid JSON");
  project.git("branch", "--move", "main", "dev");
  await expect(loop.run()).rejects.toThrow("No default branch");
  project.git("switch", "--quiet", "--detach");
  await expect(loop.run()).rejects.toThrow("HEAD is detached");
  project.git("config", "user.name", "");
  await expect(loop.run()).rejects.toThrow("git does not know who you are");
  expect(loop.prompts).toEqual([]);
});

test("--base names the branch that the change goes into, and criteria may be saved as UTF-16", async () => {
  const spec = Buffer.from("\uFEFF- AC-1: Part 1 works.\r\n- Part 2 (AC-2) too.\r\n", "utf16le");
  const loop = new Loop({ reviewers: "ab", steps: [MEET], files: { "SPEC.md": spec } });
  loop.project.git("branch", "--move", "main", "dev");
  expect(await loop.run({ options: { base: "dev" } })).toMatchObject({
    criteria: [{ text: "Part 1 works.", met: true }],
    gate: { state: "complete" },
  });
  expect(loop.announcements[0]).toContain("mentions AC-2, but no criterion has that id");
});

test("the example works offline, and its verifiers catch the first go at AC-2", () => {
  const example = fileURLToPath(new URL("../../../examples/persist/run.mjs", import.meta.url));
  const { status, stdout, stderr } = spawnSync(process.execPath, [example], {
    env: makeMachine().env,
    encoding: "utf8",
  });
  expect(status, stderr).toBe(0);
  expect(stderr).toContain("AC-2 not done (first fail, second fail, third fail). 1 of 2 met.");
  expect(stdout).toMatch(/Score: 100 \(tier 1\)[\s\S]*gate\.json\): complete/);
});

test.skipIf(lacksTerminal())(
  "on a terminal it asks for the goal, and the user edits and adds before accepting",
  async () => {
    const loop = new Loop({ reviewers: "ab", steps: [DRAFT, `${MEET}; echo done > AC-2.txt`] });
    const { screen, answer } = startInTerminal(loop.project, ["persist"]);

    await answer("What is to be built?", "Round refunds", "Enter");
    await answer("These are frozen", "Down", "Enter");
    await answer("Which one?", "Enter");
    await answer("AC-1", " Always.", "Enter");
    await answer("These are frozen", "Down", "Down", "Enter");
    await answer("The new criterion", "Zero stays zero.", "Enter");
    await answer("These are frozen", "Down", "Down", "Down", "Enter");
    await answer("The verify command", " && true", "Enter");
    await answer("These are frozen", "Enter");
    await waitUntil(() => /^exit \d/m.test(screen()));

    expect(screen()).toMatch(/Done\. [\s\S]*exit 0/);
    expect(loop.state).toMatchObject({
      goal: "Round refunds",
      verify: "test -e AC-1.txt && true",
      criteria: [{ text: "Refunds are rounded. Always." }, { id: "AC-2", text: "Zero stays zero." }],
    });
  },
);
