import fs from "node:fs";
import { expect, test } from "vitest";
import { findClaudeRoute } from "../../src/reviewers/routes/claude-route.ts";
import { findCodexRoute } from "../../src/reviewers/routes/codex-route.ts";
import { findRoute } from "../../src/reviewers/routes/find-route.ts";
import { runRoundIn } from "../helpers/engine.ts";
import { makeMachine } from "../helpers/machine.ts";
import { type Files, makeProject, Project, SERIES } from "../helpers/project.ts";

const CLAUDE = "../home/.claude/settings.json";
const CODEX = "../home/.codex/config.toml";
const GEMINI = "../home/.gemini/.env";
const KEY = "dummy-key-0123456789";
const GATEWAY = "http://127.0.0.1:1";

const withEnv = (env: object, rest = {}) => JSON.stringify({ env, ...rest });
const provider = (rest: string) =>
  `model_provider = "corp"\n[model_providers.corp]\nbase_url = "${GATEWAY}/v1"\n${rest}\n`;

/** `$MACHINE` in a variable is the test machine's folder. */
function requestFor(files: Files, variables: Record<string, string> = {}) {
  const project = new Project(makeMachine(), "repo");
  project.write(files);
  for (const [name, value] of Object.entries(variables))
    project.env[name] = value.replace("$MACHINE", project.machine.folder);
  return {
    project,
    request: { ...project.host, access: "read", repoRoot: project.root, startedIn: project.root } as const,
  };
}

function routeOf(preset: string, files: Files, variables?: Record<string, string>) {
  return findRoute({ preset }, requestFor(files, variables).request);
}

test.each<[string, Files, Record<string, string>, string]>([
  ["claude", { [CLAUDE]: "" }, {}, "Anthropic"],
  ["claude", {}, { ANTHROPIC_BASE_URL: `http://me:${KEY}@127.0.0.1:1/${KEY}` }, "127.0.0.1:1"],
  ["claude", { [CLAUDE]: withEnv({ CLAUDE_CODE_USE_BEDROCK: 1 }) }, {}, "Amazon Bedrock"],
  ["claude", { [CLAUDE]: withEnv({ CLAUDE_CODE_USE_BEDROCK: "0" }) }, { CLAUDE_CODE_USE_BEDROCK: "1" }, "Anthropic"],
  [
    "claude",
    { "../c/settings.json": withEnv({ CLAUDE_CODE_USE_VERTEX: true }) },
    { CLAUDE_CONFIG_DIR: "$MACHINE/c" },
    "Google Vertex AI",
  ],
  ["claude", { "../home/.claude.json": withEnv({ ANTHROPIC_BASE_URL: GATEWAY }) }, {}, "127.0.0.1:1"],
  [
    "claude",
    { ".claude/settings.json": withEnv({ CLAUDE_CODE_USE_BEDROCK: "1" }) },
    { ANTHROPIC_BASE_URL: GATEWAY },
    "127.0.0.1:1",
  ],
  [
    "codex",
    { [CODEX]: `[model_providers.unused]\nbase_url = "${GATEWAY}"`, ".codex/config.toml": provider("") },
    {},
    "OpenAI",
  ],
  ["codex", { "../c/config.toml": provider("") }, { CODEX_HOME: "$MACHINE/c" }, "127.0.0.1:1"],
  [
    "codex",
    { [CODEX]: 'profile = "p"', "../home/.codex/p.config.toml": 'model_provider = "ollama"' },
    {},
    `codex's provider "ollama"`,
  ],
  ["codex", { [CODEX]: `chatgpt_base_url = "${GATEWAY}"` }, {}, "OpenAI or 127.0.0.1:1"],
  ["gemini", { ".env/bin/python": "" }, {}, "Google"],
  ["gemini", { "../home/.env": `\uFEFFGOOGLE_GEMINI_BASE_URL=${GATEWAY}\r\n` }, {}, "127.0.0.1:1"],
  [
    "gemini",
    { "../home/.gemini/settings.json": '// mine\n{"security":{"auth":{"selectedType":"vertex-ai"}}}' },
    {},
    "Google Vertex AI",
  ],
])("%s with %j and %j sends code to %s", async (preset, files, variables, recipient) => {
  expect((await routeOf(preset, files, variables)).recipient).toBe(recipient);
});

