import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../../support/errors.ts";
import { type Environment, filterEnvironment, type Host } from "../../support/host.ts";
import { asArray, asObject, asText, type JsonObject } from "../../support/json.ts";
import { quote } from "../../support/wording.ts";
import { describeAddress, type Route, type RouteRequest, secretsInHeader } from "./route.ts";
import { invalidSettings, readJsonSettings, refuseRelativeFolder } from "./settings-files.ts";

const SETTING_KEYS = ["model", "effortLevel", "contextTier", "copilotUrl", "proxyUrl", "proxyKerberosServicePrincipal"];
const TOKEN_KEYS = ["authTokens", "copilotTokens"];
const TOKEN_VARIABLES = ["COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"];
// These would make it trust the project's hooks and servers, or load settings from outside its folder.
const OVERRIDING_VARIABLE = /^(COPILOT_(ALLOW_ALL|PROVIDERS_CONFIG|\w+_DIRS)$|GITHUB_COPILOT_PROMPT_MODE_)/;

const CHOOSE_MODEL = `Set "model" for copilot in your spar configuration: PROVIDER/MODEL from that file, or one of GitHub's models.`;

/** A route before the files for copilot's folder are written out. */
type CopilotRoute = Omit<Route, "standInFolder"> & { files?: Record<string, JsonObject> };

/**
 * No flag turns off the hooks, plugins, servers and trusted folders in copilot's own folder. So it gets an empty one,
 * with only the user's choice of model and the one provider or login that serves it.
 */
export async function findCopilotRoute(request: RouteRequest): Promise<Route> {
  for (const name of ["COPILOT_HOME", "COPILOT_PROVIDERS_CONFIG"]) refuseRelativeFolder(request.env, name);
  const folder = copilotFolder(request);
  // Older versions kept the settings in config.json too.
  const config = await readCopilotFile(path.join(folder, "config.json"));
  const settings = pick({ ...config, ...(await readCopilotFile(path.join(folder, "settings.json"))) }, SETTING_KEYS);
  const visible = filterEnvironment(request.visible(request.env), (name) => !OVERRIDING_VARIABLE.test(name));
  const env: Environment = { ...visible, COPILOT_AUTO_UPDATE: "false" };
  const model = request.model || env.COPILOT_MODEL || asText(settings.model);

  const { files, ...route } = (await ownProvider(providersFile(request), model, env)) ?? github(config, settings, env);
  const texts = Object.entries({ "settings.json": settings, ...files }).map(([name, each]) => [
    name,
    JSON.stringify(each),
  ]);
  return { ...route, standInFolder: { variables: ["COPILOT_HOME"], files: Object.fromEntries(texts) } };
}

export function copilotFolder({ env, home }: Pick<Host, "home" | "env">): string {
  return env.COPILOT_HOME || path.join(home, ".copilot");
}

/** Where a copilot that runs with these variables would find its GitHub login. */
export async function loginOf(env: Environment): Promise<"token" | "keyring" | undefined> {
  const config = env.COPILOT_HOME ? await readCopilotFile(path.join(env.COPILOT_HOME, "config.json")) : {};
  if (hasToken(env) || storedTokens(config).length > 0) return "token";
  return config.lastLoggedInUser ? "keyring" : undefined;
}

function providersFile(request: RouteRequest): string {
  const named = request.env.COPILOT_PROVIDERS_CONFIG;
  if (named && !fs.existsSync(named))
    throw invalidSettings(`COPILOT_PROVIDERS_CONFIG names ${named}, which is missing.`);
  return named || path.join(copilotFolder(request), "providers.json");
}

/** As in copilot, the file outranks the variables. A model of the file is called PROVIDER/MODEL, and GitHub's are not. */
async function ownProvider(file: string, model: string, env: Environment): Promise<CopilotRoute | undefined> {
  const registry = await readCopilotFile(file);
  const providers = asArray(registry.providers).map(asObject);
  if (providers.length > 0 && !model) {
    throw new Refusal(`${file} has providers of your own, and no model is chosen.`, { hint: CHOOSE_MODEL });
  }
  const named = providers.find(({ name }) => model.startsWith(`${name}/`));
  if (named) return providerInFile(registry, named, env);
  const route = providerInVariables(env);
  // A server in the variables may have slashes in the names of its own models.
  if (!model.includes("/") || (route && providers.length === 0)) return route;
  throw new Refusal(`${file} has no provider for the model ${quote(model)}.`, { hint: CHOOSE_MODEL });
}

