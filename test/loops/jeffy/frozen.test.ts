// These files were written by version 0.1. Every later version must read them; never regenerate them.
import fs from "node:fs";
import { expect, test } from "vitest";
import { onStop } from "../../../src/loops/jeffy/hook.ts";
import { writePrivateFile } from "../../../src/loops/jeffy/memory.ts";
import { openProject } from "../../../src/loops/jeffy/project.ts";
import { readTasks } from "../../../src/loops/jeffy/state/backlog.ts";
import { hasAudit } from "../../../src/loops/jeffy/state/journal.ts";
import { readMetrics } from "../../../src/loops/jeffy/state/metrics.ts";
import { LOOP_STATE } from "../../../src/loops/jeffy/state/paths.ts";
import { readPlan } from "../../../src/loops/jeffy/state/plan.ts";
import { makeMachine } from "../../helpers/machine.ts";
import { Project } from "../../helpers/project.ts";
import { fixturePath } from "../../helpers/reviewers.ts";
import { audit, journalled, runLoop, script } from "./helpers.ts";

const frozenPath = (name: string) => fixturePath(`frozen/v0.1/jeffy/${name}`);
const frozen = (name: string) => fs.readFileSync(frozenPath(name), "utf8");

function cloneFrozen(): Project {
  const project = new Project(makeMachine(), "repo");
  project.git("clone", "--quiet", "--branch=main", frozenPath("commits.bundle"), ".");
  script(project, [audit()]);
  return project;
}

test("the state files of 0.1 are read, and a clone of its converged project ratchets", async () => {
  const project = cloneFrozen();
  expect(readPlan(frozen("PLAN.md"))).toMatchObject({
    command: "sh test.sh",
    verifySeconds: 1,
    rows: [{ name: "calc", state: "swept", scope: "calc.sh" }],
  });
  expect(readTasks(frozen("BACKLOG.md"))).toMatchObject([{ id: "L1", severity: "Low", isBlocked: true }]);
  expect(hasAudit(frozen("JOURNAL.md"))).toBe(true);
  expect(
    readMetrics(project.root)
      .map((line) => `${JSON.stringify(line)}\n`)
      .join(""),
  ).toBe(frozen("metrics.jsonl"));
  expect((await runLoop(project)).ending).toEqual({ reason: "ratchet", isUnevaluated: false });
});

test("a chat that 0.1 left in the middle of an audit goes on", async () => {
  const project = cloneFrozen();
  const opened = await openProject(project.host);
  writePrivateFile(opened, "memory.json", frozen("memory.json"));
  const state = frozen("jeffy-loop.local.md")
    .replace(/\/home\/user.*/, writePrivateFile(opened, "prompt.md", "The rules."))
    .replace("max_wall_clock_seconds: 7200", "max_wall_clock_seconds: 0");
  project.write({ [LOOP_STATE]: state, ".git/info/exclude": LOOP_STATE });
  const lastMessage = `${JSON.stringify(audit().answer)} <promise>JEFFY CONVERGED</promise>`;
  const event = { sessionId: "be5c5401-0000-4000-8000-000000000001", lastMessage, transcriptPath: "" };
  expect(await onStop(event, project.host)).toEqual({ systemMessage: expect.stringMatching(/Converged: .*1 of 8/s) });
  expect(journalled(project).slice(-3)).toEqual(["WRAPUP converged", "AUDIT audit", "WRAPUP converged"]);
});
