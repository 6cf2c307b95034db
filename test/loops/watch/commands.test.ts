import fs from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import tickSchema from "../../../schemas/jarvis-tick.schema.json" with { type: "json" };
import { waitUntil } from "../../helpers/executable.ts";
import { BUGGY } from "../../helpers/project.ts";
import { expectRefusal } from "../../helpers/refusal.ts";
import { makeDesk } from "./desk.ts";

const withoutClock = (text: string) => text.replace(/^\d\d:\d\d {2}/gm, "");

test("a tick frames its remarks, ends with a heartbeat, and saves its arguments as given", async () => {
  const desk = makeDesk();
  const { project } = desk;
  desk.script({
    findings: [{ claim: "add \x1b[2Jsubtracts.", failure_scenario: "add(1, 2)\nis -1", smallest_fix: "Use plus." }],
  });
  project.write(BUGGY);
  const first = await desk.jarvis("tick", "strength=강", "colour=red", "--debounce", "0s");
  expect(first.stderr).toMatch(/unknown argument "colour".*You write the code.*Reviewing your edits to app.js/s);
  expect(withoutClock(first.stdout)).toMatchInlineSnapshot(`
    "╭─🤖 JARVIS
    │ high  app.js:1
    │   add \\u001b[2Jsubtracts.
    │   add(1, 2) is -1
    ╰─🤖 JARVIS · The keyboard is yours.
    reviewed, 1 remark · next wake in 3m (active) · strength high · today 1 call, cost unknown
    "
  `);
  expect(project.read(".jarvis/args")).toBe("strength=강 colour=red debounce=0s\n");
  expect(project.read(".jarvis/status")).toMatch(
    /^state=watching next_wake=\d+ interval=active strength=high tick=\d+\n$/,
  );

  desk.script({ exitCode: 3, print: "" });
  project.write({ "b.js": "more\n", ".jarvis/args": `${project.read(".jarvis/args")} idle=never` });
  const second = await desk.jarvis("tick", "--json");
  expect(second).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/^Ignoring an argument saved.*"never"/) });
  expect(second.stderr).not.toContain("You write the code");
  expect(JSON.parse(second.stdout)).toMatchObject({
    action: "failed",
    trigger: "edit",
    next_wake_seconds: 360,
    findings: [],
  });
  expect(new Ajv().validate(tickSchema, JSON.parse(second.stdout))).toBe(true);
});

test("once reviews all uncommitted work, speaks every remark, and leaves no state", async () => {
  const desk = makeDesk();
  expect((await desk.jarvis("once")).stdout).toContain("no uncommitted work");
  desk.project.write(BUGGY);
  desk.script({ findings: [{ proposed_class: "note", claim: "An odd name." }] });
  expect(await desk.jarvis("once")).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("low  app.js:1") });
  desk.script({ print: "no" });
  expect(await desk.jarvis("once")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("not reviewed") });
  expect(desk.project.exists(".jarvis")).toBe(false);
});

test("once keeps the saved reviewers when it is given another setting", async () => {
  const desk = makeDesk();
  desk.project.configure({ reviewers: [desk.reviewer("a"), desk.reviewer("b")] });
  desk.project.write({ ".jarvis/args": "reviewers=b paths=lib\n", "src/a.js": "one\n" });
  expect((await desk.jarvis("once", "paths=src")).stderr).toContain("Started b.");
});

test("reset keeps the plan unless told yes, and never deletes the user's own files", async () => {
  const desk = makeDesk();
  await desk.tick();
  desk.project.write({ ".jarvis/plan.md": "plan", ".jarvis/checklist.md": "- [ ] a", ".jarvis/mine.txt": "" });
  const left = () => fs.readdirSync(desk.project.path(".jarvis")).sort();
  expect((await desk.jarvis("reset")).stdout).toContain("jarvis reset --yes");
  expect(left()).toEqual([".gitignore", "checklist.md", "mine.txt", "plan.md"]);
  await desk.jarvis("reset", "--yes");
  expect(left()).toEqual([".gitignore", "mine.txt"]);
});

test("bad input is refused before anything is written", async () => {
  const { project } = makeDesk();
  await expectRefusal(project, ["tick", "active=soon"], 64, "is not a duration", "jarvis");
  await expectRefusal(project, ["tick", "reviewers=nobody"], 65, "nobody", "jarvis");
  await expectRefusal(project, ["plan", "SHOP-12"], 65, "jarvis skill", "jarvis");
  project.configure({ reviewers: [{ preset: "native" }] });
  await expectRefusal(project, ["watch"], 65, "no reviewer");
});

test.each([
  ["file events", {}],
  ["polling", { JARVIS_POLL: "1" }],
])("watch notices an edit and a commit by %s, and Ctrl-C in a review loses nothing", async (_, env) => {
  const desk = makeDesk();
  const { project } = desk;
  Object.assign(project.env, env);
  const { child, output, finished } = desk.start(["watch", "debounce=0", "active=1h"]);
  await waitUntil(() => output.stdout.includes("nothing new"));
  expect(output.stderr.includes("jarvis polls")).toBe("JARVIS_POLL" in env);
  expect(project.read(".jarvis/status")).toContain(`pid=${child.pid}`);
  expect(await desk.jarvis("tick")).toMatchObject({
    exitCode: 65,
    stderr: expect.stringContaining(`pid ${child.pid}`),
  });
  project.write(BUGGY);
  await waitUntil(() => output.stdout.includes("1 remark"));
  desk.script({ waitFor: project.outside("never") });
  project.commit();
  await waitUntil(() => desk.packets.length === 2);
  child.kill("SIGINT");
  expect((await finished).exitCode).toBe(130);
  expect((await desk.jarvis("statusline")).stdout).toContain("stopped");
  expect(fs.readdirSync(project.outside("tmp"))).toEqual([]);
  desk.script({});
  expect(await desk.tick()).toMatchObject({ action: "reviewed", trigger: "commit" });
});
