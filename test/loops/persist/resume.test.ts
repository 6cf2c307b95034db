import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import type { PersistReport, PersistState } from "../../../src/formats/schemas/persist.ts";
import { nextStep } from "../../../src/loops/persist/next-step.ts";
import { isProcessAlive } from "../../../src/support/process-identity.ts";
import { waitUntil } from "../../helpers/executable.ts";
import { frozenPath, type Release, readFrozen } from "../../helpers/frozen.ts";
import { SERIES } from "../../helpers/project.ts";
import { Loop, STATE_FILE } from "./harness.ts";

const MEET = "echo done > AC-1.txt";

test("after kill -9 in each kind of step, --resume loses no work and repeats no finished step", async () => {
  // A script that gets here waits, the first time, for the test to kill spar.
  const pause = (at: string, rest = "sleep 60") =>
    `if [ ! -e "$CONTROL/at-${at}" ]; then echo $$ > "$CONTROL/at-${at}"; ${rest}; fi`;
  const untilKilled = (at: string) => pause(at, `until [ -e "$CONTROL/killed-${at}" ]; do sleep 0.02; done; exit 1`);
  const loop = new Loop({
    criteria: 2,
    steps: [`echo half > kept.txt; ${pause("implement")}`, MEET, "echo done > AC-2.txt"],
  });
  const { project, control } = loop;
  project.env.CONTROL = control;
  loop.hook("pre-commit", untilKilled("pre-commit"));
  loop.hook("post-commit", untilKilled("post-commit"));
  loop.set("before-c-AC-2", untilKilled("vote"));
  loop.set("before-c-final", untilKilled("final"));
  const verify = `[ -e AC-1.txt ] || exit 1; ${pause("verify")}; echo ran >> "$CONTROL/verified"`;
  const leftovers: string[] = [];

  let args = ["persist", "--criteria", "SPEC.md", "--verify", verify, "--yes"];
  for (const at of ["implement", "pre-commit", "post-commit", "verify", "vote", "final"]) {
    const { child, finished } = project.start(args);
    const isOnRecord = () => !["implement", "verify"].includes(at) || loop.state.processes.length > 0;
    const othersStarted = () => ({ vote: 6, final: 12 })[at] ?? 0;
    await waitUntil(
      () => project.exists(`${control}/at-${at}`) && isOnRecord() && loop.reviews.length >= othersStarted(),
      at,
    );
    const finalRound = `${SERIES}/01-candidate/round.json`;
    const completed = () =>
      project.exists(finalRound)
        ? Object.values(project.round("01-candidate").reviewers).filter(({ status }) => status === "completed")
        : [];
    if (at === "final") await waitUntil(() => completed().length === 2);
    if (at === "implement") expect((await project.spar("persist", "--resume")).stderr).toContain("already running");
    child.kill("SIGKILL");
    await finished;
    leftovers.push(...loop.state.processes);
    loop.set(`killed-${at}`);
    await waitUntil(() => !project.exists(".git/index.lock"));
    args = ["persist", "--resume"];
  }
  const report = await project.json<PersistReport>(...args);

  expect(report).toMatchObject({ outcome: "done", score: 100, gate: { state: "complete" } });
  expect(report.changed_files).toEqual(["AC-1.txt", "AC-2.txt", "kept.txt"]);
  expect(leftovers).toHaveLength(2);
  expect(leftovers.filter(isProcessAlive)).toEqual([]);
  expect(loop.prompts).toHaveLength(3);
  expect(loop.subjects).toEqual(["feat: implement AC-1", "feat: implement AC-2"]);
  expect(project.read(`${control}/verified`)).toBe("ran\nran\n");
  expect(loop.reviews.filter((line) => line.startsWith("a"))).toEqual(["a AC-1", "a AC-2", "a AC-2", "a final"]);
  expect((await project.status()).rounds.map(({ counted }) => counted)).toEqual([true, false]);
});

