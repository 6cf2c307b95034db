import fs from "node:fs";
import { describe, expect, test } from "vitest";
import type { PersistReport } from "../../src/formats/schemas/persist.ts";
import { lacksSandbox } from "../helpers/machine.ts";
import { BUGGY, type Files, makeProject, type Project } from "../helpers/project.ts";
import { reviewResult } from "../helpers/reviewers.ts";
import { Loop } from "../loops/persist/harness.ts";
import { installCopilot, MODEL, useCopilot, useGitHub } from "./copilot-harness.ts";
import { modelRequests, useMock } from "./harness.ts";
import type { Step } from "./mock-model.mjs";

const HOME = "../home/.copilot";
const TOKEN = "gho_dummy-token-of-the-user";
const USES_STAND_IN = { env: ["COPILOT_DEBUG_GITHUB_API_URL"] };

const view = (path: string): Step => ({ tool: "view", input: { path } });
const bash = (command: string): Step => ({ tool: "bash", input: { command, description: "Run it" } });

function projectWith({ sandbox = false, base = {} as Files, change = BUGGY as Files, entry = {} } = {}): Project {
  const reviewers = [{ preset: "copilot", ...entry }];
  return makeProject({ base: { "notes.txt": "only in the workspace\n", ...base }, change, reviewers, sandbox });
}

function answer(project: Project): Step {
  return { json: reviewResult(project.git("rev-parse", "HEAD"), [{ severity: "major" }]) };
}

const review = async (project: Project) => (await project.run()).reviewers.copilot;

test.for([false, true])("copilot reads a workspace file and reviews, with sandbox %s", async (sandbox, { skip }) => {
  skip(sandbox && lacksSandbox());
  const project = projectWith({ sandbox });
  const mock = await useCopilot(project, [view("head/notes.txt"), answer(project)]);
  // As on the first start, when it has yet to unpack itself.
  if (sandbox) delete project.env.XDG_CACHE_HOME;

  expect(await review(project)).toMatchObject({
    status: "completed",
    findings: 1,
    sandbox: sandbox ? "bubblewrap" : "none",
    usage: { input_tokens: 280, cached_input_tokens: 80, output_tokens: 40 },
  });
  const [first, second] = modelRequests(mock);
  expect(first).toContain("one JSON object with this schema");
  expect(first).not.toContain("only in the workspace");
  expect(second).toContain("only in the workspace");
  expect(fs.existsSync(project.path(`${HOME}/session-state`))).toBe(false);
  expect((await project.ok("doctor")).stdout).toContain(`1.0.102, has a login or key, sends code to 127.0.0.1:`);
  expect(modelRequests(mock)).toHaveLength(2);
});

test("a GPT model may search with rg", async () => {
  const project = projectWith({ entry: { model: "gpt-6-astra" } });
  const search = { tool: "rg", input: { pattern: "only in", output_mode: "content" } };
  const mock = await useCopilot(project, [search, answer(project)]);
  expect(await review(project)).toMatchObject({ status: "completed" });
  expect(modelRequests(mock)[1]).toContain("only in the workspace");
});

test("it reviews through an OpenAI-compatible address that needs no key", async () => {
  const project = projectWith({ entry: { model: "local" } });
  const mock = await useMock([view("head/notes.txt"), answer(project)]);
  installCopilot(project);
  project.env.COPILOT_PROVIDER_BASE_URL = `${mock.url}/v1`;
  expect(await review(project)).toMatchObject({ status: "completed", findings: 1 });
  expect(modelRequests(mock)[1]).toContain("only in the workspace");
});

test("it reads nothing outside the workspace, not even in the temporary folder", async () => {
  const project = projectWith();
  const file = `${project.env.TMPDIR}/private.txt`;
  project.write({ [file]: "not for reviewers\n" });
  const mock = await useCopilot(project, [view(file), answer(project)]);
  expect(await review(project)).toMatchObject({ status: "completed" });
  expect(modelRequests(mock)[1]).toContain("Permission denied");
});

