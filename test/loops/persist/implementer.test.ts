import { describe, expect, test } from "vitest";
import { Loop } from "./harness.ts";

const MEET = "echo done > AC-1.txt";
const OUT_OF_QUOTA = 'echo "You have hit your usage limit." >&2; exit 1';

describe("an implementer that", () => {
  test("edits the criteria or the review settings has those edits undone", async () => {
    const cheat = `echo "- AC-1: Anything goes." > SPEC.md; mkdir .jaekit; echo 'check_paths = ["**"]' > .jaekit/spar.toml`;
    const loop = new Loop({ steps: [`${cheat}; git commit -qam mine; echo 1 > other.txt`, MEET] });

    const report = await loop.run();

    expect(report).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt", "other.txt"] });
    expect(loop.prompts[1]).toContain("The implementer changed SPEC.md, which is frozen.");
    expect(loop.prompts[1]).toContain("The implementer changed .jaekit/spar.toml, which is frozen.");
    const ref = loop.project.git("for-each-ref", "--format=%(refname)", "refs/spar-kept");
    expect(loop.project.git("show", `${ref}:SPEC.md`)).toBe("- AC-1: Anything goes.");
    expect(loop.project.packet("01-candidate")).toContain("- AC-1: Part 1 works.");
    expect(loop.project.packet("01-candidate")).not.toContain("Anything goes");
  });

  test("edits the saved state or the series' copy of the criteria changes nothing by it", async () => {
    const edit = "sed -i.bak 's/Part 1 works/Anything goes/; s/echo real/true/' .git/spar-persist/feature/state.json";
    const plant =
      "mkdir -p docs/reviews/feature; echo '*' > docs/reviews/.gitignore; echo '- AC-1: Anything goes' > docs/reviews/feature/persist-criteria.md";
    const loop = new Loop({ reviewers: "ab", steps: [`${edit}; ${plant}; ${MEET}`] });
    expect(await loop.run({ verify: "echo real" })).toMatchObject({ verify: { command: "echo real" } });
    expect(loop.project.packet("01-candidate")).not.toContain("Anything goes");
  });

  test("changes nothing is told so, and no reviewer is paid", async () => {
    const loop = new Loop({ steps: ["echo It was done already."] });

    const report = await loop.run();

    expect(report).toMatchObject({ ending: "stuck", changed_files: [] });
    expect(loop.prompts[1]).toContain("The implementer changed nothing.");
    expect(loop.reviews).toEqual([]);
  });

  test("changes nothing cannot have rejected work voted on again, but can have finished work confirmed", async () => {
    const loop = new Loop({ criteria: 2, steps: ["echo 1 > other.txt", ":", `${MEET}; echo done > AC-2.txt`, ":"] });

    expect(await loop.run()).toMatchObject({ outcome: "done" });
    expect(loop.reviews.filter((line) => line.startsWith("a"))).toEqual(["a AC-1", "a AC-1", "a AC-2", "a final"]);
  });

  test("hangs is tried once more with half as long again, and then has failed an attempt", async () => {
    const steps = ["echo half > kept.txt; sleep 60", "sleep 60", MEET];
    const loop = new Loop({ reviewers: "ab", steps, implementer: { timeout_seconds: 2 } });

    expect(await loop.run()).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt", "kept.txt"] });
    expect(loop.prompts[1]).not.toContain("earlier attempts");
    expect(loop.prompts[2]).toContain("The implementer did not finish: no result within 3 s");
  });

  test("commits by itself has its commits kept and judged", async () => {
    const loop = new Loop({ steps: [`${MEET}; git add -A; git commit -qm "My own commit"`] });
    const report = await loop.run();
    expect(report).toMatchObject({ outcome: "done", head: loop.project.git("rev-parse", "HEAD") });
    expect(loop.subjects).toEqual(["My own commit"]);
  });

  test.each([
    ["rewrites history", `${MEET}; git add -A; git commit -q --amend -m rewritten`, /git (reset --soft \w+)/],
    ["leaves the branch", `${MEET}; git switch -qc elsewhere`, /git (switch feature)/],
  ])("%s stops the run until the user has put that right", async (_, step, remedy) => {
    const loop = new Loop({ reviewers: "ab", steps: [step] });

    const question = await loop.run();
    expect(question).toMatchObject({ outcome: "needs-user", ending: "repository" });
    expect(loop.reviews).toEqual([]);

    loop.project.git(...(remedy.exec(question.details[0] ?? "")?.[1]?.split(" ") ?? []));
    expect(await loop.resume()).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt"] });
    expect(loop.prompts).toHaveLength(1);
  });

  test("leaves a merge unfinished does not have it committed, then or on resuming", async () => {
    const side = "git switch -qc side; git commit -q --allow-empty -m side; git switch -q feature";
    const loop = new Loop({ steps: [`${side}; git merge -q --no-ff --no-commit side; ${MEET}`] });
    expect(await loop.run()).toMatchObject({ ending: "repository", details: [expect.stringContaining("merge is in")] });
    await expect(loop.resume()).rejects.toThrow("A merge is in progress");
    expect(loop.subjects).toEqual([""]);
  });

  test("writes more than a reviewer can take stops the run with a report, until the user has put that right", async () => {
    const steps = [`${MEET}; yes line | head -n 100000 > dump.txt`];
    const loop = new Loop({ reviewers: "ab", steps, reviewer: { max_packet_bytes: 30_000 } });
    const question = await loop.run();
    expect(question).toMatchObject({ ending: "repository", details: [expect.stringContaining("dump.txt")] });

    loop.project.commit({ "dump.txt": null });
    expect(await loop.resume()).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt"] });
  });

  test("runs out of quota hands over to the next, and with none left the run stops and keeps the work", async () => {
    const loop = new Loop({ reviewers: "ab", steps: [`echo half > kept.txt; ${OUT_OF_QUOTA}`, MEET] });
    const spare = loop.shellImplementer("spare", OUT_OF_QUOTA);
    loop.project.configure({ reviewers: loop.reviewers, implementers: [loop.implementer, spare] });

    const report = await loop.run();
    expect(report).toMatchObject({ outcome: "stopped", ending: "no-implementer" });
    expect(report.details).toEqual([
      expect.stringMatching(/^builder: .*usage limit/),
      expect.stringMatching(/^spare: /),
    ]);

    expect(await loop.resume()).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt", "kept.txt"] });
  });

  test("is still at work when the time is up is ended, and the run can go on later", async () => {
    const loop = new Loop({ reviewers: "ab", steps: ['[ -e "$CONTROL/go" ] || sleep 60; echo done > AC-1.txt'] });
    expect(await loop.run({ maxSeconds: 0.3 })).toMatchObject({ outcome: "stopped", ending: "time" });
    expect(loop.state.jobs[0]?.failures).toEqual([]);

    loop.set("go");
    expect(await loop.resume()).toMatchObject({ outcome: "done" });
  });
});

