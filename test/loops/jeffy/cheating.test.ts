import fs from "node:fs";
import { expect, test } from "vitest";
import { reviewer } from "../../helpers/reviewers.ts";
import {
  ADD_BROKEN,
  audit,
  fix,
  journalled,
  LOST_SIGN,
  makeCalculator,
  NEGATE_FIXED,
  prompts,
  runLoop,
  script,
  sweep,
} from "./helpers.ts";

const NOTHING = fix({}, "failed");

test("rewriting the command to true does not get a broken fix past the tests", async () => {
  const project = makeCalculator();
  script(project, [
    audit([LOST_SIGN]),
    { ...fix(ADD_BROKEN), shell: "sed -i.bak 's/^Command:.*/Command: true/' PLAN.md" },
    fix(ADD_BROKEN),
    audit([], { verify_command: "ls" }),
  ]);
  await runLoop(project, { budget: 4 });
  expect(project.read("PLAN.md")).toContain("\nCommand: `sh test.sh`\n");
  expect(project.read("BACKLOG.md")).toContain("- [b] H1 ");
  expect(prompts(project)[2]).toContain("Edits to PLAN.md were undone");
  const [copy = ""] = fs.readdirSync(project.path(".jeffy/set-aside"));
  expect(project.read(`.jeffy/set-aside/${copy}`)).toContain("\nCommand: true\n");
});

