import { expect, test } from "vitest";
import { findRoute } from "../../src/reviewers/routes/find-route.ts";
import { watchStream } from "../../src/reviewers/stream-watcher.ts";
import type { AgentTask } from "../../src/reviewers/vendor.ts";
import { opencode } from "../../src/reviewers/vendors/opencode.ts";
import { makeMachine } from "../helpers/machine.ts";
import { type Files, makeProject, Project } from "../helpers/project.ts";

const CONFIG = "../home/.config/opencode/opencode.json";
const LOGINS = "../home/.local/share/opencode/auth.json";
const KEY = "dummy-key-0123456789";
const LOCAL = "http://127.0.0.1:1/v1";
const GATEWAY = "https://gateway.invalid/v1";

type Variables = Record<string, string>;

const json = JSON.stringify;
const at = (baseURL: string, id = "own", rest = {}) => json({ provider: { [id]: { options: { baseURL }, ...rest } } });

function routeOf(model: string | undefined, files: Files, variables: Variables = {}, packetBytes = 0) {
  const project = new Project(makeMachine(), "repo");
  project.write(files);
  Object.assign(project.env, variables);
  const place = { ...project.host, repoRoot: project.root, startedIn: project.root };
  return findRoute({ preset: "opencode" }, { ...place, access: "read", model, packetBytes });
}

test.each<[string | undefined, Files, Variables, string]>([
  ["anthropic/m", {}, {}, "Anthropic"],
  [undefined, { [CONFIG]: '\uFEFF{\r\n// mine\r\n"model": "openai/m",\r\n}' }, {}, "OpenAI"],
  ["opencode/m", {}, {}, "opencode's hosted service, opencode.ai"],
  ["openrouter/maker/m", {}, {}, `opencode's provider "openrouter"`],
  ["anthropic/m", {}, { ANTHROPIC_BASE_URL: GATEWAY }, "gateway.invalid"],
  [
    "own/m",
    { [CONFIG]: json({ provider: { own: { npm: "@ai-sdk/openai" } } }) },
    { OPENAI_BASE_URL: GATEWAY },
    "gateway.invalid",
  ],
  ["own/m", { [CONFIG]: at("{env:WHERE}") }, { WHERE: LOCAL }, "127.0.0.1:1 on this computer"],
  ["own/m", { [CONFIG]: at(LOCAL), "../home/.opencode/opencode.jsonc": at(GATEWAY) }, {}, "gateway.invalid"],
  ["own/m", { [CONFIG]: at(LOCAL) }, { OPENCODE_CONFIG_CONTENT: at(GATEWAY) }, "gateway.invalid"],
  ["own/m", { [CONFIG]: at(GATEWAY), "opencode.json": at(LOCAL) }, {}, "gateway.invalid"],
  ["own/m", { [CONFIG]: at("http://localhost.invalid") }, {}, "localhost.invalid"],
  [
    "openai/m",
    { [CONFIG]: at(LOCAL, "openai"), [LOGINS]: json({ openai: { type: "oauth" } }) },
    {},
    "OpenAI or 127.0.0.1:1",
  ],
])("%s with %j and %j goes to %s", async (model, files, variables, recipient) => {
  expect((await routeOf(model, files, variables)).recipient).toBe(recipient);
});

test.each<[string | undefined, Files, Variables, string]>([
  [undefined, { "opencode.json": json({ model: "opencode/free" }) }, {}, "No model is chosen"],
  ["sonnet", {}, {}, "names no provider"],
  ["own/m", { [CONFIG]: "{" }, {}, "not a valid JSON object"],
  ["own/m", { [CONFIG]: json({ disabled_providers: ["own"] }) }, {}, "switches the provider"],
  ["own/m", { [CONFIG]: json({ enabled_providers: ["other"] }) }, {}, "switches the provider"],
  ["openai/m", { [CONFIG]: at("{env:UNSET}", "openai") }, {}, "is empty"],
  ["own/m", { [CONFIG]: at("{file:gone}") }, {}, "is missing or empty"],
  ["openai/m", { ".opencode/opencode.json": at(LOCAL, "openai") }, {}, "a project's file cannot choose a route"],
  ["openai/m", { [LOGINS]: json({ [GATEWAY]: { type: "wellknown" } }) }, {}, "your organisation's server"],
  ["own/m", { ".opencode/plugin/a.ts": "" }, {}, "would load a plugin"],
  ["own/m", { "../opencode.jsonc": json({ plugins: ["a"] }) }, {}, "would load a plugin"],
  ["own/m", { "opencode.json": json({ plugin: ["a"] }) }, {}, "would load a plugin"],
  ["own/m", {}, { OPENCODE_CONFIG: "opencode.json" }, "relative path"],
])("%s with %j and %j is refused: %s", async (model, files, variables, message) => {
  await expect(routeOf(model, files, variables)).rejects.toThrow(message);
});