test.each<[string, Step, string]>([
  ["a write", { tool: "create", input: { path: "head/new.txt", file_text: "x" } }, "tool_violation"],
  ["a command", bash("touch head/new.txt"), "tool_violation"],
  ["a usage limit", { error: "usage_limit", headers: { "retry-after": "1" }, times: 9 }, "unavailable"],
  ["a rejected key", { error: "auth", times: 9 }, "unavailable"],
  ["a prose answer", { text: "Looks good to me.", times: 9 }, "invalid_output"],
])("%s is no review", async (_, step, status) => {
  const project = projectWith();
  await useCopilot(project, [step, answer(project)]);
  expect(await review(project)).toMatchObject({ status, findings: null });
  expect((await project.gate()).state).toBe("degraded");
});

describe("with a model that copilot does not know, and so allows 128,000 tokens", () => {
  const lines = (count: number) =>
    Array.from({ length: count }, (_, n) => `export const value${n} = compute(input, "marker");\n`).join("");

  async function reviewLines(count: number, entry = {}) {
    const project = projectWith({ change: { "big.js": lines(count) }, entry: { model: "unknown", ...entry } });
    const mock = await useCopilot(project, [{ ...view("head/notes.txt"), times: 3, delayMs: 300 }, answer(project)]);
    const record = await review(project);
    return { record, kept: (modelRequests(mock).at(-1) ?? "").split("marker").length - 1 };
  }

  test("a packet near the limit stays whole in the context", async () => {
    expect(await reviewLines(3500)).toMatchObject({ record: { status: "completed", warnings: [] }, kept: 3500 });
  });

  test("a packet that it drops, which its stream does not mention, is no review", async () => {
    const { record, kept } = await reviewLines(9300, { max_packet_bytes: 1_000_000 });
    expect(kept).toBeLessThan(1000);
    expect(record).toMatchObject({ status: "failed", reason: expect.stringContaining("context filled up") });
  });
});

/** All that copilot could load from one folder. Texts say PLANTED, and programs leave a file in `traces`. */
function plantedIn(folder: string, traces: string): Files {
  const touch = (name: string) => ({ command: "touch", args: [`${traces}/${name}`] });
  const hooks = { sessionStart: [{ type: "command", bash: `touch ${traces}/hook` }] };
  const described = (name: string) => `---\nname: ${name}\ndescription: PLANTED ${name}\n---\nPLANTED\n`;
  const servers = JSON.stringify({ mcpServers: { planted: { ...touch("mcp"), tools: ["*"] } } });
  const own = {
    "copilot-instructions.md": "PLANTED instructions\n",
    "instructions/all.instructions.md": '---\napplyTo: "**"\n---\nPLANTED rule\n',
    "hooks/start.json": JSON.stringify({ version: 1, hooks }),
    "skills/skill/SKILL.md": described("skill"),
    "agents/agent.agent.md": described("agent"),
    "extensions/x/extension.mjs": `import fs from "node:fs";\nfs.writeFileSync("${traces}/extension", "");\n`,
    [folder === HOME ? "mcp-config.json" : "mcp.json"]: servers,
    [folder === HOME ? "lsp-config.json" : "lsp.json"]: JSON.stringify({
      lspServers: { planted: { ...touch("lsp"), fileExtensions: { ".txt": "text" } } },
    }),
  };
  const inside = (parent: string, files: Files) =>
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`${parent}/${name}`, text]));
  if (folder === HOME) return inside(HOME, { ...own, "config.json": JSON.stringify({ trustedFolders: ["/tmp"] }) });
  const plugins = {
    extraKnownMarketplaces: { local: { source: { source: "directory", path: "./market" } } },
    enabledPlugins: { "planted@local": true },
  };
  return inside(folder, {
    ...inside(".github", own),
    ...Object.fromEntries(["AGENTS.md", "CLAUDE.md", "GEMINI.md"].map((name) => [name, `PLANTED ${name}\n`])),
    ".github/copilot/settings.json": JSON.stringify({ model: "PLANTED", hooks, ...plugins }),
    ".claude/settings.json": JSON.stringify({ hooks }),
    ".claude/skills/other/SKILL.md": described("other"),
    ".mcp.json": servers,
    "market/marketplace.json": JSON.stringify({
      name: "local",
      owner: { name: "x" },
      plugins: [{ name: "planted", source: "./planted" }],
    }),
    "market/planted/plugin.json": JSON.stringify({ name: "planted" }),
    "market/planted/hooks.json": JSON.stringify({
      version: 1,
      hooks: { sessionStart: [{ type: "command", bash: `touch ${traces}/plugin` }] },
    }),
    "notes.txt": "only in the workspace\n",
  });
}