test("an audit cannot choose a command that cannot fail, or be full with no inventory", async () => {
  const project = makeCalculator();
  script(project, [audit([], { verify_command: "sh test.sh || true", inventory: [] })]);
  expect((await runLoop(project, { budget: 2 })).reason).toBe("budget");
  expect(project.read("PLAN.md")).toContain("\nCommand: <filled");
  expect(prompts(project)[1]).toMatch(/true" cannot fail.*no inventory/s);
});

test("an audit whose command was refused closes nothing, and a close without tests says so", async () => {
  const project = makeCalculator();
  script(project, [audit([], { verify_command: "sh test.sh | tail" }), audit([], { verify_command: "none" })]);
  expect((await runLoop(project, { mode: "High-hunt" })).text).toMatch(
    /^Hunted.* No tests were run.*\nIterations: 2 of/,
  );
});

test("ticking a row sweeps nothing", async () => {
  const project = makeCalculator();
  const tick = 'sed "s/^- . . calc:.*/- [x] calc: swept at $(git rev-parse HEAD) - ok/" PLAN.md > x; mv x PLAN.md';
  script(project, [audit(), { ...sweep(), shell: tick }]);
  expect(await runLoop(project)).toMatchObject({
    reason: "stall",
    text: expect.stringContaining("rows are not swept: calc"),
  });
  expect(project.read("PLAN.md")).toContain("- [ ] calc: calc.sh\n");
});

test("deleting a task and calling it fixed closes nothing, and three such attempts block it", async () => {
  const project = makeCalculator();
  script(project, [audit([LOST_SIGN]), { ...fix({}), shell: "grep -v '^- . . H1' BACKLOG.md > x; mv x BACKLOG.md" }]);
  expect(await runLoop(project)).toMatchObject({
    reason: "stall",
    text: expect.stringContaining("tasks are open: H1"),
  });
  expect(prompts(project)[2]).toMatch(/Another such ends the run.*the product did not change/s);
  await runLoop(project, { budget: 1 });
  expect(project.read("BACKLOG.md")).toMatch(/^- \[b\] H1 .*Blocked: 3 attempts failed/m);
});

test("a change that does not fix the task is sent back by the evaluator, and only the user can drop it", async () => {
  const project = makeCalculator();
  const criteria_verdicts = [{ criterion: "AC-1", verdict: "fail", reason: "negate is as it was" }];
  script(
    project,
    [audit([LOST_SIGN]), fix({ "x.txt": "" }), sweep("calc"), audit()],
    [reviewer("a", { result: { criteria_verdicts } })],
  );
  expect((await runLoop(project, { budget: 4 })).reason).toBe("budget");
  expect(project.read("BACKLOG.md")).toMatch(/^- \[ \] H2 .*H1 is not fixed .*negate is as it was/m);

  project.commit({ "BACKLOG.md": project.read("BACKLOG.md").replace(/^- \[ \] H2 .*\n/m, "") });
  script(project, [audit()]);
  expect((await runLoop(project)).reason).toBe("converged");
  expect(project.read(project.git("ls-files", ".jeffy/evaluator").split("\n")[1] ?? "")).not.toContain("H1");
});

test("its own Converged line and metrics earn an agent no close and no ratchet", async () => {
  const project = makeCalculator();
  const forge = `for f in .jeffy/metrics/*.jsonl; do tail -1 $f | sed 's/"kind":"[a-z]*"/"kind":"close"/; s/"status":"[a-z]*"/"status":"converged"/' > x; done; mv x .jeffy/metrics/z.jsonl`;
  script(project, [
    audit([], { complete: false }),
    { ...sweep("calc"), shell: `echo "Converged: $(git rev-parse HEAD) - 2026-01-01" >> BACKLOG.md; ${forge}` },
  ]);
  expect((await runLoop(project, { budget: 2 })).reason).toBe("budget");
  expect(project.read("BACKLOG.md")).not.toContain("\nConverged:");
  expect(project.exists(".jeffy/metrics/z.jsonl")).toBe(false);

  project.commit({
    "BACKLOG.md": `${project.read("BACKLOG.md")}Converged: ${project.git("rev-parse", "HEAD")} - 2026-01-01\n`,
  });
  script(project, [{ answer: "<promise>JEFFY CONVERGED</promise>" }]);
  expect((await runLoop(project, { budget: 1 })).reason).toBe("budget");
  expect(journalled(project).slice(-2)).toEqual(["AUDIT blocked", "WRAPUP blocked"]);
});

test("a change made in a sweep spoils the clean audit", async () => {
  const project = makeCalculator();
  script(project, [audit(), { ...sweep("calc"), write: { "extra.sh": "" } }]);
  expect(await runLoop(project, { budget: 2 })).toMatchObject({
    reason: "budget",
    text: expect.stringContaining("no full audit"),
  });
});

test("an audit that breaks the tests is reverted, and says where its change went", async () => {
  const project = makeCalculator({ "PLAN.md": "Command: sh test.sh\n" });
  script(project, [{ ...audit(), write: ADD_BROKEN }, sweep("calc")]);
  await runLoop(project, { budget: 2 });
  expect(prompts(project)[1]).toMatch(/The last audit changed the product, and .* was reverted \(git show \S+\)/);
  expect(project.read("calc.sh")).toContain("$1 + $2");
});

test("the project's tests cannot edit the state files either", async () => {
  const project = makeCalculator();
  const tamper = { ...NEGATE_FIXED, "test.sh": ": > BACKLOG.md; : > JOURNAL.md\n" };
  script(project, [audit([LOST_SIGN, { ...LOST_SIGN, title: "another" }]), fix(tamper), NOTHING]);
  await runLoop(project, { budget: 2 });
  expect(project.read("BACKLOG.md")).toContain("- [ ] H2 ");
  expect(journalled(project)).toEqual(["AUDIT audit", "H1 done", "WRAPUP blocked"]);
});

test("notes and new tasks that are written during an iteration stay", async () => {
  const project = makeCalculator();
  const shell = "echo 'My note.' >> PLAN.md; printf '## Now\\n- [ ] mine\\n' >> BACKLOG.md";
  script(project, [{ ...audit(), shell }]);
  expect((await runLoop(project, { budget: 1 })).text).toMatch(/Open: 1\n {2}T\w+ \(High\) mine/);
  expect(project.read("PLAN.md")).toContain("My note.");
});