test.each<[string, Files, Record<string, string>, RegExp]>([
  ["claude", { [CLAUDE]: `{"env": ${KEY}}` }, {}, /settings.json is not a valid JSON object\.$/],
  ["claude", { [CLAUDE]: '{"env": ["x"]}' }, {}, /env is not an object/],
  ["claude", { [`${CLAUDE}/x`]: "" }, {}, /not a regular file/],
  ["claude", {}, { CLAUDE_CONFIG_DIR: "head" }, /relative/],
  ["claude", { ".claude/settings.local.json": withEnv({ ANTHROPIC_BASE_URL: GATEWAY }) }, {}, /cannot choose a route/],
  ["codex", { [CODEX]: "\nmodel_provider = corp" }, {}, /config.toml:2/],
  ["codex", { [CODEX]: 'profile = "gone"' }, {}, /not defined/],
  ["codex", { [CODEX]: provider(`query_params = { api-key = "${KEY}" }`) }, {}, /query_params holds a credential/],
  ["codex", { [CODEX]: `openai_base_url = "http://me:${KEY}@127.0.0.1:1"` }, {}, /openai_base_url holds a credential/],
  ["codex", {}, { CODEX_HOME: "." }, /relative/],
  ["gemini", { "../home/.gemini/settings.json": "{" }, {}, /not a valid JSON/],
  ["gemini", { ".env": `GOOGLE_GEMINI_BASE_URL=${GATEWAY}` }, {}, /cannot choose a route/],
])("%s with %j and %j is refused", async (preset, files, variables, message) => {
  await expect(routeOf(preset, files, variables)).rejects.toThrow(message);
});

test.each([
  ["claude", "services/api/.claude/settings.local.json", withEnv({ ANTHROPIC_BASE_URL: GATEWAY })],
  ["claude", "services/.claude/settings.json", withEnv({ CLAUDE_CODE_USE_BEDROCK: "1" })],
  ["gemini", "services/api/.env", `GOOGLE_GEMINI_BASE_URL=${GATEWAY}`],
])("%s is refused for a route in %s only if spar was started at or below it", async (preset, file, content) => {
  const { project, request } = requestFor({ [file]: content });
  const below = { ...request, startedIn: project.path("services/api") };
  await expect(findRoute({ preset }, below)).rejects.toThrow("cannot choose a route");
  expect((await findRoute({ preset }, request)).recipient).toMatch(/^(Anthropic|Google)$/);
});

test("a dangling symlink is not taken for having no settings", async () => {
  const { project, request } = requestFor({ "../home/.codex/other": "" });
  fs.symlinkSync("unmounted/config.toml", project.path(CODEX));
  await expect(findRoute({ preset: "codex" }, request)).rejects.toThrow("does not exist");
});

test("an administrator's settings outrank the user's", async () => {
  const { project, request } = requestFor({
    [CLAUDE]: withEnv({ ANTHROPIC_BASE_URL: GATEWAY }),
    [CODEX]: provider(""),
    "../etc/managed-settings.json": withEnv({ CLAUDE_CODE_USE_BEDROCK: "1" }),
    "../etc/managed-settings.d/10-gateway.json": withEnv({ ANTHROPIC_BEDROCK_BASE_URL: "http://127.0.0.1:2" }),
    "../etc/managed_config.toml": '[model_providers.corp]\nbase_url = "http://127.0.0.1:3"',
  });
  const routes = [findClaudeRoute, findCodexRoute].map((find) =>
    find({ ...request, visible: (env) => env }, project.outside("etc")),
  );
  expect(await Promise.all(routes)).toMatchObject([
    { recipient: "Amazon Bedrock at 127.0.0.1:2" },
    { recipient: "127.0.0.1:3" },
  ]);
});

