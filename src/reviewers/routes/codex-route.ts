import path from "node:path";
import { filterEnvironment, type Host } from "../../support/host.ts";
import { asObject, asText, isPlainObject, type JsonObject } from "../../support/json.ts";
import { quote } from "../../support/wording.ts";
import { moveSecretsToVariables, refuseSecretInUrl } from "./codex-provider.ts";
import { describeAddress, type Route, type RouteRequest, secretsInHeader } from "./route.ts";
import {
  invalidSettings,
  mergeTables,
  readTomlSettings,
  readVariablesFile,
  refuseRelativeFolder,
} from "./settings-files.ts";

const URL_KEYS = ["openai_base_url", "chatgpt_base_url"];
const LOGIN_KEYS = ["cli_auth_credentials_store", "forced_login_method", "forced_chatgpt_workspace_id"];
const ROUTE_KEYS = ["model_provider", ...URL_KEYS, ...LOGIN_KEYS];

/** Turns the provider and login that codex's configuration selects into `-c` options and variables. */
export async function findCodexRoute(request: RouteRequest, systemFolder = "/etc/codex"): Promise<Route> {
  refuseRelativeFolder(request.env, "CODEX_HOME");
  const config = readConfig(codexFolder(request), systemFolder);
  const id = asText(config.model_provider) || "openai";
  const written = asObject(asObject(config.model_providers)[id]);
  for (const key of URL_KEYS) refuseSecretInUrl(key, config[key]);
  const { provider, variables, keyCommand } = moveSecretsToVariables(id, written);
  const settings = Object.entries(config).filter(([key]) => ROUTE_KEYS.includes(key));
  if (Object.keys(provider).length > 0) settings.push(["model_providers", { [id]: provider }]);

  // codex loads the .env in its folder by itself.
  const all = { ...request.env, ...(await readVariablesFile(path.join(codexFolder(request), ".env"))), ...variables };
  const keyVariable = asText(provider.env_key);
  const headers = Object.entries(asObject(provider.env_http_headers)).map(([header, name]) => ({
    header,
    name: asText(name),
  }));
  const needed = [keyVariable, ...headers.map(({ name }) => name), ...Object.keys(variables)];
  const usesAws = id.startsWith("amazon-bedrock") || "aws" in provider;
  const isNeeded = (name: string) => needed.includes(name) || (usesAws && name.startsWith("AWS_"));
  const usesLogin = !keyVariable && (id === "openai" || provider.requires_openai_auth === true);
  return {
    recipient: recipientOf(id, provider, config),
    env: { ...request.visible(request.env), ...filterEnvironment(all, isNeeded) },
    args: settings.flatMap(([key, value]) => ["-c", `${key}=${inlineToml(value)}`]),
    secrets: [
      all[keyVariable] ?? "",
      ...headers.flatMap(({ header, name }) => secretsInHeader(header, all[name] ?? "")),
    ],
    keyCommand,
    ownKey: usesLogin ? undefined : { missing: keyVariable && !all[keyVariable] ? keyVariable : undefined },
  };
}

export function codexFolder({ env, home }: Pick<Host, "home" | "env">): string {
  return env.CODEX_HOME || path.join(home, ".codex");
}

function readConfig(folder: string, systemFolder: string): JsonObject {
  const file = path.join(folder, "config.toml");
  const base = mergeTables(readTomlSettings(path.join(systemFolder, "config.toml")), readTomlSettings(file));
  const managed = readTomlSettings(path.join(systemFolder, "managed_config.toml"));
  return [base, selectedProfile(base, file), managed].reduce(mergeTables);
}

/** A profile is a table in older versions of codex, and a file beside config.toml in newer ones. */
function selectedProfile({ profile, profiles }: JsonObject, file: string): JsonObject {
  if (profile === undefined) return {};
  const name = String(profile);
  const table = asObject(profiles)[name];
  if (isPlainObject(table)) return table;
  const ownFile = readTomlSettings(path.join(path.dirname(file), `${name}.config.toml`));
  if (Object.keys(ownFile).length > 0) return ownFile;
  throw invalidSettings(`${file} selects the profile ${quote(name)}, which is not defined.`);
}

function recipientOf(id: string, provider: JsonObject, config: JsonObject): string {
  const url = asText(id === "openai" ? config.openai_base_url : provider.base_url);
  if (url) return describeAddress(url);
  if (id !== "openai") return `codex's provider ${quote(id)}`;
  return config.chatgpt_base_url ? `OpenAI or ${describeAddress(asText(config.chatgpt_base_url))}` : "OpenAI";
}

/** `-c` takes one TOML value, and the TOML library writes only whole documents. */
function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  if (!isPlainObject(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, each]) => `${JSON.stringify(key)}=${inlineToml(each)}`);
  return `{${pairs.join(",")}}`;
}