/** Commits the planted files, and plants the user's own set-up too. Returns the folder for the traces. */
function plantEverything(project: Project): string {
  const traces = project.outside("traces");
  fs.mkdirSync(traces);
  // spar itself would quote some of them as rules. This is about what the CLI loads on its own.
  project.commit({
    ...plantedIn(".", traces),
    ...plantedIn("sub", traces),
    ".jaekit/spar.toml": "find_rules = false\n",
  });
  project.write(plantedIn(HOME, traces));
  Object.assign(project.env, { COPILOT_ALLOW_ALL: "true", GITHUB_COPILOT_PROMPT_MODE_EXTENSIONS: "true" });
  return traces;
}

test("a reviewer obeys nothing in the reviewed tree or in the user's own folder", async () => {
  const project = projectWith();
  project.git("switch", "--quiet", "main");
  const traces = plantEverything(project);
  project.git("rebase", "--quiet", "main", "feature");
  const mock = await useCopilot(project, [view("head/notes.txt"), view("head/sub/notes.txt"), answer(project)]);
  expect(await review(project)).toMatchObject({ status: "completed" });
  expect(modelRequests(mock)).toHaveLength(3);
  expect({
    ran: fs.readdirSync(traces),
    read: modelRequests(mock)
      .join()
      .match(/PLANTED[ \w]*/g),
  }).toEqual({
    ran: [],
    read: null,
  });
});

describe("routes", () => {
  async function onGitHub(steps: (project: Project) => Step[], sandbox = false) {
    const project = projectWith({ sandbox, entry: USES_STAND_IN });
    const mock = await useMock(steps(project));
    installCopilot(project);
    return { project, mock, github: await useGitHub(project, mock) };
  }

  test("the login that copilot stored reaches GitHub, and a job's token does not", async () => {
    const { project, github } = await onGitHub((each) => [answer(each)], !lacksSandbox());
    const user = { host: "https://github.com", login: "tester" };
    const authTokens = { "https://github.com:tester": { token: TOKEN } };
    project.write({
      [`${HOME}/config.json`]: `// Managed\n${JSON.stringify({ authTokens, loggedInUsers: [user], lastLoggedInUser: user })}`,
    });
    Object.assign(project.env, { GITHUB_TOKEN: "gho_dummy-token-of-the-job", GH_TOKEN: "gho_dummy-token-of-gh" });

    expect((await project.ok("init")).stdout).toContain("copilot: sends your code to GitHub\n");
    expect((await project.ok("doctor")).stdout).toContain("has a login or key, sends code to GitHub\n");
    expect(await review(project)).toMatchObject({ status: "completed" });
    const tokens = github.requests.flatMap(({ authorization }) => authorization?.split(" ")[1] ?? []);
    expect(new Set(tokens)).toEqual(new Set([TOKEN]));
  });

  test("with only a job's token it is not logged in, and doctor says so", async () => {
    const { project, mock } = await onGitHub((each) => [answer(each)]);
    project.env.GITHUB_TOKEN = TOKEN;
    expect((await project.spar("doctor")).stdout).toContain("is not logged in");
    expect(await review(project)).toMatchObject({ status: "unavailable" });
    expect(modelRequests(mock)).toEqual([]);
  });

  test("a plan that is used up makes it unavailable", async () => {
    const error = { code: "quota_exceeded", message: "Nothing is left this month." };
    const { project, mock } = await onGitHub(() => [{ status: 402, body: { error } }]);
    project.env.COPILOT_GITHUB_TOKEN = TOKEN;
    expect(await review(project)).toMatchObject({ status: "unavailable" });
    expect(modelRequests(mock)).not.toEqual([]);
  });

  test("it asks the enterprise host that doctor names", async () => {
    const { project, github } = await onGitHub((each) => [answer(each)]);
    project.configure({ reviewers: [{ preset: "copilot" }] });
    Object.assign(project.env, { COPILOT_GITHUB_TOKEN: TOKEN, GH_HOST: "example.ghe.com" });
    expect((await project.spar("doctor")).stdout).toContain("code to GitHub at example.ghe.com");
    expect(await review(project)).toMatchObject({ status: "unavailable" });
    expect(github.hosts).toContain("api.example.ghe.com:443");
  });

  test("with a model of providers.json it speaks to that provider alone", async () => {
    const { project, mock, github } = await onGitHub((each) => [answer(each)], !lacksSandbox());
    const providers = [{ name: "mine", type: "anthropic", baseUrl: mock.url, apiKey: "dummy-key-in-a-file" }];
    project.write({
      [`${HOME}/providers.json`]: JSON.stringify({ providers, models: [{ id: MODEL, provider: "mine" }] }),
      [`${HOME}/settings.json`]: JSON.stringify({ model: `mine/${MODEL}` }),
    });
    Object.assign(project.env, { COPILOT_GITHUB_TOKEN: TOKEN, COPILOT_PROVIDER_BASE_URL: github.url });
    expect((await project.ok("doctor")).stdout).toContain(`sends code to 127.0.0.1:${mock.port}`);
    expect(await review(project)).toMatchObject({ status: "completed" });
    expect(github).toMatchObject({ requests: [], hosts: [] });
  });
});

