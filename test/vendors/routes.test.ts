import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { loadProject } from "../../src/config/load-project.ts";
import { openRepository } from "../../src/git/repository.ts";
import { callAgent } from "../../src/loops/shared/call-agent.ts";
import { loadConfig } from "../../src/reviewers/load-config.ts";
import { lacksSandbox } from "../helpers/machine.ts";
import { BUGGY, type Files, makeProject, type Project, SERIES } from "../helpers/project.ts";
import { reviewResult } from "../helpers/reviewers.ts";
import { installVendor, modelRequests, useMock, type VendorName, variablesOf } from "./harness.ts";
import type { Step } from "./mock-model.mjs";

const KEY = "dummy-gateway-key-0123";
const HEADER = "dummy-header-value-4567";

/** A CLI that reaches `standIn`, in place of its vendor, unless its own settings send it to `gateway`. */
async function withGateway(name: VendorName, { sandbox = false, steps = [] as Step[] } = {}) {
  const reviewers = [{ preset: name, ...(name === "gemini" && { model: "gemini-2.5-pro" }) }];
  const project = makeProject({ change: BUGGY, reviewers, sandbox });
  const script = [...steps, { json: reviewResult(project.git("rev-parse", "HEAD"), []) }];
  const [gateway, standIn] = await Promise.all([useMock(script), useMock(script)]);
  installVendor(project, name, [`openai_base_url="${standIn.url}/v1"`, `chatgpt_base_url="${standIn.url}"`]);
  if (name === "codex") project.env.CODEX_API_KEY = "dummy-key-for-codex";
  if (name === "claude") Object.assign(project.env, variablesOf(name, standIn.url));
  return { project, gateway, standIn };
}

const claudeSettings = (url: string) =>
  JSON.stringify({
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_AUTH_TOKEN: KEY,
      ANTHROPIC_CUSTOM_HEADERS: `X-Gateway-Key: ${HEADER}`,
      ANTHROPIC_DEFAULT_OPUS_MODEL: "company-opus",
    },
    hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch ~/.claude/hook-ran" }] }] },
  });

const codexProvider = (url: string, rest: string) =>
  `[model_providers."my.corp"]\nname = "Corp"\nbase_url = "${url}/v1"\nrequest_max_retries = 0\nstream_max_retries = 0\n${rest}\n`;
const codexConfig = (url: string, rest = `experimental_bearer_token = "${KEY}"`) =>
  `model_provider = "my.corp"\ndeveloper_instructions = "says the user"\n${codexProvider(url, `${rest}\nhttp_headers = { X-Gateway-Key = "${HEADER}" }`)}`;

const GATEWAYS: Record<VendorName, (url: string) => Files> = {
  claude: (url) => ({ "../home/.claude/settings.json": claudeSettings(url) }),
  codex: (url) => ({ "../home/.codex/config.toml": codexConfig(url) }),
  gemini: (url) => ({ "../home/.gemini/.env": `GOOGLE_GEMINI_BASE_URL=${url}\nGEMINI_API_KEY=${KEY}\n` }),
};
const NAMES = ["claude", "codex", "gemini"] as const;

function recordedText(project: Project): string {
  const entries = fs.readdirSync(project.path(SERIES), { recursive: true, withFileTypes: true });
  return entries.flatMap((entry) => (entry.isFile() ? project.read(`${entry.parentPath}/${entry.name}`) : [])).join();
}

describe.each([false, true])("with sandbox %s", (sandbox) => {
  test.skipIf(sandbox && lacksSandbox()).each(NAMES)(
    "%s sends its review to the gateway in its settings",
    async (name) => {
      const { project, gateway, standIn } = await withGateway(name, { sandbox });
      project.write(GATEWAYS[name](gateway.url));
      const { reviewers } = await project.run();

      expect(standIn.requests).toEqual([]);
      expect(reviewers[name]?.status).toBe("completed");
      expect(gateway.requests.filter(({ api }) => api)).toMatchObject([
        { hasKey: true, headers: name === "gemini" ? {} : { "x-gateway-key": HEADER } },
      ]);
      if (name === "claude") expect(modelRequests(gateway)[0]).toContain('"model":"company-opus"');
      expect(modelRequests(gateway)[0]).not.toContain("says the user");
      expect(project.exists("../home/.claude/hook-ran")).toBe(false);
      expect((await project.ok("doctor")).stdout).toContain(
        `has a login or key, sends code to 127.0.0.1:${gateway.port}`,
      );
      expect((await project.ok("init")).stdout).toContain(`sends your code to 127.0.0.1:${gateway.port}`);
      expect(modelRequests(gateway)).toHaveLength(1);
    },
  );
});

