import fs from "node:fs";
import { expect, test } from "vitest";
import { findRoute } from "../../src/reviewers/routes/find-route.ts";
import { watchStream } from "../../src/reviewers/stream-watcher.ts";
import { copilot } from "../../src/reviewers/vendors/copilot.ts";
import { makeMachine } from "../helpers/machine.ts";
import { type Files, makeProject, Project } from "../helpers/project.ts";

type Variables = Record<string, string>;

const KEY = "dummy-key-0123456789";
const GATEWAY = { COPILOT_PROVIDER_BASE_URL: `http://127.0.0.1:1/${KEY}` };
const TOKEN = { COPILOT_GITHUB_TOKEN: KEY };

const file = (name: string, content: object) => ({ [`../home/.copilot/${name}.json`]: JSON.stringify(content) });
const ACCOUNT = { host: "https://example.ghe.com", login: "me" };
const LOGIN = { authTokens: { "https://example.ghe.com:me": { token: KEY } }, lastLoggedInUser: ACCOUNT };
const LOGGED_IN = file("config", {
  ...LOGIN,
  loggedInUsers: [{ host: "https://github.com", login: "me" }, ACCOUNT],
  trustedFolders: ["/"],
});
const PROVIDERS = file("providers", { providers: [{ name: "mine", baseUrl: "http://127.0.0.1:2", apiKey: KEY }] });

function routeOf(files: Files, variables: Variables, { model = "", access = "read" as "read" | "write" } = {}) {
  const project = new Project(makeMachine(), "repo");
  project.write(files);
  Object.assign(project.env, variables);
  const { host, root } = project;
  return findRoute({ preset: "copilot" }, { ...host, access, model, repoRoot: root, startedIn: root });
}

test.each<[Files, Variables, string]>([
  [{}, {}, "GitHub"],
  [{}, { GH_HOST: "a.ghe.com", COPILOT_GH_HOST: "https://b.ghe.com" }, "GitHub at b.ghe.com"],
  [LOGGED_IN, { GH_HOST: "a.ghe.com" }, "GitHub at example.ghe.com"],
  [LOGGED_IN, TOKEN, "GitHub"],
  [LOGGED_IN, { GITHUB_TOKEN: KEY }, "GitHub at example.ghe.com"],
  [file("config", { last_logged_in_user: ACCOUNT }), {}, "GitHub at example.ghe.com"],
  [
    { "../home/.copilot/settings.json": '\uFEFF// Mine\r\n{"copilotUrl":"http://127.0.0.1:3"}' },
    {},
    "GitHub at 127.0.0.1:3",
  ],
  [LOGGED_IN, GATEWAY, "127.0.0.1:1"],
  [{}, { ...GATEWAY, COPILOT_PROVIDER_GHES_HOST: "ghes.test" }, "GitHub Enterprise Server at ghes.test"],
  [PROVIDERS, { COPILOT_MODEL: "mine/small" }, "127.0.0.1:2"],
  [PROVIDERS, { COPILOT_MODEL: "mine/small", ...GATEWAY }, "127.0.0.1:2"],
  [{}, { COPILOT_MODEL: "maker/small", ...GATEWAY }, "127.0.0.1:1"],
  [PROVIDERS, { COPILOT_MODEL: "gpt-6-astra" }, "GitHub"],
  [{ ".github/copilot/settings.json": '{"copilotUrl":"http://127.0.0.1:3"}' }, {}, "GitHub"],
])("with %j and %j, copilot sends code to %s", async (files, variables, recipient) => {
  expect(await routeOf(files, variables)).toMatchObject({ recipient });
});

test("the model in spar's configuration chooses the provider, whose key is kept out of records", async () => {
  const route = await routeOf(PROVIDERS, { COPILOT_MODEL: "gpt-6-astra" }, { model: "mine/small" });
  expect(route).toMatchObject({ recipient: "127.0.0.1:2", secrets: expect.arrayContaining([KEY]) });
});

test.each<[Files, Variables, string]>([
  [PROVIDERS, {}, "no model is chosen"],
  [{}, { COPILOT_MODEL: "mine/small" }, 'no provider for the model "mine/small"'],
  [PROVIDERS, { COPILOT_MODEL: "Mine/small" }, 'no provider for the model "Mine/small"'],
  [PROVIDERS, { COPILOT_MODEL: "Mine/small", ...GATEWAY }, 'no provider for the model "Mine/small"'],
  [{ "../home/.copilot/providers.json": "{" }, {}, "not a valid JSON object"],
  [{}, { COPILOT_PROVIDERS_CONFIG: "/no/such/file.json" }, "which is missing"],
  [{}, { COPILOT_HOME: ".copilot" }, "relative path"],
])("with %j and %j, nothing is sent", async (files, variables, reason) => {
  await expect(routeOf(files, variables)).rejects.toThrow(reason);
});

test("its folder holds the model and the login of one host, and nothing else of the user's", async () => {
  const { standInFolder } = await routeOf({ ...LOGGED_IN, ...file("settings", { model: "m", hooks: {} }) }, {});
  const files = Object.entries(standInFolder?.files ?? {}).map(([name, text]) => [name, JSON.parse(text)]);
  expect(Object.fromEntries(files)).toEqual({
    "settings.json": { model: "m" },
    "config.json": { ...LOGIN, loggedInUsers: [ACCOUNT] },
  });
});

test.each(["read", "write"] as const)("with %s access, it gets only the token that is meant for it", async (access) => {
  const variables = { ...TOKEN, GH_TOKEN: KEY, GITHUB_TOKEN: KEY };
  const tokensIn = async (all: Variables) =>
    Object.keys((await routeOf({}, all, { access })).env).filter((name) => name.endsWith("_TOKEN"));
  expect(await tokensIn(variables)).toEqual(["COPILOT_GITHUB_TOKEN"]);
  expect(await tokensIn({ ...variables, ...GATEWAY })).toEqual([]);
});

test.each([
  ["GitHub Copilot CLI 1.0.102.", true],
  ["copilot version: v1.34.1", false],
])("a copilot that calls itself %j is taken for GitHub's: %s", async (version, isGitHubs) => {
  const project = makeProject({ reviewers: [{ preset: "copilot" }] });
  fs.writeFileSync(project.outside("bin/copilot"), `#!/bin/sh\necho '${version}'\n`, { mode: 0o755 });
  expect((await project.spar("doctor")).stdout.includes("is another program")).toBe(!isGitHubs);
  fs.rmSync(project.outside("home/.config"), { recursive: true });
  expect((await project.ok("init", "--yes")).stdout.includes("copilot:")).toBe(isGitHubs);
});

test.each<["read" | "write", string[], string | undefined]>([
  ["read", ["session.start", "session.shutdown"], undefined],
  ["read", ["session.start", "session.truncation", "session.shutdown"], "context filled up"],
  ["read", ["session.start"], "no complete log"],
  ["read", [], "no complete log"],
  ["write", [], undefined],
])("with %s access and the log %j, its answer fails with: %s", (access, types, reason) => {
  const project = new Project(makeMachine(), "repo");
  const log = types.map((type) => JSON.stringify({ type })).join("\n");
  if (log) project.write({ "session-state/1/events.jsonl": log });
  const task = { access, instruction: "", body: "", timeoutSeconds: 1, cwd: "/", folder: "/", host: project.host };
  const watcher = watchStream(copilot.createParser(copilot.invoke(task), { COPILOT_HOME: project.root }), access);
  watcher.onStdoutLine(JSON.stringify({ type: "result", exitCode: 0 }));
  expect(watcher.finish().failure?.message).toEqual(reason && expect.stringContaining(reason));
});