function providerInVariables(env: Environment): CopilotRoute | undefined {
  const { COPILOT_PROVIDER_BASE_URL: url, ...others } = env;
  if (env.COPILOT_PROVIDER_GHES_HOST) {
    return {
      recipient: `GitHub Enterprise Server at ${hostOf(env.COPILOT_PROVIDER_GHES_HOST)}`,
      env: withoutGitHub(others),
      ownKey: { missing: env.COPILOT_PROVIDER_GHES_TOKEN ? undefined : "COPILOT_PROVIDER_GHES_TOKEN" },
    };
  }
  if (!url) return undefined;
  const headers = (env.COPILOT_PROVIDER_HEADERS ?? "").split(/\n|\\n/).map((line) => line.split(/:(.*)/));
  return {
    recipient: describeAddress(url),
    env: withoutGitHub(env),
    ownKey: {},
    keyCommand: env.COPILOT_PROVIDER_API_KEY_COMMAND || undefined,
    secrets: [
      env.COPILOT_PROVIDER_BEARER_TOKEN || env.COPILOT_PROVIDER_API_KEY || "",
      ...headers.flatMap(([name = "", value = ""]) => secretsInHeader(name, value)),
    ],
  };
}

function providerInFile(registry: JsonObject, provider: JsonObject, env: Environment): CopilotRoute {
  const models = asArray(registry.models).filter((each) => asObject(each).provider === provider.name);
  return {
    recipient: describeAddress(asText(provider.baseUrl)),
    env: withoutGitHub(filterEnvironment(env, (name) => !name.startsWith("COPILOT_PROVIDER_"))),
    ownKey: {},
    files: { "providers.json": { ...registry, providers: [provider], models } },
    secrets: [
      ...[provider.apiKey, provider.bearerToken].map(asText),
      ...Object.entries(asObject(provider.headers)).flatMap(([name, value]) => secretsInHeader(name, asText(value))),
    ],
  };
}

/** copilot goes on to the next login if one fails, even on another host. So it gets those of one host only. */
function github(config: JsonObject, settings: JsonObject, env: Environment): CopilotRoute {
  const account = hasToken(env) ? "" : asText(asObject(config.lastLoggedInUser).host);
  const host = account || env.COPILOT_GH_HOST || env.GH_HOST || "github.com";
  const address = hostOf(asText(settings.copilotUrl) || env.COPILOT_API_URL || host);
  const loggedInUsers = asArray(config.loggedInUsers).filter((user) => asObject(user).host === account);
  const login = account ? { ...pick(config, ["lastLoggedInUser", ...TOKEN_KEYS]), loggedInUsers } : {};
  return {
    recipient: address === "github.com" ? "GitHub" : `GitHub at ${address}`,
    env: { ...env, COPILOT_GH_HOST: hostOf(host) },
    files: { "config.json": login },
    secrets: storedTokens(config),
  };
}

/** Offline, copilot speaks to the provider alone. */
function withoutGitHub(env: Environment): Environment {
  return { ...filterEnvironment(env, (name) => name !== "COPILOT_GITHUB_TOKEN"), COPILOT_OFFLINE: "true" };
}

function hasToken(env: Environment): boolean {
  return TOKEN_VARIABLES.some((name) => env[name]);
}

function storedTokens(config: JsonObject): string[] {
  return TOKEN_KEYS.flatMap((key) => Object.values(asObject(config[key]))).map((entry) =>
    asText(asObject(entry).token ?? entry),
  );
}

function hostOf(hostOrUrl: string): string {
  return describeAddress(hostOrUrl.includes("://") ? hostOrUrl : `https://${hostOrUrl}`);
}

/** These files have comments, and older versions wrote their keys in snake case. */
async function readCopilotFile(file: string): Promise<JsonObject> {
  const { default: json5 } = await import("json5");
  const camelCase = (key: string) => key.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());
  const entries = Object.entries(readJsonSettings(file, json5.parse));
  return Object.fromEntries(entries.map(([key, value]) => [camelCase(key), value]));
}

function pick(object: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => keys.includes(key)));
}
