import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { holdAppeals } from "../src/series/appeal/hold.ts";
import { runRoundIn, triageIn } from "./helpers/engine.ts";
import { binPath } from "./helpers/executable.ts";
import { makeMachine } from "./helpers/machine.ts";
import { makeProject } from "./helpers/project.ts";
import { reviewer } from "./helpers/reviewers.ts";

const example = (file: string) => fileURLToPath(new URL(`../examples/${file}`, import.meta.url));
const runsExamples = { preset: "command", argv: [process.execPath, example("reviewer/run-examples.mjs"), "{prompt}"] };

test("the demo goes from a blocked gate, past a lost appeal, to a complete one, with no model CLI", () => {
  const { status, stdout } = spawnSync(process.execPath, [binPath("spar"), "demo"], {
    env: makeMachine().env,
    encoding: "utf8",
  });
  expect(stdout.split("\n$ spar ").slice(1)).toEqual(
    [
      /^run .*--purpose.*major defect.*shipping\(50\) gives 5, but AC-2 asks for 0.*advisory minor defect.*label\(80\)/s,
      /^gate\nblocked\n.*examples-F1 is open \(major\).*examples-F2 is advisory/s,
      /^triage examples-F1 reject.*not closed yet/s,
      /^appeal\n.*lost its appeal to examples: shipping\(50\) gives 5/s,
      /^gate\nblocked\n/,
      /^run\n(?=.*examples-F1 \(major defect\) is fixed)(?=.*examples-F2 \(minor defect\) is present).*0 findings/s,
      /^triage --fixed\n01-candidate\/examples-F1: fixed in \w+ \(rechecked\)\n$/,
      /^gate\ncomplete\n.*examples-F2 is advisory/s,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(status).toBe(0);

  const [, shown = ""] = /```text\n(.*?)\n```/s.exec(fs.readFileSync(example("../README.md"), "utf8")) ?? [];
  const printed = stdout.split("\n");
  for (const line of shown.split("\n")) {
    expect(printed, "the README shows real lines, in their order").toContain(line);
    printed.splice(0, printed.indexOf(line) + 1);
  }
});

test("the example reviewer reports what the code really does, and approves nothing without examples", async () => {
  const project = makeProject({
    base: {
      "SPEC.md": "## Adding\n\n- **AC-7** In `add.mjs`: `add(2, 3)` gives `5`\n",
      "add.mjs": "export const add = (a, b) => a + b;\n",
    },
    change: { "add.mjs": "\nexport const add = (a, b) => a * b;\n" },
    reviewers: [runsExamples],
  });
  expect((await project.run()).reviewers.command).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("no example"),
  });
  expect((await project.run("--criteria", "SPEC.md")).findings).toMatchObject([
    {
      class: "defect",
      severity: "major",
      location: "head/add.mjs:2",
      link: "AC-7",
      regression: "yes",
      claim: "add(2, 3) gives 6, but AC-7 asks for 5.",
    },
  ]);
});

test("the example reviewer judges appeals and fixes by running the example, whoever reported the defect", async () => {
  const claims = ["add(2, 3)", "add(2, 2)", "add(9, 9)"].map((call, index) => ({
    claim: `${call} is wrong.`,
    failure_scenario: `Call ${call} of add.mjs.`,
    link: index === 0 ? "AC-1" : "AC-2",
  }));
  const project = makeProject({
    base: { "SPEC.md": "- **AC-1** `add.mjs`: `add(2, 3)` gives `5`\n- **AC-2** `add.mjs`: `add(2, 2)` gives `4`\n" },
    change: { "add.mjs": "export const add = (a, b) => a * b;\n" },
    reviewers: [reviewer("a", { findings: claims })],
  });
  await runRoundIn(project, { criteria: ["SPEC.md"], purpose: "- Rechecks on: nothing\n# Appeal" });
  for (const id of ["a-F1", "a-F2", "a-F3"])
    await triageIn(project, "01-candidate", id, { disposition: "reject", evidence: "no" });
  project.configure({ reviewers: [{ ...runsExamples, name: "a", required: true }] });
  const { appeals } = await holdAppeals({}, project.host);
  expect(appeals.map(({ verdict }) => verdict)).toEqual(["present", "mistaken", "unknown"]);

  project.commit({ "add.mjs": "export const add = (a, b) => a ** b;\n" });
  const { round } = await runRoundIn(project);
  expect(round.reviewers.a?.rechecks?.[0]).toMatchObject({ verdict: "present", reason: "add(2, 3) gives 8." });
});
