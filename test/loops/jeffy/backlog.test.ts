import { expect, test } from "vitest";
import { expectRefusal } from "../../helpers/refusal.ts";
import { audit, fix, jeffy, journalled, makeCalculator, prompts, runLoop, script, sweep } from "./helpers.ts";

test("a first run asks before it takes a person's own backlog as tasks", async () => {
  const backlog = "# Ours\n\n## Later\n\n- [ ] drop the legacy table\n";
  const project = makeCalculator({ "BACKLOG.md": backlog });
  script(project, [audit()]);
  expect(await jeffy(project)).toMatchObject({
    exitCode: 5,
    stdout: expect.stringMatching(/did not write: "drop the legacy table".*## Proposed/s),
  });
  expect([prompts(project), project.read("BACKLOG.md")]).toEqual([[], backlog]);

  project.commit({ "BACKLOG.md": backlog.replace("Later", "Proposed") });
  expect((await jeffy(project, "1")).stdout).toMatch(/Open: 0\n.*Proposals: 1\n {2}1\. drop the legacy table\n/s);
});

test("an accepted proposal is carried out by the next run, without a question", async () => {
  const project = makeCalculator();
  script(project, [audit([], { proposals: ["Add divide?", "Add multiply?"] }), sweep("calc")]);
  await runLoop(project);
  expect((await jeffy(project, "accept")).stdout).toMatch(/^1\. Add divide\?\n2\. Add multiply\?\n/);
  await expectRefusal(project, ["accept", "1", "3"], 65, "no proposal 3", "jeffy");
  await expectRefusal(project, ["accept", "1", "x"], 64, "not the number of a proposal", "jeffy");
  await expectRefusal(project, ["accept", "headers", "--max-time", "soon"], 64, "is no duration", "jeffy");
  expect((await jeffy(project, "accept", "2")).stdout).toContain("Accepted as M1 (Medium): Add multiply?\n");

  script(project, [fix({ "greet.sh": "echo $(($1 * $2))\n" }), audit()]);
  expect(await jeffy(project)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("Proposals: 1\n  1. Add divide?\n"),
  });
  expect(journalled(project)).toContain("M1 done");
});

test("in a hunt an accepted proposal is a High, since nothing less is worked on", async () => {
  const project = makeCalculator({ "PLAN.md": "## Mode\nHigh-hunt\n", "BACKLOG.md": "## Proposed\n- one\n- two\n" });
  expect((await jeffy(project, "accept", "1", "2")).stdout).toMatch(/H1 \(High\): one\n.*H2 \(High\): two\n/);
  expect((await jeffy(project, "accept")).stdout).toContain("no proposals");
});
