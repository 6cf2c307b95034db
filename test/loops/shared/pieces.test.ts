import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import tasksSchema from "../../../schemas/persist-tasks.schema.json" with { type: "json" };
import { defineFormat } from "../../../src/formats/format.ts";
import { commitAll, listDiffering, restoreFiles } from "../../../src/git/checkpoint.ts";
import { openRepository } from "../../../src/git/repository.ts";
import { readAnswer } from "../../../src/loops/shared/answer.ts";
import { callAgent } from "../../../src/loops/shared/call-agent.ts";
import { failureOfWork, findImplementers } from "../../../src/loops/shared/implementer.ts";
import { makeProject, type Project } from "../../helpers/project.ts";

function install({ machine }: Project, name: string, script = ""): void {
  fs.writeFileSync(path.join(machine.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

describe("the implementer", () => {
  test("is the first installed of codex, claude and gemini, unless the user configures or names one", () => {
    const project = makeProject({ change: null });
    const names = (preferred?: string) => findImplementers(project.host, preferred).map(({ name }) => name);
    expect(names).toThrow("No implementer is installed.");
    for (const name of ["gemini", "claude"]) install(project, name);
    expect(names()).toEqual(["claude"]);
    expect(() => names("codex")).toThrow("codex is not installed");
    expect(() => names("native")).toThrow('There is no implementer "native"');

    project.configure({
      implementers: [{ preset: "codex" }, { preset: "gemini" }, { preset: "command", argv: ["sh"] }],
    });
    expect(names()).toEqual(["gemini", "command"]);
    expect(names("claude")).toEqual(["claude", "gemini", "command"]);
  });

  test.each([
    ["says nothing", ":", undefined],
    ["crashes after talking", "echo working; exit 2", "failed"],
    ["is out of quota", "echo You have hit your usage limit. >&2; exit 1", "unavailable"],
  ])("as a command runs in the working tree, and one that %s is told apart", async (_, script, status) => {
    const project = makeProject({ change: null });
    const argv = ["sh", "-c", `cat "$0" "$1" > "$2/seen"; ${script}`, "{prompt}", "{schema}", "{workspace}"];
    project.configure({ implementers: [{ preset: "command", argv }] });
    const step = { instruction: "Do it.", body: "Now.", schema: { type: "object" }, cwd: project.root };

    const outcome = await callAgent(
      await openRepository(project.host),
      findImplementers(project.host)[0],
      { ...step, access: "write" },
      project.host,
    );

    expect(failureOfWork(outcome)?.status).toBe(status);
    expect(project.read("seen")).toMatch(/^Do it\.\n\nNow\.\{\s+"type": "object"/);
  });

  test("as agy may edit and run commands", async () => {
    const project = makeProject({ change: null });
    const events = [
      { event: "step_update", step_update: { state: "DONE", step_type: "tool", tool_name: "write_to_file" } },
      { event: "result", result: { status: "SUCCESS", response: "Edited." } },
    ];
    install(
      project,
      "agy",
      `echo "$@" > arguments\n${events.map((event) => `echo '${JSON.stringify(event)}'`).join("\n")}`,
    );
    const step = { instruction: "Do it.", body: "Now.", cwd: project.root };

    const outcome = await callAgent(
      await openRepository(project.host),
      findImplementers(project.host, "agy")[0],
      { ...step, access: "write" },
      project.host,
    );

    expect(outcome).toMatchObject({ status: "answered", answer: "Edited." });
    expect(project.read("arguments")).toContain("--dangerously-skip-permissions");
  });
});

test.each([
  ['Here:\n```json\n{"tasks": ["a"]}\n```', { status: "answered", value: { tasks: ["a"] } }],
  ['For example {"x": 1}. So: {"tasks": []}', { status: "answered", value: { tasks: [] } }],
  ['{"tasks": ["a"]} or {"tasks": ["b"]}', { status: "invalid_output", reason: "it gave two different answers" }],
  ['{"tasks": "a"}', { status: "invalid_output", reason: "tasks must be an array" }],
  ["No idea.", { status: "invalid_output" }],
])("the answer %j", (answer, expected) => {
  expect(readAnswer({ status: "answered", answer }, defineFormat(tasksSchema))).toMatchObject(expected);
});

describe("a checkpoint", () => {
  test("commits new, changed and deleted files, and nothing if there are none", async () => {
    const project = makeProject({ base: { ".gitignore": "*.log\n", "old.js": "" } });
    const repo = await openRepository(project.host);
    project.write({ "debug.log": "" });
    const head = project.git("rev-parse", "HEAD");
    expect([await commitAll(repo, "Nothing"), project.git("rev-parse", "HEAD")]).toEqual([{}, head]);

    project.write({ "새 폴더/결제.js": "new\n", "app.js": "", "old.js": null });
    expect([await commitAll(repo, "Work"), project.git("rev-parse", "HEAD^")]).toEqual([{}, head]);
    expect(project.git("status", "--porcelain", "--ignored")).toBe("!! debug.log");
  });

  test("is rejected, not an error, when git cannot add the work", async () => {
    const project = makeProject();
    project.git("init", "--quiet", "nested");
    const checkpoint = await commitAll(await openRepository(project.host), "Work");
    expect(checkpoint).toEqual({ refusal: expect.stringContaining("nested") });
  });

  test("can be gone back to, wholly or for some paths, without moving the branch", async () => {
    const project = makeProject({ base: { "a*.md": "frozen\n", "ab.md": "free\n" } });
    const repo = await openRepository(project.host);
    const head = project.git("rev-parse", "HEAD");
    project.write({ "a*.md": null, "ab.md": "edited\n", "new.md": "", "kept.md": "" });

    const only = await listDiffering(repo, head, ["a*.md", "new.md", "absent.md", "app.js"]);
    expect(only).toEqual(["a*.md", "new.md"]);
    await restoreFiles(repo, head, { only });
    expect(project.git("status", "--porcelain")).toBe("M ab.md\n?? kept.md");

    await restoreFiles(repo, "main", { keep: ["kept.md"] });
    expect(project.git("status", "--porcelain")).toBe("M  app.js\n?? kept.md");
    expect(project.git("rev-parse", "HEAD")).toBe(head);
  });

  test("is gone back to under its own ignore rules, whatever was done to them since", async () => {
    const project = makeProject({ base: { ".gitignore": ".env\nvendor/\n", "was-a-file": "" }, change: null });
    const source = project.git("rev-parse", "HEAD");
    const mine = { ".env": "mine", "lib/vendor/.gitignore": "mine", "lib/vendor/code": "mine" };
    const added = { hidden: "", "lib/.gitignore": "!vendor/\n*.log\n", "lib/a.log": "", "was-a-file/x": "" };
    project.commit({ "was-a-file": null, ".gitignore": "hidden\n", ...mine, ...added });
    project.git("init", "--quiet", "nested");

    await restoreFiles(await openRepository(project.host), source);
    expect(Object.keys({ ...mine, ...added }).filter((file) => project.exists(file))).toEqual(Object.keys(mine));
    expect(project.git("diff", "--name-only", source)).toBe("");
    expect(project.exists("nested/.git")).toBe(true);

    await restoreFiles(await openRepository(project.host), project.git("mktree"), { keep: [".env", "lib"] });
    expect(["app.js", ".env"].map((file) => project.exists(file))).toEqual([false, true]);
  });
});