test("every step can be cut off between doing its work and saving, and nothing is committed or recorded twice", async () => {
  const byTask = `case $(cat "$PROMPT") in
    *"Turn the goal"*) echo '{"criteria": ["It works."], "verify_command": "test -e used.js"}' ;;
    *"can be split"*) echo '{"tasks": ["Build the left", "Build the right"]}' ;;
    *"Build the left"*) echo "BUG: it rounds" > AC-1.txt ;;
    *"Build the right"*) echo "SLOP a,b: pad is never called" > used.js ;;
    *"Fix the open defects"*) ${MEET} ;;
    *"Remove these items"*) rm -f AC-1.txt ;;
  esac`;
  const loop = new Loop({ reviewers: "ab", files: { ".jaekit/spar.toml": "[caps]\ncode = 4\n" }, steps: [byTask] });
  const cutOff = new Set<string>();
  const rename = fs.renameSync;
  const spy = vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    if (String(to).endsWith(STATE_FILE) && fs.existsSync(to)) {
      const [before, after] = [to, from].map((file): PersistState => JSON.parse(fs.readFileSync(file, "utf8")));
      const [was, is] = [before, after].map((state) => state && nextStep(state).do);
      const moment = `${was} ${before?.head.id}`;
      // A resumed run reads the gate again, which is no step of its own.
      if (was !== is && !(before?.gate && !after?.gate && is === "settle") && !cutOff.has(moment)) {
        cutOff.add(moment);
        throw new Error("cut off");
      }
    }
    rename(from, to);
  });
  onTestFinished(() => spy.mockRestore());
  const orNothing = (error: Error) => void expect(error.message).toBe("cut off");

  let report = await loop.start({ goal: "Make it work", deslop: true, options: { jobs: 2 } }).catch(orNothing);
  while (!report) report = await loop.resume().catch(orNothing);

  expect([...new Set([...cutOff].map((moment) => moment.split(" ")[0]))].sort().join(" ")).toBe(
    "accept commit conclude draft final-round implement list-slop merge open-final parallel send-back settle split try-verify undo-deslop verify vote weigh-deslop",
  );
  expect(report).toMatchObject({ outcome: "done", deslop: { status: "undone" }, gate: { state: "complete" } });
  expect(loop.subjects.map((subject) => subject.split(":")[0])).toEqual(["feat", "fix", "refactor", "revert"]);
  expect(loop.reviews.filter((line) => line === "b final")).toHaveLength(4);
  expect(loop.project.read("docs/reviews/feature/01-candidate/ledger.jsonl").trim().split("\n")).toHaveLength(3);
  expect(loop.project.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("a resumed run refuses the user's uncommitted edits, and follows their rebase", async () => {
  const loop = new Loop({ reviewers: "ab", steps: [MEET] });
  const { project } = loop;
  loop.set("quota-b");
  await loop.run();
  loop.set("quota-b", null);

  project.write({ "mine.txt": "not ready\n" });
  await expect(loop.resume()).rejects.toThrow("uncommitted changes that the run did not make");

  project.git("switch", "--quiet", "main");
  const base = project.commit();
  project.git("rebase", "--quiet", "main", "feature");
  expect(await loop.resume()).toMatchObject({ outcome: "done", base, changed_files: ["AC-1.txt"] });
});

test("what the user commits while the implementer is out of quota is theirs, even in a frozen file", async () => {
  const loop = new Loop({ reviewers: "ab", steps: ['echo "You have hit your usage limit." >&2; exit 1', MEET] });
  await loop.run();
  loop.project.commit({ ".jaekit/spar.toml": "[caps]\ncode = 9\n" });
  expect(await loop.resume()).toMatchObject({ outcome: "done", changed_files: [".jaekit/spar.toml", "AC-1.txt"] });
});

/** A loop on the branches that a release left, whose implementer meets the second criterion. */
function loopOnFrozen(release: Release): Loop {
  const loop = new Loop({ steps: ["echo done > AC-2.txt"] });
  const { project } = loop;
  project.git("switch", "--quiet", "--detach");
  project.git(
    "fetch",
    "--quiet",
    "--force",
    frozenPath(release, "persist/commits.bundle"),
    "refs/heads/*:refs/heads/*",
  );
  project.git("switch", "--quiet", "feature");
  return loop;
}

test("a state saved by version 0.1 is resumed, and fields that are not known are kept", async () => {
  const loop = loopOnFrozen("v0.1");
  const { project } = loop;
  const saved = JSON.parse(readFrozen(project, "v0.1", "persist/state.json"));
  project.write({ [STATE_FILE]: JSON.stringify({ ...saved, from_a_later_version: 1 }) });

  const report = await loop.resume();

  expect(report).toMatchObject({ outcome: "done", score: 100, changed_files: ["AC-1.txt", "AC-2.txt"] });
  expect(loop.prompts).toEqual([expect.stringMatching(/Meet AC-2[\s\S]*a voted fail on AC-2: zero is not handled/)]);
  expect(loop.state).toHaveProperty("from_a_later_version", 1);
});

test("an isolated run that 0.2 stopped at its budget is found, keeps its limits, and pays for no vote twice", async () => {
  const loop = loopOnFrozen("v0.2");
  const { project } = loop;
  const saved = readFrozen(project, "v0.2", "persist/state.json");
  const { branch }: PersistState = JSON.parse(saved);
  project.write({ ".git/config": project.read(".git/config") + readFrozen(project, "v0.2", "persist/git-config") });
  project.git("worktree", "add", "--quiet", project.git("config", `branch.${branch}.spar-persist`), branch);
  project.write({ [`.git/worktrees/${branch}/spar-persist/${branch}/state.json`]: saved });

  expect(await project.json("persist", "--resume")).toMatchObject({
    ending: "budget",
    calls: 4,
    isolation: { branch },
  });
  expect(await project.json("persist", "--resume", "--max-calls", "11")).toMatchObject({
    outcome: "done",
    calls: 11,
    changed_files: ["AC-1.txt", "AC-2.txt"],
    verify: { command: "test -e AC-1.txt", outcome: "passed" },
  });
  expect(loop.reviews).toEqual(["a AC-2", "a final", "b AC-2", "b final", "c AC-2", "c final"]);
  expect(project.git("log", "-1", "--format=%B", branch)).toContain("Signed-off-by: Test");
});