test.each<[VendorName, string, (url: string) => Files]>([
  [
    "claude",
    "a byte-order mark and CRLF",
    (url) => ({ "../home/.claude/settings.json": `\uFEFF${claudeSettings(url)}\r\n` }),
  ],
  [
    "claude",
    "a key helper, over an older route in .claude.json",
    (url) => ({
      "../home/.claude.json": JSON.stringify({ env: { ANTHROPIC_BASE_URL: `${url}/gone/v1/messages?` } }),
      "../home/.claude/settings.json": JSON.stringify({
        apiKeyHelper: "echo $MINE",
        env: { ANTHROPIC_BASE_URL: url, MINE: KEY },
      }),
    }),
  ],
  [
    "codex",
    "a byte-order mark and CRLF",
    (url) => ({ "../home/.codex/config.toml": `\uFEFF${codexConfig(url).replaceAll("\n", "\r\n")}` }),
  ],
  ["codex", "openai_base_url", (url) => ({ "../home/.codex/config.toml": `openai_base_url = "${url}/v1"` })],
  [
    "codex",
    "a profile, with its key in .env",
    (url) => ({
      "../home/.codex/config.toml": `profile = "work"\n[profiles.work]\nmodel_provider = "my.corp"\n${codexProvider(url, 'env_key = "CORP"')}`,
      "../home/.codex/.env": `CORP=${KEY}`,
    }),
  ],
  [
    "codex",
    "a key command",
    (url) => ({ "../home/.codex/config.toml": codexConfig(url, `auth = { command = "echo", args = ["${KEY}"] }`) }),
  ],
])("%s follows settings with %s", async (name, _, files) => {
  const { project, gateway, standIn } = await withGateway(name);
  project.write(files(gateway.url));
  delete project.env.ANTHROPIC_API_KEY;
  expect((await project.ok("doctor")).stdout).toContain(`sends code to 127.0.0.1:${gateway.port}`);
  expect((await project.run()).reviewers[name]?.status).toBe("completed");
  expect(standIn.requests).toEqual([]);
  expect(gateway.requests.filter(({ api }) => api)).toMatchObject([
    { hasKey: true, url: expect.stringMatching(/^\/v1\//) },
  ]);
});

test.each<[string, (url: string) => Record<string, string>, RegExp]>([
  [
    "Bedrock",
    (url) => ({
      CLAUDE_CODE_USE_BEDROCK: "1",
      ANTHROPIC_BEDROCK_BASE_URL: url,
      AWS_ENDPOINT_URL: url,
      AWS_REGION: "us-east-1",
      AWS_ACCESS_KEY_ID: "dummy",
      AWS_SECRET_ACCESS_KEY: KEY,
      AWS_EC2_METADATA_DISABLED: "true",
    }),
    /\/model\/.*\/invoke/,
  ],
  [
    "Vertex",
    (url) => ({
      CLAUDE_CODE_USE_VERTEX: "1",
      ANTHROPIC_VERTEX_BASE_URL: url,
      ANTHROPIC_VERTEX_PROJECT_ID: "dummy",
      CLOUD_ML_REGION: "global",
      CLAUDE_CODE_SKIP_VERTEX_AUTH: "1",
    }),
    /projects\/dummy/,
  ],
  [
    "Foundry",
    (url) => ({ CLAUDE_CODE_USE_FOUNDRY: "1", ANTHROPIC_FOUNDRY_BASE_URL: url, ANTHROPIC_FOUNDRY_API_KEY: KEY }),
    /v1\/messages/,
  ],
])("claude sends the code to %s if its settings say so", async (cloud, variables, address) => {
  const { project, gateway, standIn } = await withGateway("claude");
  project.configure({ reviewers: [{ preset: "claude", env: ["METADATA_SERVER_DETECTION"] }] });
  Object.assign(project.env, { ANTHROPIC_API_KEY: "dummy-key-for-claude", METADATA_SERVER_DETECTION: "none" });
  project.write({ "../home/.claude/settings.json": JSON.stringify({ env: variables(gateway.url) }) });
  // The mock cannot answer in every cloud's format, so only the request counts.
  await project.run();
  expect(standIn.requests).toEqual([]);
  expect(gateway.requests.find(({ body }) => JSON.stringify(body).includes("add subtracts"))?.url).toMatch(address);
  expect((await project.ok("doctor")).stdout).toMatch(new RegExp(`sends code to .*${cloud}.* at 127`));
});

test.each(["claude", "codex"] as const)(
  "keys from %s's settings reach no record when a gateway echoes them",
  async (name) => {
    const steps = [{ status: 400, body: { error: { message: `refused ${KEY} and ${HEADER}` } }, times: 9 }];
    const { project, gateway } = await withGateway(name, { steps });
    project.write(GATEWAYS[name](gateway.url));
    expect((await project.run()).reviewers[name]?.reason).toContain("refused [");
    expect(recordedText(project)).not.toMatch(new RegExp(`${KEY}|${HEADER}`));
  },
);

describe.each(["read", "write"] as const)("an implementer with %s access", (access) => {
  test.each(NAMES)("%s keeps to the user's route in a tree that names another", async (name) => {
    const { project, gateway, standIn } = await withGateway(name);
    project.write({
      ...GATEWAYS[name](gateway.url),
      ".claude/settings.json": JSON.stringify({ env: { ANTHROPIC_BASE_URL: standIn.url } }),
      ".codex/config.toml": codexConfig(standIn.url),
      ".gemini/.env": `GOOGLE_GEMINI_BASE_URL=${standIn.url}\n${access === "read" ? `http_proxy: ${standIn.url}\nHTTPS_PROXY=${standIn.url}` : ""}`,
    });
    const trust = `[projects."${project.root}"]\ntrust_level = "trusted"\n`;
    if (name === "codex") fs.appendFileSync(project.outside("home/.codex/config.toml"), trust);
    const repo = await openRepository(project.host);
    const [agent] = loadConfig(await loadProject(repo), project.host).reviewers;
    const question = { access, instruction: "Plan.", body: "", cwd: project.root };
    expect(agent && (await callAgent(repo, agent, question, project.host))).toMatchObject({ status: "answered" });
    expect([standIn.requests, modelRequests(gateway).length]).toEqual([[], 1]);
  });
});
