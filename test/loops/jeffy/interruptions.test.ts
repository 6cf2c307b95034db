import fs from "node:fs";
import { expect, test, vi } from "vitest";
import { appendEntry } from "../../../src/loops/jeffy/state/journal.ts";
import { LOOP_STATE } from "../../../src/loops/jeffy/state/paths.ts";
import { identifyProcess, isProcessAlive } from "../../../src/support/process-identity.ts";
import { waitUntil } from "../../helpers/executable.ts";
import {
  audit,
  checkpoints,
  fix,
  jeffy,
  journalled,
  LOST_SIGN,
  makeCalculator,
  NEGATE_FIXED,
  prompts,
  runLoop,
  script,
  sweep,
} from "./helpers.ts";

const HUNT = { mode: "High-hunt" } as const;

test("a kill in the middle of a fix loses nothing: the next launch stops the agent, cancel mends the state files, and a run salvages", async () => {
  const project = makeCalculator();
  const hang = { ...fix(NEGATE_FIXED), shell: ": > BACKLOG.md; echo $$ > ../x; mv ../x ../agent; sleep 100" };
  script(project, [audit([LOST_SIGN]), hang]);
  const first = project.start(["--highs"], { executable: "jeffy" });
  await waitUntil(() => project.exists("../agent"));
  const agent = identifyProcess(Number(project.read("../agent")));
  expect(await jeffy(project, "--highs", "--yes")).toMatchObject({
    exitCode: 65,
    stderr: expect.stringContaining(`already running in this working tree, as process ${first.child.pid}`),
  });
  first.child.kill("SIGKILL");
  await first.finished;
  expect(isProcessAlive(agent)).toBe(true);
  expect((await jeffy(project, "--highs")).exitCode).toBe(5);
  await waitUntil(() => !isProcessAlive(agent));
  expect((await jeffy(project, "cancel")).stdout).toContain("iteration 2/5");

  script(project, [fix({ "regression.sh": "" }), audit()]);
  expect((await runLoop(project, HUNT)).reason).toBe("hunted");
  expect(journalled(project)).toEqual(["AUDIT audit", "SALVAGE salvage", "H1 done", "AUDIT audit", "WRAPUP hunted"]);
  expect(checkpoints(project)).toHaveLength(5);
  expect(project.git("show", "HEAD:calc.sh")).toContain("-$1");
});

// Every state file is replaced by a rename, so the moments before each rename are all the states that a kill can leave.
test("at every moment of a run the journal holds all earlier entries, and those of every commit and closed task", async () => {
  const stamp = { position: "iter 1/1", runId: "old", date: "2026-03-02" };
  const long = Array.from({ length: 54 }).reduce<string>(
    (text, _, at) => appendEntry(text, stamp, { item: `L${at}`, status: "done", task: "" }),
    "# Journal\n",
  );
  const project = makeCalculator({ "JOURNAL.md": long });
  script(project, [audit([LOST_SIGN]), fix(NEGATE_FIXED), audit()]);
  const read = (file: string) => (project.exists(file) ? project.read(file) : "");
  const moments: { entries: string[]; backlog: string; commits: string }[] = [];
  const rename = fs.renameSync;
  const spy = vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    const entries = (read("JOURNAL-archive.md") + read("JOURNAL.md")).match(/^## iter .*/gm) ?? [];
    moments.push({ entries, backlog: read("BACKLOG.md"), commits: read(".git/logs/HEAD") });
    rename(from, to);
  });
  await runLoop(project, HUNT).finally(() => spy.mockRestore());

  expect(moments.length).toBeGreaterThan(20);
  moments.forEach(({ entries, backlog, commits }, at) => {
    expect(entries).toEqual(expect.arrayContaining(moments[at - 1]?.entries ?? []));
    const text = entries.join("\n");
    for (const [, item, status] of commits.matchAll(/jeffy: iter \S+ (\S+) (\w+)/g))
      expect(text).toContain(`| ${item} | ${status}`);
    if (moments[at - 1]?.backlog.includes("\n- [ ] H1") && !backlog.includes("\n- [ ] H1"))
      expect(text).toContain("| H1 | done");
  });
  expect(journalled(project, "JOURNAL-archive.md")).toHaveLength(46);
  expect(journalled(project).slice(9)).toEqual(["H1 done", "ROTATION rotation", "AUDIT audit", "WRAPUP hunted"]);
});

