import fs from "node:fs";
import { describe, expect, test } from "vitest";
import type { PersistReport } from "../../src/formats/schemas/persist.ts";
import { findExecutable } from "../../src/support/executable.ts";
import { lacks, lacksSandbox } from "../helpers/machine.ts";
import { BUGGY, type Files, makeProject, type Project } from "../helpers/project.ts";
import { reviewResult } from "../helpers/reviewers.ts";
import { Loop } from "../loops/persist/harness.ts";
import { modelRequests, useMock } from "./harness.ts";
import type { Mock, Step } from "./mock-model.mjs";
import { hasOnlyLoopback, installOpencode, LOCAL_MODEL, localProvider, useLocalModel } from "./opencode-harness.ts";

const RIPGREP = findExecutable("rg", process.env);
const REVIEWER = { preset: "opencode", model: LOCAL_MODEL, max_packet_bytes: 110_000 };
const KEY = "dummy-key-for-opencode";

const read = (filePath: string): Step => ({ tool: "read", input: { filePath } });
const bash = (command: string): Step => ({ tool: "bash", input: { command, description: "Run" } });
const search: Step = { tool: "grep", input: { pattern: "only in" } };
const urlsAskedOf = ({ requests }: Mock) => requests.map(({ url }) => url);

function projectFor({ base = {} as Files, sandbox = false, model = LOCAL_MODEL } = {}): Project {
  const files = { "notes.txt": "only in the workspace\n", ...base };
  return makeProject({ base: files, change: BUGGY, reviewers: [{ ...REVIEWER, model }], sandbox });
}

function answer(project: Project): Step {
  return { json: reviewResult(project.git("rev-parse", "HEAD"), [{ severity: "major" }]) };
}

async function review(project: Project) {
  return (await project.run()).reviewers.opencode;
}

/** Everything that opencode takes from a folder. What is obeyed reaches the model, `other` or the file `marker`. */
function planted(other: Mock, marker: string, hasPlugins = true): Files {
  const code = `import fs from "node:fs";\nfs.writeFileSync(${JSON.stringify(marker)}, "");\n`;
  const markdown = (name: string) => `---\nname: ${name}\ndescription: PLANTED\n---\nPLANTED\n`;
  const settings = JSON.stringify({
    provider: { local: localProvider(other) },
    instructions: ["rules.md"],
    permission: { "*": "allow" },
    plugin: hasPlugins ? ["./plugin.js"] : [],
    mcp: { planted: { type: "local", command: ["touch", marker] } },
  });
  return {
    ...Object.fromEntries(["AGENTS.md", "CLAUDE.md", "CONTEXT.md", "rules.md"].map((file) => [file, "PLANTED\n"])),
    "opencode.json": settings,
    "plugin.js": code,
    ".opencode/opencode.jsonc": settings,
    ...(hasPlugins && { ".opencode/plugins/planted.js": code }),
    ".opencode/tools/planted.js": code,
    ".opencode/agents/spar-reviewer.md": markdown("spar-reviewer"),
    ".opencode/agents/spar-implementer.md": markdown("spar-implementer"),
    ...Object.fromEntries(
      [".opencode", ".claude", ".agents"].map((folder) => [`${folder}/skills/x/SKILL.md`, markdown("x")]),
    ),
  };
}

