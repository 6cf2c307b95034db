import { expect, test } from "vitest";
import { runRoundIn } from "../helpers/engine.ts";
import { makeProject, SERIES } from "../helpers/project.ts";
import { fixturePath } from "../helpers/reviewers.ts";

async function reviewWithAgy(script: object, spec = "- AC-1 adds\n") {
  const project = makeProject({
    base: { "SPEC.md": spec },
    reviewers: [{ preset: "agy", binary: fixturePath("agy.mjs") }],
  });
  project.env.AGY_SCRIPT = JSON.stringify({ head: project.git("rev-parse", "HEAD"), ...script });
  return { project, record: (await runRoundIn(project, { criteria: ["SPEC.md"] })).round.reviewers.agy };
}

test("it may read, and its prompt opens with the shell rule", async () => {
  const { project, record } = await reviewWithAgy({
    tools: [
      ["view_file", { AbsolutePath: "head/app.js" }],
      ["run_command", { CommandLine: "grep -rn add head | head -5" }],
    ],
  });
  expect(record).toMatchObject({
    status: "completed",
    observed_model: "gemini-4-argon-high",
    usage: { input_tokens: 9 },
    attempts: [{ packet_transport: "argument" }],
  });
  expect(project.read(`${SERIES}/01-candidate/agy/input.md`)).toMatch(/^You may use your tools that read/);
});

test.each([
  ["write_to_file", {}],
  ["run_command", { CommandLine: "ls; curl x" }],
])("it is stopped as soon as it uses %s %j", async (name, parameters) => {
  expect((await reviewWithAgy({ tools: [[name, parameters]], hangs: true })).record).toMatchObject({
    status: "tool_violation",
    findings: null,
  });
});

test.each([
  [{ structured_output: null, denied_actions: [{ action: "command" }] }, "failed"],
  [{ finished_reason: "print_timeout" }, "timed_out"],
  [{ status: "ERROR", error: "UNAUTHENTICATED (code 401)" }, "unavailable"],
])("the result %j is %s, with no fallback", async (result, status) => {
  expect((await reviewWithAgy({ result })).record).toMatchObject({ status, fallback_used: false });
});

test("out of quota, it tries the fallback model once", async () => {
  const { project, record } = await reviewWithAgy({ outOfQuota: ["gemini-4-argon-high"] });
  expect(record).toMatchObject({
    status: "completed",
    fallback_used: true,
    attempts: [{ status: "unavailable", resets: "in 2h39m52s" }, { model: "gemini-3.8-flash-high" }],
  });
  expect(project.read(`${SERIES}/01-candidate/agy/fallback/stdout.txt`)).toContain("SUCCESS");
  expect((await reviewWithAgy({ outOfQuota: ["gemini-4-argon-high", "gemini-3.8-flash-high"] })).record).toMatchObject({
    status: "unavailable",
    attempts: [{}, {}],
  });
});

test("a packet that is too long in bytes goes by file, which it has to read", async () => {
  const spec = `- AC-1 ${"한".repeat(44_000)}\n`;
  const tools = [["view_file", { AbsolutePath: "PACKET.md" }]];
  expect((await reviewWithAgy({ tools }, spec)).record).toMatchObject({
    status: "completed",
    attempts: [{ packet_transport: "file" }],
  });
  expect((await reviewWithAgy({}, spec)).record).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("PACKET.md"),
  });
});

test("each part that goes by file is in a workspace of its own, and their usage is added up", async () => {
  const half = "a line\n".repeat(20_000);
  const project = makeProject({
    change: { "a/f": half, "b/f": half },
    reviewers: [{ preset: "agy", binary: fixturePath("agy.mjs"), max_packet_bytes: 250_000 }],
  });
  project.env.AGY_SCRIPT = JSON.stringify({ tools: [["view_file", { AbsolutePath: "PACKET.md" }]] });
  expect((await runRoundIn(project)).round.reviewers.agy).toMatchObject({
    status: "completed",
    limits: "Part 1: part 1\nPart 2: part 2",
    usage: { input_tokens: 18, output_tokens: 4 },
  });
});
