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
import { frozenPath, type Release, readFrozen } from "../../helpers/frozen.ts";
import { makeMachine } from "../../helpers/machine.ts";
import { Project } from "../../helpers/project.ts";
import { audit, jeffy, journalled, prompts, runLoop, script, sweep } from "./helpers.ts";

const frozen = (name: string) => fs.readFileSync(frozenPath("v0.1", `jeffy/${name}`), "utf8");

function cloneFrozen(release: Release): Project {
  const project = new Project(makeMachine(), "repo");
  project.git("clone", "--quiet", "--branch=main", frozenPath(release, "jeffy/commits.bundle"), ".");
  script(project, [audit()]);
  return project;
}

test("the state files of 0.1 are read, and a clone of its converged project ratchets", async () => {
  const project = cloneFrozen("v0.1");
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
  const project = cloneFrozen("v0.1");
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

test("a run that 0.2 stopped at its limit keeps its spending and its focus, and goes on with no new audit", async () => {
  const project = cloneFrozen("v0.2");
  writePrivateFile(await openProject(project.host), "memory.json", readFrozen(project, "v0.2", "jeffy/memory.json"));
  script(project, [sweep("calc"), audit()]);
  expect(
    readMetrics(project.root)
      .map((line) => JSON.stringify(line))
      .join("\n"),
  ).toBe(project.git("show", `HEAD:${project.git("ls-files", ".jeffy/metrics")}`));
  expect((await jeffy(project, "status")).stdout).toMatch(/Iterations: 2 of 8.*2 of 2 calls.*limit USD 5\.00/s);

  const { exitCode, stdout } = await jeffy(project, "--max-calls", "5", "--yes");
  expect({ exitCode, stdout }).toEqual({ exitCode: 0, stdout: expect.stringContaining("Cost: 5 of 5 calls") });
  expect(journalled(project).slice(0, 4)).toEqual(["AUDIT audit", "H1 done", "WRAPUP blocked", "SWEEP done"]);
  expect(prompts(project).at(-1)).toContain("the signs");
});