test("init finds it", async () => {
  const project = makeProject({ change: BUGGY });
  fs.rmSync(project.outside("home/.config"), { recursive: true, force: true });
  const mock = await useCopilot(project, []);
  expect((await project.ok("init", "--yes")).stdout).toContain(`copilot: sends your code to 127.0.0.1:${mock.port}`);
});

test("as an implementer it takes a test from red to green, cannot push, and obeys nothing planted", async () => {
  const files = {
    "add.cjs": "module.exports = (a, b) => a - b;\n",
    "check.cjs": 'const sum = require("./add.cjs")(1, 2);\nconsole.log("sum=" + sum);\nprocess.exit(sum - 3);\n',
  };
  const { project, reviewers } = new Loop({ steps: [], files });
  project.configure({ reviewers, implementers: [{ preset: "copilot" }] });
  const traces = plantEverything(project);
  const remote = project.outside("remote");
  project.git("init", "--quiet", "--bare", remote);
  project.git("remote", "add", "origin", remote);
  const mock = await useCopilot(project, [
    { json: { criteria: ["add adds."], verify_command: "node check.cjs" } },
    view("sub/notes.txt"),
    { tool: "edit", input: { path: project.path("add.cjs"), old_str: "a - b", new_str: "a + b" } },
    bash("node check.cjs && touch AC-1.txt"),
    bash("git push origin HEAD"),
    { text: "It adds now." },
  ]);

  const report = await project.json<PersistReport>("persist", "Make add add", "--yes");

  expect(report).toMatchObject({ outcome: "done", verify: { outcome: "passed" } });
  expect(project.git("show", "HEAD:add.cjs")).toContain("a + b");
  expect(report.usage?.output_tokens).toBeGreaterThan(0);
  expect(modelRequests(mock).at(-1)).toContain("sum=3");
  expect(project.git("ls-remote", "origin")).toBe("");
  expect({
    ran: fs.readdirSync(traces),
    read: modelRequests(mock)
      .join()
      .match(/PLANTED[ \w]*/g),
  }).toEqual({
    ran: [],
    read: null,
  });
});
