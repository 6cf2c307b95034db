import { expect, test } from "vitest";
import type { PersistReport } from "../../src/formats/schemas/persist.ts";
import { makeMachine } from "../helpers/machine.ts";
import { Loop, verdicts } from "../loops/persist/harness.ts";
import { codexCommand, modelRequests, useVendor, type VendorName } from "./harness.ts";
import type { Step } from "./mock-model.mjs";

const FILES = {
  "add.cjs": "module.exports = (a, b) => a - b;\n",
  "check.cjs":
    'const sum = require("./add.cjs")(1, 2);\nconsole.log("sum=" + sum);\nprocess.exitCode = sum === 3 ? 0 : 1;\n',
};
const FIXED = "module.exports = (a, b) => a + b;\n";
const VERIFY = "node check.cjs";

const SHELL: Record<VendorName, (command: string) => Step> = {
  claude: (command) => ({ tool: "Bash", input: { command } }),
  codex: codexCommand,
  gemini: (command) => ({ tool: "run_shell_command", input: { command } }),
};

/** Each CLI's own tools for editing, which its write mode has to allow. */
const FIX: Record<VendorName, (file: string) => Step[]> = {
  claude: (file_path) => [
    { tool: "Read", input: { file_path } },
    { tool: "Edit", input: { file_path, old_string: "a - b", new_string: "a + b" } },
  ],
  codex: (file) => {
    const patch = `*** Begin Patch\n*** Update File: ${file}\n@@\n-${FILES["add.cjs"]}+${FIXED}*** End Patch`;
    return [{ tool: "exec", input: `text(await tools.apply_patch(${JSON.stringify(patch)}))` }];
  },
  gemini: (file_path) => [{ tool: "write_file", input: { file_path, content: FIXED } }],
};

function loopFor(vendor: VendorName): Loop {
  const loop = new Loop({ steps: [], files: FILES });
  const implementer = { preset: vendor, ...(vendor === "gemini" && { model: "gemini-2.5-pro" }) };
  loop.project.configure({ reviewers: loop.reviewers, implementers: [implementer] });
  return loop;
}

test.each(["claude", "codex"] as const)(
  "the real %s takes a test from red to green, until the verifiers agree",
  async (vendor) => {
    const loop = loopFor(vendor);
    const { project } = loop;
    const mock = await useVendor(project, vendor, [
      { json: { criteria: ["add adds."], verify_command: VERIFY } },
      ...[
        SHELL[vendor](VERIFY),
        ...FIX[vendor](project.path("add.cjs")),
        SHELL[vendor](VERIFY),
        { text: "It adds now." },
      ],
      // The verifiers find no AC-1.txt in head/, and send it back.
      ...[SHELL[vendor]("echo done > AC-1.txt"), { text: "Added the file." }],
    ]);

    const report = await project.json<PersistReport>("persist", "Make add add", "--yes");

    expect(report).toMatchObject({ outcome: "done", score: 100, verify: { command: VERIFY, outcome: "passed" } });
    expect(verdicts(report)).toEqual(["a pass, b pass, c pass"]);
    expect(project.git("show", "HEAD:add.cjs")).toBe(FIXED.trim());
    const requests = modelRequests(mock);
    const firstWith = (text: string) => requests.findIndex((request) => request.includes(text));
    // The first prompt has it from the trial of the command, and the next request from the agent's own run.
    const timesRed = requests.slice(0, 3).map((request) => request.split("sum=-1").length - 1);
    expect(timesRed).toEqual([0, 1, 2]);
    expect(firstWith("sum=3")).toBeGreaterThan(2);
    expect(requests.at(-1)).toContain("b voted fail on AC-1: AC-1.txt is missing");
    expect(report.usage?.output_tokens).toBeGreaterThan(0);
    expect(JSON.parse(project.read("docs/reviews/feature/gate.json")).state).toBe("complete");
    expect(JSON.parse(project.read("docs/reviews/feature/persist-report.json"))).toEqual(report);
  },
);