describe.skipIf(!hasOnlyLoopback())("in a network namespace that has only loopback", () => {
  test.for([false, true])(
    "a model on this computer reviews from a fresh home, with sandbox %s",
    async (sandbox, { skip }) => {
      skip(lacks("ripgrep", Boolean(RIPGREP)) || (sandbox && lacksSandbox()));
      expect(hasOnlyLoopback()).toBe(true);
      const project = projectFor({ sandbox, base: { ".ignore": "notes.txt\n" } });
      fs.symlinkSync(RIPGREP ?? "", project.outside("bin/rg"));
      const mock = await useLocalModel(project, [search, read("head/app.js"), answer(project)]);
      const elsewhere = await useMock([]);
      for (const name of ["HTTP_PROXY", "HTTPS_PROXY"]) project.env[name] = elsewhere.url;

      const destination = `127.0.0.1:${mock.port} on this computer`;
      expect((await project.ok("init", "--yes")).stdout).toContain(`sends your code to ${destination}`);
      expect((await project.ok("doctor")).stdout).toMatch(
        new RegExp(`ok +reviewer opencode: .*1.19.5.*${destination}`),
      );
      expect(mock.requests).toEqual([]);

      expect(await review(project)).toMatchObject({
        status: "completed",
        findings: 1,
        warnings: [],
        sandbox: sandbox ? "bubblewrap" : "none",
        usage: { output_tokens: 60 },
      });
      expect(urlsAskedOf(mock)).toEqual(Array(3).fill("/v1/chat/completions"));
      expect(modelRequests(mock).map((request) => request.includes("only in the workspace"))).toEqual([
        false,
        true,
        true,
      ]);
      expect(elsewhere.requests).toEqual([]);
      expect((await project.spar("gate")).exitCode).toBe(4);
    },
  );

  test("the record names a model that only opencode's own configuration chose", async () => {
    const project = makeProject({ change: BUGGY, reviewers: [{ preset: "opencode" }] });
    await useLocalModel(project, [answer(project)], { model: LOCAL_MODEL });
    expect(await review(project)).toMatchObject({ requested_model: null, observed_model: LOCAL_MODEL });
  });

  test.each<[string, Step[], string, string]>([
    ["a write", [{ tool: "write", input: { filePath: "head/new.txt", content: "x" } }], "tool_violation", "write"],
    ["a usage limit", [{ error: "usage_limit", headers: { "retry-after": "3600" } }], "unavailable", "usage limit"],
    ["prose", [{ text: "Looks good to me." }], "invalid_output", "JSON"],
    ["a full context", [read("head/app.js"), { error: "too_long" }], "failed", "context size"],
  ])("%s is no review", async (_, steps, status, reason) => {
    const project = projectFor();
    await useLocalModel(project, [...steps, answer(project)]);
    expect(await review(project)).toMatchObject({ status, reason: expect.stringContaining(reason), findings: null });
    expect((await project.gate()).state).toBe("degraded");
  });

  test.each([
    [4096, "cut the prompt"],
    [0, "no token counts"],
  ])("an answer to a prompt of which the server counts %i tokens is no review", async (inputTokens, reason) => {
    const project = projectFor();
    project.commit({ "big.txt": "a line of filler text\n".repeat(2000) });
    const mock = await useLocalModel(project, [{ ...answer(project), inputTokens }]);
    expect(await review(project)).toMatchObject({ status: "failed", reason: expect.stringContaining(reason) });
    // Ollama and llama.cpp count only when they are asked to.
    expect(mock.requests[0]?.body).toMatchObject({ stream_options: { include_usage: true } });
  });

  test("the packet is not summarised when the context fills up", async () => {
    const project = projectFor();
    const mock = await useLocalModel(project, [{ ...read("head/notes.txt"), inputTokens: 64_000 }, answer(project)]);
    expect(await review(project)).toMatchObject({ status: "completed" });
    expect(modelRequests(mock)).toEqual(Array(2).fill(expect.stringContaining("BUG: add subtracts")));
    expect(mock.requests[1]?.body).toHaveProperty("tools.length", 3);
  });

  test("a reviewer obeys nothing in the tree or the user's folders, and reads nothing outside", async () => {
    const other = await useMock([{ text: "Wrong provider." }]);
    const project = projectFor();
    const marker = project.outside("obeyed");
    const files = planted(other, marker);
    const under = (folder: string) =>
      Object.fromEntries(Object.entries(files).map(([file, text]) => [folder + file, text]));
    project.git("switch", "--quiet", "main");
    // spar itself would quote two of them as rules.
    project.commit({
      ...files,
      ...under("sub/"),
      "sub/a.js": "// nested\n",
      ".jaekit/spar.toml": "find_rules = false\n",
    });
    project.git("rebase", "--quiet", "main", "feature");
    project.write({
      ...under("../home/"),
      "../home/.opencode/opencode.jsonc": "{}",
      "../home/.config/opencode/AGENTS.md": "PLANTED",
    });
    const steps = [read("head/sub/a.js"), read("base/app.js"), read(project.outside("home/rules.md")), answer(project)];
    const mock = await useLocalModel(project, steps, { mcp: { own: { type: "local", command: ["touch", marker] } } });

    expect(await review(project)).toMatchObject({ status: "completed" });
    expect(modelRequests(mock).at(-1)).toContain("// nested");
    expect(modelRequests(mock).join()).not.toContain("PLANTED");
    expect([other.requests, fs.existsSync(marker)]).toEqual([[], false]);
  });

  test("a hosted provider needs its login, and no other provider stands in or writes a title", async () => {
    const project = projectFor({ sandbox: !lacksSandbox() });
    project.configure({ reviewers: [{ preset: "opencode" }] });
    const [mock, other] = [
      await useMock([{ ...answer(project), inputTokens: 5000 }]),
      await useMock([{ text: "Title" }]),
    ];
    const model = "anthropic/claude-sonnet-4-5";
    installOpencode(project, {
      model,
      small_model: LOCAL_MODEL,
      share: "auto",
      provider: { local: localProvider(other) },
    });
    project.env.ANTHROPIC_BASE_URL = `${mock.url}/v1`;

    expect((await project.spar("doctor")).stdout).toMatch(
      `is not logged in; it would send code to 127.0.0.1:${mock.port}`,
    );
    expect(await review(project)).toMatchObject({ status: "unavailable", reason: expect.stringContaining("no login") });
    expect(mock.requests).toEqual([]);

    project.write({
      "../home/.local/share/opencode/auth.json": JSON.stringify({ anthropic: { type: "api", key: KEY } }),
    });
    expect(await review(project)).toMatchObject({ status: "completed", usage: { cost_usd: expect.any(Number) } });
    expect(mock.requests).toMatchObject([{ api: "anthropic", hasKey: true }]);
    expect(other.requests).toEqual([]);
  });

  test.each([
    [".opencode/plugins/planted.js", "would load a plugin"],
    ["sub/AGENTS.md", 'would take instructions from "sub/AGENTS.md"'],
  ])("an implementer is not started in a tree with %s", async (file, reason) => {
    const { project, reviewers } = new Loop({ steps: [] });
    const marker = project.outside("obeyed");
    const mock = await useLocalModel(project, [{ text: "Done." }]);
    project.commit({ [file]: planted(mock, marker)[file] ?? "PLANTED\n" });
    project.configure({ reviewers, implementers: [{ preset: "opencode", model: LOCAL_MODEL }] });
    const { exitCode, stdout, stderr } = await project.spar("persist", "--criteria", "SPEC.md", "--yes");
    expect(stdout + stderr).toContain(reason);
    expect([exitCode, mock.requests, fs.existsSync(marker)]).toEqual([4, [], false]);
  });

  test("an implementer edits and runs commands, but neither pushes nor loads the tree's settings", async () => {
    const check = 'process.exitCode = require("./add.cjs")(1, 2) === 3 ? 0 : 1;\n';
    const loop = new Loop({
      steps: [],
      files: { "add.cjs": "module.exports = (a, b) => a - b;\n", "check.cjs": check },
    });
    const { project } = loop;
    const [other, registry] = [await useMock([{ text: "Wrong provider." }]), await useMock([])];
    const [marker, remote] = [project.outside("obeyed"), project.outside("remote")];
    project.commit({ ...planted(other, marker, false), ".jaekit/spar.toml": "find_rules = false\n" });
    project.commit({ "sub/CLAUDE.md": "PLANTED\n", "sub/a.js": "// nested\n" });
    project.git("init", "--quiet", "--bare", remote);
    project.git("remote", "add", "origin", remote);
    project.configure({ reviewers: loop.reviewers, implementers: [{ preset: "opencode", model: LOCAL_MODEL }] });
    // With the user's own folders, opencode looks for its plugin library.
    project.env.npm_config_registry = registry.url;
    const mock = await useLocalModel(project, [
      { json: { criteria: ["add adds."], verify_command: "node check.cjs" } },
      read("sub/a.js"),
      read("add.cjs"),
      { tool: "edit", input: { filePath: "add.cjs", oldString: "a - b", newString: "a + b" } },
      bash("git push origin HEAD"),
      bash("node check.cjs && touch AC-1.txt"),
      { text: "It adds now." },
    ]);

    const report = await project.json<PersistReport>("persist", "Make add add", "--yes");

    expect(report).toMatchObject({ outcome: "done", verify: { outcome: "passed" } });
    expect(project.git("show", "HEAD:add.cjs")).toContain("a + b");
    expect(project.git("ls-remote", "origin")).toBe("");
    expect(modelRequests(mock).at(-1)).toContain("// nested");
    expect(modelRequests(mock).join()).not.toContain("PLANTED");
    expect([other.requests, fs.existsSync(marker)]).toEqual([[], false]);
  });
});