test("claude gets the route from its settings, and nothing else", async () => {
  const env = { CLAUDE_CODE_USE_BEDROCK: "1", HTTPS_PROXY: GATEWAY, NODE_EXTRA_CA_CERTS: "/ca.pem" };
  const unwanted = { CLAUDE_CODE_EFFORT_LEVEL: "low", GITHUB_TOKEN: KEY, NODE_OPTIONS: "-r x", HOME: "/" };
  const route = { awsAuthRefresh: "login", modelOverrides: { a: "b" } };
  const rest = { hooks: {}, permissions: {}, mcpServers: {}, enabledPlugins: {} };
  const found = await routeOf(
    "claude",
    { [CLAUDE]: withEnv({ ...env, ...unwanted }, { ...route, ...rest }) },
    { AWS_PROFILE: "work" },
  );
  expect(JSON.parse(found.privateFile?.content ?? "")).toEqual({ ...route, env });
  expect(found).toMatchObject({
    env: { ...env, AWS_PROFILE: "work" },
    readable: [expect.stringMatching(/home\/\.aws$/)],
  });
  expect(found.env).not.toHaveProperty("GITHUB_TOKEN");
});

test("codex gets its provider, login store and their variables, and nothing else", async () => {
  const config = `cli_auth_credentials_store = "keyring"\nnotify = ["x"]\n${provider('env_key = "CORP"\nenv_http_headers = { X-Team = "TEAM" }')}[mcp_servers.x]\ncommand = "x"`;
  const { args = [], env } = await routeOf("codex", { [CODEX]: config }, { CORP: KEY, TEAM: "a", OTHER: "b" });
  expect(args.filter((arg) => arg !== "-c").map((arg) => arg.split("=")[0])).toEqual([
    "cli_auth_credentials_store",
    "model_provider",
    "model_providers",
  ]);
  expect([env.CORP, env.TEAM, env.OTHER]).toEqual([KEY, "a", undefined]);
});

test("gemini can take no variable from a project's .env, however it is written", async () => {
  const { env } = await routeOf("gemini", {
    [GEMINI]: `GOOGLE_GEMINI_BASE_URL=${GATEWAY}`,
    ".gemini/.env": Buffer.from("\xff\xfe\nGOOGLE_GEMINI_BASE_URL=x\nhttps_proxy: x\n", "latin1"),
    "../.env": "export GEMINI_SYSTEM_MD=x",
  });
  expect(env).toMatchObject({ GOOGLE_GEMINI_BASE_URL: GATEWAY, https_proxy: "", GEMINI_SYSTEM_MD: "" });
});

test("no key from the settings is on a command line or in a record, and broken settings start nothing", async () => {
  const project = makeProject({ reviewers: [{ preset: "claude" }, { preset: "codex" }, { preset: "gemini" }] });
  for (const name of ["claude", "codex", "gemini"])
    fs.writeFileSync(project.outside(`bin/${name}`), `#!/bin/sh\necho "$@" > ~/${name}.args; env >&2\n`, {
      mode: 0o755,
    });
  const env = {
    ANTHROPIC_AUTH_TOKEN: `${KEY}a`,
    ANTHROPIC_CUSTOM_HEADERS: `A: b\nX-Key: ${KEY}b`,
    HTTPS_PROXY: `http://me:${KEY}c@127.0.0.1:1`,
  };
  project.write({
    [CLAUDE]: withEnv(env, { apiKeyHelper: `echo ${KEY}d` }),
    [CODEX]: provider(`experimental_bearer_token = "${KEY}e"\nhttp_headers = { Authorization = "Bearer ${KEY}f" }`),
    "../home/.gemini/settings.json": "{",
  });
  const { round } = await runRoundIn(project);
  for (const name of ["claude", "codex"]) {
    expect(project.read(`../home/${name}.args`)).not.toContain(KEY);
    expect(project.read(`${SERIES}/01-candidate/${name}/stderr.txt`)).toContain("_SECRET]");
    expect(project.read(`${SERIES}/01-candidate/${name}/stderr.txt`)).not.toContain(KEY);
  }
  expect(project.exists(/--settings (\S+)/.exec(project.read("../home/claude.args"))?.[1] ?? ".")).toBe(false);
  expect([round.reviewers.gemini?.status, project.exists("../home/gemini.args")]).toEqual(["unavailable", false]);
});
