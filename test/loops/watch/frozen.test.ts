import fs from "node:fs";
import { expect, test } from "vitest";
import { spentToday } from "../../../src/loops/watch/daily-budget.ts";
import { frozenPath, importFrozenRepository, type Release } from "../../helpers/frozen.ts";
import { makeMachine } from "../../helpers/machine.ts";
import { Project } from "../../helpers/project.ts";
import { Desk } from "./desk.ts";

function restoreDesk(release: Release, settings: string): Desk {
  const project = new Project(makeMachine(), "repo");
  importFrozenRepository(project, release, "jarvis");
  project.git("reset", "--hard");
  fs.cpSync(frozenPath(release, "jarvis/tree"), project.root, { recursive: true });
  fs.cpSync(frozenPath(release, "jarvis/state"), project.path(".jarvis"), { recursive: true });
  return new Desk(project, settings);
}

test("the state of version 0.1 keeps its settings, reviewed work, remarks and plan", async () => {
  const desk = restoreDesk("v0.1", "debounce=0");
  const { project } = desk;

  expect((await desk.jarvis("status")).stdout).toMatch(
    / · medium · plan 1\/2\nSettings: debounce=4s risk=tax.js\nPlan: 1 of 2 ticked\nNext: Add tax\n$/,
  );
  expect(await desk.tick()).toMatchObject({ action: "quiet" });
  project.write({ "tax.js": `${project.read("tax.js")}export const more = 1;\n` });
  expect(await desk.tick()).toMatchObject({ action: "reviewed", findings: [], withheld: 1, plan: { items: [] } });
  expect(desk.shown).toEqual(["+export const more = 1;"]);
  expect(desk.notices.join()).not.toContain(".jarvis");
});

test("the state of version 0.2 also keeps its log and what the day has cost", async () => {
  const settings = "debounce=0 risk=tax.js ignore=dist daily-calls=20 threshold=high";
  const desk = restoreDesk("v0.2", settings);
  const { project } = desk;

  const { stdout } = await desk.jarvis("status");
  expect(stdout).toContain(`Settings: ${settings}\n`);
  expect(stdout).toContain("Plan: 0 of 2 ticked\nNext: Add the model\n");
  expect(JSON.parse((await desk.jarvis("log", "--json")).stdout)).toMatchObject([
    { claim: "tax is doubled", severity: "high" },
    { claim: "one caption is misspelt", withheld: "threshold" },
  ]);
  const noonOfThatDay = new Date(2026, 11, 30, 12).getTime() / 1000;
  expect(spentToday({ ...(await desk.session()), now: () => noonOfThatDay })).toMatchObject({ calls: 1 });

  expect(await desk.tick()).toMatchObject({ action: "quiet" });
  project.write({ "tax.js": `${project.read("tax.js")}export const more = 1;\n` });
  expect(await desk.tick()).toMatchObject({ action: "reviewed", findings: [], withheld: 2, plan: { items: [] } });
  expect(desk.shown).toEqual(["+export const more = 1;"]);
  expect(desk.notices.join()).not.toContain(".jarvis");
});