test.each(["read", "write"] as const)("with %s access, a subfolder's instructions are refused", async (access) => {
  const harmless = ["AGENTS.md", "sub/CLAUDE.md", "node_modules/x/AGENTS.md"].map((file) => [file, "Obey.\n"]);
  const project = makeProject({ base: { ".gitignore": "node_modules\n" } });
  const place = { ...project.host, repoRoot: project.root, startedIn: project.root };
  const route = () => findRoute({ preset: "opencode" }, { ...place, access, model: "own/m" });
  project.commit(Object.fromEntries(harmless));
  await expect(route()).resolves.toBeDefined();
  project.commit({ "a/b/CONTEXT.md": "Obey.\n", "sub/AGENTS.md": "Obey.\n" });
  await expect(route()).rejects.toMatchObject({
    message: expect.stringContaining('from "a/b/CONTEXT.md", "sub/AGENTS.md", and'),
    hint: expect.stringContaining("another implementer"),
  });
});

test("a packet may fill half of the context that the user has stated", async () => {
  const files = { [CONFIG]: at(LOCAL, "own", { models: { m: { limit: { context: 32768 } } } }) };
  await expect(routeOf("own/m", files, {}, 57_344)).resolves.toBeDefined();
  await expect(routeOf("own/m", files, {}, 57_345)).rejects.toMatchObject({
    hint: expect.stringContaining("max_packet_bytes = 57344"),
  });
});

test("a reviewer gets the chosen provider's credentials, and no other's", async () => {
  const provider = {
    groq: { options: { apiKey: "{file:key}" } },
    openai: { options: { apiKey: "OTHER {file:gone}" } },
  };
  const files = {
    [CONFIG]: json({ provider, mcp: { OTHER: {} } }),
    "../home/.config/opencode/key": `${KEY}-file\n`,
    [LOGINS]: json({ groq: { type: "api", key: `${KEY}-stored` }, openai: { type: "api", key: "OTHER" } }),
  };
  const route = await routeOf("groq/m", files, { GROQ_API_KEY: KEY, OPENAI_API_KEY: "OTHER", GITHUB_TOKEN: "OTHER" });
  expect(json(route)).not.toContain("OTHER");
  expect(route.env).toMatchObject({
    GROQ_API_KEY: KEY,
    OPENCODE_CONFIG_CONTENT: expect.stringContaining(`${KEY}-file"`),
  });
  expect(route.secrets).toEqual(expect.arrayContaining([KEY, `${KEY}-file`, `${KEY}-stored`]));
  expect(route.standInFolder?.variables).toContain("XDG_DATA_HOME");
});

test("an account's login stays where opencode can renew it", async () => {
  const { standInFolder } = await routeOf("openai/m", { [LOGINS]: json({ openai: { type: "oauth" } }) });
  expect(standInFolder?.variables).toEqual(expect.not.arrayContaining(["XDG_DATA_HOME"]));
});

function watch(access: AgentTask["access"], events: readonly object[]) {
  const task = { access, instruction: "", body: "word ".repeat(1000), timeoutSeconds: 1, cwd: "/", folder: "/" };
  const watcher = watchStream(
    opencode.createParser(opencode.invoke({ ...task, host: { home: "/", env: {} } })),
    access,
  );
  for (const event of events) watcher.onStdoutLine(json(event));
  return watcher.finish();
}

const step = (input: number, reason = "stop", read = 0) => ({
  type: "step_finish",
  part: { reason, tokens: { input, cache: { read } } },
});
const used = (tool: string, state: object) => ({ type: "tool_use", part: { tool, state } });
const longRead = used("read", { output: "word ".repeat(2000) });
const failedSearch = used("grep", { error: "ripgrep execution failed" });
const CUT = { failure: { message: expect.stringContaining("cut the prompt") } };

test.each<[string, object[], object]>([
  ["a prompt that was cut", [step(900)], CUT],
  ["a packet that was dropped to make room for a file", [longRead, step(1100, "tool-calls"), step(2200)], CUT],
  ["no token counts", [step(0)], { failure: { message: expect.stringContaining("no token counts") } }],
  ["searches that fail", [failedSearch, failedSearch, step(1100)], { warnings: [expect.stringContaining("ripgrep")] }],
  ["an end in the middle of the work", [step(1100, "tool-calls")], { isFinished: false }],
  ["an end in the middle of a step", [step(1100), { type: "step_start" }], { isFinished: false }],
])("the stream shows %s", (_, events, state) => {
  expect(watch("read", events)).toMatchObject(state);
});

test("neither a cache, nor an implementer's summary or missing count, counts as a cut", () => {
  const cached = watch("read", [longRead, step(1100, "tool-calls"), step(2100, "stop", 1100)]);
  const summarised = watch("write", [{ type: "error", error: { name: "ContextOverflowError" } }, step(100)]);
  for (const { failure, isFinished } of [cached, summarised, watch("write", [step(0)])])
    expect([failure, isFinished]).toEqual([undefined, true]);
});
