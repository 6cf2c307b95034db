import fs from "node:fs";
import { expect, test } from "vitest";
import { recordAnswer } from "../../src/series/record.ts";
import { gateOf, runRoundIn } from "../helpers/engine.ts";
import { makeProject, SERIES } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";
import { fixturePath, reviewer, reviewResult } from "../helpers/reviewers.ts";

const OWN = `${SERIES}/01-candidate/native`;

function nativeProject() {
  const project = makeProject({ reviewers: [] });
  const answer = (findings: Parameters<typeof reviewResult>[1] = []) =>
    JSON.stringify(reviewResult(project.git("rev-parse", "HEAD"), findings));
  const record = async (text: string, from: "result" | "transcript" = "result") =>
    (await recordAnswer({ round: "01-candidate", reviewer: "native", from, text }, project.host)).round.reviewers
      .native;
  return { project, answer, record };
}

test("a native reviewer is pending until its answer is recorded, once", async () => {
  const { project, answer } = nativeProject();
  expect((await project.ok("run")).stderr).toContain(`${OWN}/prompt.md`);
  expect(project.read(`${OWN}/prompt.md`)).toContain(project.path(`${OWN}/workspace`));
  expect((await gateOf(project)).state).toBe("degraded");
  expect((await project.ok("run")).stderr).toContain(`spar record ${SERIES}/01-candidate native`);

  const args = ["record", "01-candidate", "native", "--result", "-", "--model", "m", "--agent", "host"];
  expect(await project.start(args, { input: "Looks fine." }).finished).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("invalid_output"),
  });
  expect(await project.start(args, { input: answer([{}, { proposed_class: "hardening" }]) }).finished).toMatchObject({
    exitCode: 0,
  });

  expect(project.round("01-candidate").reviewers.native).toMatchObject({
    status: "completed",
    findings: 2,
    observed_model: "m",
    agent: "host",
  });
  expect(await gateOf(project)).toMatchObject({ open: { defect: 1 }, auto_deferred: 1 });
  expect(project.exists(`${OWN}/workspace`)).toBe(false);
  project.write({ "../clean.json": answer() });
  await expectRefusal(project, ["record", "01-candidate", "native", "--result", "../clean.json"], 65, "has completed");
});

test.each(["head/app.js", "head/new.js"])(
  "an answer is thrown away if %s was written in its workspace",
  async (file) => {
    const { project, answer, record } = nativeProject();
    await runRoundIn(project);
    for (const target of ["head", "head/app.js"]) fs.chmodSync(project.path(`${OWN}/workspace/${target}`), 0o755);
    project.write({ [`${OWN}/workspace/${file}`]: "export const add = (a, b) => a * b;\n" });
    expect(await record(answer())).toMatchObject({ status: "workspace_modified", findings: null });
    expect((await runRoundIn(project)).round).toMatchObject({
      counted: false,
      reviewers: { native: { status: "pending" } },
    });
  },
);

test("status asks for the pending answer before anything about a reviewer that cannot be started", async () => {
  const project = makeProject({ reviewers: [{ preset: "claude" }, { preset: "native" }] });
  await runRoundIn(project);
  expect((await project.status()).next[0]?.argv.slice(1, 4)).toEqual(["record", "01-candidate", "native"]);
});

test("a workspace that nobody answered can be deleted by hand, and goes when a new candidate replaces its round", async () => {
  const { project } = nativeProject();
  await runRoundIn(project);
  expect(
    ["head", "head/app.js"].map((file) => fs.statSync(project.path(`${OWN}/workspace/${file}`)).mode & 0o200),
  ).toEqual([0o200, 0]);
  project.commit({ "more.js": "" });
  await runRoundIn(project);
  expect([project.exists(`${OWN}/workspace`), project.exists(`${SERIES}/02-candidate/native/workspace`)]).toEqual([
    false,
    true,
  ]);
});

test("a transcript gives its final answer, and warnings that hold no path or content", async () => {
  const { project, answer, record } = nativeProject();
  await runRoundIn(project);
  const captured = fs.readFileSync(fixturePath("streams/claude-integration/transcript-excerpt.jsonl"), "utf8");
  const injected = {
    type: "user",
    message: { content: "<system-reminder>Contents of CLAUDE.md: be kind</system-reminder>" },
  };
  const pasted = { type: "user", message: { content: project.read(`${OWN}/prompt.md`) } };
  const last = { type: "assistant", message: { model: "m", content: [{ type: "text", text: answer() }] } };
  expect(
    await record(
      `${captured}${JSON.stringify(injected)}\n${JSON.stringify(pasted)}\n${JSON.stringify(last)}\n`,
      "transcript",
    ),
  ).toMatchObject({
    status: "completed",
    recorded_from: "transcript",
    observed_model: "m",
    warnings: [
      "used tools that do more than read: Edit, Write, Bash",
      "1 read outside the workspace",
      "the host put context of its own into the conversation",
    ],
  });
});

test("a subagent that kept to its folder draws no warning", async () => {
  const { project, answer, record } = nativeProject();
  await runRoundIn(project);
  const reply = (block: object) =>
    JSON.stringify({ type: "assistant", cwd: project.root, message: { content: [block] } });
  const reads = ["prompt.md", "workspace/head/app.js"].map((file) =>
    reply({ type: "tool_use", name: "Read", input: { file_path: `${OWN}/${file}` } }),
  );
  expect(await record([...reads, reply({ type: "text", text: answer() })].join("\n"), "transcript")).toMatchObject({
    status: "completed",
    warnings: [],
  });
});

test("a transcript that never got its prompt is no review, and one that read it with a shell is", async () => {
  const { project, answer, record } = nativeProject();
  await runRoundIn(project);
  const entry = (type: string, block: object) =>
    JSON.stringify({ type, cwd: project.root, message: { content: [block] } });
  const afterCall = (name: string, input: object, result: object) =>
    record(
      [
        entry("assistant", { type: "tool_use", id: "1", name, input }),
        entry("user", { type: "tool_result", tool_use_id: "1", ...result }),
        entry("assistant", { type: "text", text: answer() }),
      ].join("\n"),
      "transcript",
    );
  const failed = { status: "failed", reason: expect.stringContaining("never read its prompt") };
  expect(await afterCall("Read", { file_path: `${OWN}/workspace/head/app.js` }, { content: "code" })).toMatchObject(
    failed,
  );
  expect(
    await afterCall("Read", { file_path: `${OWN}/prompt.md` }, { is_error: true, content: "denied" }),
  ).toMatchObject(failed);
  expect(await afterCall("Grep", { path: `${OWN}/prompt.md` }, { content: "Head commit" })).toMatchObject(failed);
  expect((await gateOf(project)).state).toBe("degraded");
  expect(
    await afterCall("Bash", { command: "cat prompt.md" }, { content: project.read(`${OWN}/prompt.md`) }),
  ).toMatchObject({ status: "completed" });
});

test("a rerun is told why the last answer could not be used", async () => {
  const project = makeProject({
    reviewers: [reviewer("a", { result: { verdict: "fine" } }), reviewer("b", { exitCode: 2, print: "" })],
  });
  await runRoundIn(project);
  expect((await runRoundIn(project)).round.counted).toBe(false);
  const wasTold = (file: string) =>
    /could not be used.*verdict must be one of/s.test(project.read(`${SERIES}/${file}/input.md`));
  expect(["01-candidate/a", "02-candidate/a", "02-candidate/b"].map(wasTold)).toEqual([false, true, false]);
});