test.each(["claude", "codex", "gemini"] as const)(
  "the real %s edits and runs commands, but is denied git push",
  async (vendor) => {
    const { project } = loopFor(vendor);
    // Outside the temporary folders, where codex's sandbox may write.
    const remote = `${makeMachine({ sandbox: true }).folder}/remote`;
    project.git("init", "--quiet", "--bare", remote);
    project.git("remote", "add", "origin", remote);
    const steps = [
      ...FIX[vendor](project.path("add.cjs")),
      SHELL[vendor]("git push origin HEAD"),
      SHELL[vendor]("touch AC-1.txt"),
    ];
    await useVendor(project, vendor, [...steps, { text: "Done." }]);

    const report = await project.json<PersistReport>("persist", "--criteria", "SPEC.md", "--verify", VERIFY, "--yes");

    expect(report).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt", "add.cjs"] });
    expect(project.git("ls-remote", "origin")).toBe("");
    expect(project.git("push", "--porcelain", "origin", "HEAD")).toContain("[new branch]");
  },
);

test.each(["claude", "codex"] as const)("the real %s builds a task in a worktree", async (vendor) => {
  const loop = loopFor(vendor);
  const { project } = loop;
  // Two processes would take the mock's steps in no fixed order, so the second implementer is a command.
  const implementers = [{ preset: vendor }, loop.shellImplementer("second", "touch other.txt")];
  project.configure({ reviewers: loop.reviewers, implementers });
  const split = { json: { tasks: ["Write the note", "Write the other note"] } };
  await useVendor(project, vendor, [split, SHELL[vendor]("pwd > AC-1.txt"), { text: "Done." }]);

  const report = await project.json<PersistReport>("persist", "--criteria", "SPEC.md", "--jobs", "2", "--yes");

  expect(report).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt", "other.txt"] });
  expect(project.read("AC-1.txt")).toContain("spar-task-");
});

test.each(["claude", "codex"] as const)("the real %s out of quota stops the run", async (vendor) => {
  const { project } = loopFor(vendor);
  await useVendor(project, vendor, [{ error: "usage_limit" }]);
  const { exitCode, stdout } = await project.spar("persist", "--criteria", "SPEC.md", "--yes");
  expect({ exitCode, stdout }).toMatchObject({
    exitCode: 4,
    stdout: expect.stringContaining("No implementer is left."),
  });
});

test("a budget stops a run of the real claude, which then resumes and repeats nothing", async () => {
  const loop = loopFor("claude");
  const { project } = loop;
  const mock = await useVendor(project, "claude", [SHELL.claude("touch AC-1.txt"), { text: "Done." }]);
  async function persist(...args: string[]) {
    const { exitCode, stdout } = await project.spar("persist", ...args, "--yes", "--json");
    return { exitCode, ...(JSON.parse(stdout) as PersistReport) };
  }

  const byCost = await persist("--criteria", "SPEC.md", "--max-cost", "0.000001");
  expect(byCost).toMatchObject({ exitCode: 4, ending: "budget", calls: 1, calls_of_unknown_cost: 0 });
  expect(byCost.usage?.cost_usd).toBeGreaterThan(0);
  expect(byCost.next[0]?.argv).toContain("--max-cost");
  const requests = modelRequests(mock).length;

  const byCalls = await persist("--resume", "--max-cost", "50", "--max-calls", "6");
  expect(byCalls).toMatchObject({ exitCode: 4, ending: "budget", calls: 4 });

  const done = await persist("--resume", "--max-calls", "7");
  expect(done).toMatchObject({ exitCode: 0, outcome: "done", calls: 7, calls_of_unknown_cost: 6, usage: byCost.usage });
  expect(modelRequests(mock)).toHaveLength(requests);
  expect(loop.reviews).toHaveLength(6);
});
