import { expect, test } from "vitest";
import type { PersistReport } from "../../../src/formats/schemas/persist.ts";
import { Loop } from "./harness.ts";

const MEET = "echo done > AC-1.txt";

function isolatedBranches({ project }: Loop): string {
  return project.git("branch", "--list", "--format=%(refname:short)", "persist-*");
}

test("a commit of the user's during an attempt stops the run, and --resume goes on with it", async () => {
  const commit = "unset GIT_REFLOG_ACTION; git commit -q --allow-empty -m mine";
  const loop = new Loop({ reviewers: "ab", steps: [`${commit}; ${MEET}`] });
  expect(await loop.run()).toMatchObject({
    ending: "repository",
    details: [expect.stringContaining("HEAD has moved")],
  });
  expect(loop.subjects).toEqual(["mine"]);
  expect(await loop.resume()).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt"] });
});

test("an isolated run has the ignored dependencies, resumes from the user's checkout, and leaves a branch that passes the gate", async () => {
  const files = { ".gitignore": "node_modules\n", "node_modules/tool.sh": "echo ran > node_modules/ran\n" };
  const loop = new Loop({ reviewers: "ab", steps: [MEET], files });
  const { project } = loop;
  project.write({ "NEW.md": "- AC-1: Part 1 works.\n", ".gitignore": "node_modules\ndata\n", "data/private.csv": "" });
  const before = project.git("status", "--porcelain", "--branch");
  const start = ["persist", "--isolate", "--criteria", "NEW.md", "--verify", `sh ${project.root}/node_modules/tool.sh`];

  await project.spar(...start);
  const question = await project.json<PersistReport>(...start);
  const branch = isolatedBranches(loop);
  expect(question).toMatchObject({ ending: "criteria", isolation: { branch, worktree: expect.any(String) } });
  expect(question.next[0]?.argv).toContain(branch);
  expect((await project.ok("status")).stdout).toContain(`${branch} is unfinished`);

  const report = await project.json<PersistReport>("persist", "--resume", "--yes");
  expect(report).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt"], verify: { outcome: "passed" } });
  expect(report.isolation).toEqual({ branch });
  expect(report.gate?.file).toBe(project.path(`docs/reviews/${branch}/gate.json`));
  expect(JSON.parse(project.read(`docs/reviews/${branch}/persist-report.json`))).toEqual(report);
  expect(project.git("status", "--porcelain", "--branch")).toBe(before);
  expect(project.exists("node_modules/ran")).toBe(false);
  project.git("switch", "--quiet", branch);
  expect((await project.gate()).state).toBe("complete");
});

test("the criteria file is frozen in the worktree too, and a worktree with uncommitted work is kept", async () => {
  const loop = new Loop({ reviewers: "ab", steps: [`${MEET}; echo "- AC-1: Anything." > SPEC.md`] });
  const args = ["persist", "--isolate", "--criteria", "SPEC.md", "--verify", "echo left > over.txt", "--yes"];
  const { outcome, changed_files, isolation } = await loop.project.json<PersistReport>(...args);
  expect({ outcome, changed_files }).toEqual({ outcome: "done", changed_files: ["AC-1.txt"] });
  expect(loop.project.read(`${isolation?.worktree}/over.txt`)).toBe("left\n");
});

test("--resume takes the newer of this branch's run and an isolated one, unless --isolate says which", async () => {
  const { project } = new Loop({ reviewers: "ab", steps: [MEET] });
  expect((await project.spar("persist", "--resume", "--isolate")).stderr).toContain("no isolated run to resume");
  await project.spar("persist", "--criteria", "SPEC.md", "--isolate");
  await project.spar("persist", "--criteria", "SPEC.md");
  expect(await project.json("persist", "--resume")).not.toHaveProperty("isolation");
  expect(await project.json("persist", "--resume", "--isolate")).toHaveProperty("isolation");
});

test("an isolated start that is refused leaves no branch behind", async () => {
  const loop = new Loop({ steps: [MEET] });
  expect((await loop.project.spar("persist", "--isolate", "--criteria", "absent.md")).exitCode).toBe(65);
  expect(isolatedBranches(loop)).toBe("");
});

test("the printed command resumes its own run although a newer one waits, and so does --isolate in its worktree", async () => {
  const { project } = new Loop({ reviewers: "ab", steps: [MEET] });
  const start = ["persist", "--criteria", "SPEC.md", "--isolate", "--yes", "--verify", "pytset"];
  const { next, isolation } = await project.json<PersistReport>(...start);
  await project.spar(...start);
  const [, ...again] = next[1]?.argv ?? [];
  expect(await project.json(...again)).toMatchObject({ isolation });
  expect((await project.spar("persist", "--resume", "--branch", "nope")).exitCode).toBe(65);

  const args = ["persist", "--resume", "--isolate", "--verify", "true"];
  expect((await project.start(args, { cwd: isolation?.worktree }).finished).exitCode).toBe(0);
  expect(project.git("show", `${isolation?.branch}:AC-1.txt`)).toBe("done");
});