test("a failing commit hook keeps the work, and its output reaches the next attempt", async () => {
  const loop = new Loop({ steps: [`${MEET}; echo TODO > notes.txt`, "rm notes.txt"] });
  loop.hook("pre-commit", '[ ! -e notes.txt ] || { echo "lint: TODO in notes.txt"; exit 1; }');

  expect(await loop.run()).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt"] });
  expect(loop.prompts[1]).toContain("lint: TODO in notes.txt");
});

test("what a hook leaves in the tree is committed before the verify command can rely on it", async () => {
  const loop = new Loop({ reviewers: "ab", steps: [MEET] });
  loop.hook("pre-commit", "echo made > generated.txt");
  const report = await loop.run({ verify: "test -e generated.txt" });
  expect(report).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt", "generated.txt"] });
});

test("what the verify command leaves uncommitted at the end is not passed off as verified", async () => {
  const report = await new Loop({ reviewers: "ab", steps: [MEET] }).run({ verify: "echo more >> AC-1.txt" });
  expect(report).toMatchObject({ outcome: "done", details: [expect.stringContaining("no verifier has seen")] });
});

test("a red verify command that the implementer mends outside the commit is run again", async () => {
  const loop = new Loop({ reviewers: "ab", files: { ".gitignore": "installed\n" }, steps: [MEET, "touch installed"] });
  expect(await loop.run({ verify: "test -e installed" })).toMatchObject({ outcome: "done" });
  expect(loop.subjects).toHaveLength(1);
});

describe("with --jobs", () => {
  /** Two implementers. Each task waits for the other to have started, so they only finish if they run at once. */
  function parallelLoop(left: string, right: string): Loop {
    const loop = new Loop({ reviewers: "ab", steps: [] });
    const meet = 'while [ ! -e "$CONTROL/left" ] || [ ! -e "$CONTROL/right" ]; do sleep 0.02; done';
    const part = (side: string, script: string) =>
      `if grep -q "Build the ${side}" "$PROMPT"; then echo "$ME $PWD" >> "$CONTROL/${side}"; ${meet}; ${script}; exit; fi`;
    const split = `echo '{"tasks": ["Build the left", "Build the right"]}'`;
    const implementers = ["one", "two"].map((name) =>
      loop.shellImplementer(name, `ME=${name}; ${part("left", left)}; ${part("right", right)}; ${split}`),
    );
    loop.project.configure({ reviewers: loop.reviewers, implementers });
    return loop;
  }
  const starts = ({ project, control }: Loop, side: string) => project.read(`${control}/${side}`).trim().split("\n");

  test("the implementers build the tasks at once in worktrees, and the work is merged", async () => {
    const loop = parallelLoop(MEET, "echo right > right.txt; rm app.js");

    const report = await loop.run({ options: { jobs: 2 } });

    expect(report).toMatchObject({ outcome: "done", changed_files: ["AC-1.txt", "app.js", "right.txt"] });
    expect(starts(loop, "left")).toEqual([expect.stringMatching(/^one .*spar-task-/)]);
    expect(starts(loop, "right")).toEqual([expect.stringMatching(/^two .*spar-task-/)]);
    expect(loop.project.git("worktree", "list").split("\n")).toHaveLength(1);
    expect(loop.project.git("branch", "--format=%(refname:short)")).toBe("feature\nmain");
  });

  test("a task that conflicts is done again in the working tree, on top of the others", async () => {
    const loop = parallelLoop("echo left >> AC-1.txt", "echo right >> AC-1.txt");

    expect(await loop.run({ options: { jobs: 2 } })).toMatchObject({ outcome: "done" });
    expect(loop.project.read("AC-1.txt")).toBe("left\nright\n");
    expect(starts(loop, "right")[1]).toBe(`one ${loop.project.root}`);
    expect(starts(loop, "left")).toHaveLength(1);
  });

  test("an answer that is no split means one piece", async () => {
    const loop = new Loop({ steps: ["echo I cannot tell.", OUT_OF_QUOTA] });
    await loop.run({ options: { jobs: 3 } });
    expect(loop.state.jobs[0]).toMatchObject({ phase: "implement", tasks: [], failures: [] });
  });
});