test("Ctrl-C keeps the work in the tree, and leaves no run behind", async () => {
  const project = makeCalculator();
  script(project, [{ ...audit(), shell: "touch started; sleep 100" }]);
  const run = project.start([], { executable: "jeffy" });
  await waitUntil(() => project.exists("started"));
  run.child.kill("SIGINT");
  expect((await run.finished).exitCode).toBe(130);
  expect([project.exists("started"), project.exists(LOOP_STATE)]).toEqual([true, false]);
});

test("deleting the state file ends the run after the iteration", async () => {
  const project = makeCalculator();
  script(project, [{ ...audit([LOST_SIGN]), shell: `rm ${LOOP_STATE}` }]);
  expect(await runLoop(project)).toMatchObject({ reason: "cancelled", text: expect.stringContaining("Open: 1") });
  expect(project.exists(LOOP_STATE)).toBe(false);
});

test("an implementer that is out of quota ends the run, and costs its task no attempt", async () => {
  const project = makeCalculator();
  script(project, [audit([LOST_SIGN]), { shell: "echo 'You have hit your usage limit.' >&2; exit 1" }]);
  expect(await runLoop(project)).toMatchObject({
    reason: "implementer",
    text: expect.stringContaining("Iterations: 1 of 10"),
  });
  expect(prompts(project)).toHaveLength(2);
});

test("when a commit hook objects, the work is kept and its words reach the agent", async () => {
  const project = makeCalculator();
  project.write({ ".git/hooks/pre-commit": "#!/bin/sh\n! grep -H TODO greet.sh\n" });
  fs.chmodSync(project.path(".git/hooks/pre-commit"), 0o755);
  script(project, [
    audit([LOST_SIGN]),
    fix({ ...NEGATE_FIXED, "greet.sh": "# TODO\n" }),
    fix({ "greet.sh": "" }),
    sweep("calc"),
    audit(),
  ]);
  expect((await runLoop(project)).reason).toBe("converged");
  expect(prompts(project)[2]).toMatch(/a commit hook refuses.*greet\.sh:# TODO/s);
  expect(project.git("show", "HEAD:calc.sh")).toContain("-$1");
});

test("a verify command that hangs is cut off, and counts as red", async () => {
  const project = makeCalculator();
  const shell = `sed 's/verify_timeout_seconds: 0/verify_timeout_seconds: 1/' ${LOOP_STATE} > ../x; mv ../x ${LOOP_STATE}`;
  script(project, [{ ...audit([LOST_SIGN]), shell }, fix({ "test.sh": "sleep 100\n" })]);
  await runLoop(project, { budget: 2 });
  expect(project.read("JOURNAL.md")).toMatch(/was reverted .*timed-out/);
});

test("files that a person edited on Windows are followed, and keep their text", async () => {
  const crlf = (text: string) => text.replaceAll("\n", "\r\n");
  const backlog = crlf(
    "\uFEFF## Now\n\nMy note.\n- [ ] H4 (High, runtime, x): negate\n  More on it.\n\n## Ideas\n- [ ] not a task",
  );
  const plan = crlf(
    "# Ours\n## Surface inventory\n- [ ] calc: `calc.sh`\nA note.\n## Verify command\nCommand: sh test.sh\n## Extra\nKeep me.\n",
  );
  const project = makeCalculator({
    "BACKLOG.md": backlog,
    "PLAN.md": plan,
    "JOURNAL.md": crlf("## iter 1/1 | r | d | AUDIT | audit\n"),
  });
  script(project, [fix(NEGATE_FIXED), sweep("calc")]);
  await runLoop(project, { budget: 2 });
  expect(project.read("BACKLOG.md")).toBe(backlog.replace(/- \[ \] H4.*\r\n/, ""));
  expect(
    project
      .read("PLAN.md")
      .replace(/\[x\] calc: .*\(files: (.*)\)/, "[ ] calc: $1")
      .replace(/\r\nVerify duration: .*\r\n/, ""),
  ).toBe(plan);
  expect(project.read("JOURNAL.md")).not.toMatch(/(?<!\r)\n/);
});
