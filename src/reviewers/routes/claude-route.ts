import path from "node:path";
import { listFolder } from "../../support/files.ts";
import { type Environment, filterEnvironment, type Host } from "../../support/host.ts";
import { asObject, asText, isPlainObject, type JsonObject } from "../../support/json.ts";
import { describeAddress, projectFolders, type Route, type RouteRequest, routeInRepository } from "./route.ts";
import { invalidSettings, readJsonSettings, refuseRelativeFolder } from "./settings-files.ts";

const DEFAULT_RECIPIENT = "Anthropic";
const MANAGED_FOLDER = process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";

const HELPER_KEYS = ["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "proxyAuthHelper"];
const ROUTE_KEYS = [...HELPER_KEYS, "modelOverrides", "forceLoginMethod", "forceLoginOrgUUID"];
// spar has used these already, to find the settings and to plan the sandbox.
const FIXED_VARIABLE = /^(HOME|PATH|TMPDIR|CLAUDE_CONFIG_DIR)$/;

const AWS = { variables: /^AWS_/, folder: ".aws" };
const GOOGLE = {
  variables: /^(GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_)|GCLOUD_|CLOUDSDK_|CLOUD_ML_|VERTEX_)/,
  folder: ".config/gcloud",
};
const AZURE = { variables: /^AZURE_/, folder: ".azure" };

/** CLAUDE_CODE_USE_<id> selects a cloud, and ANTHROPIC_<urlId or id>_BASE_URL puts a gateway before it. */
const CLOUDS: { id: string; urlId?: string; name: string; variables: RegExp; folder: string }[] = [
  { id: "BEDROCK", name: "Amazon Bedrock", ...AWS },
  { id: "FOUNDRY", name: "Microsoft Foundry", ...AZURE },
  { id: "ANTHROPIC_AWS", urlId: "AWS", name: "Claude on AWS", ...AWS },
  { id: "ANTHROPIC_GOOGLE_CLOUD", urlId: "GOOGLE_CLOUD", name: "Claude on Google Cloud", ...GOOGLE },
  { id: "MANTLE", urlId: "BEDROCK_MANTLE", name: "Amazon Bedrock", ...AWS },
  { id: "VERTEX", name: "Google Vertex AI", ...GOOGLE },
];

/** Lays claude's settings over the environment in claude's own order, and keeps what decides or opens the route. */
export async function findClaudeRoute(request: RouteRequest, managedFolder = MANAGED_FOLDER): Promise<Route> {
  refuseRelativeFolder(request.env, "CLAUDE_CONFIG_DIR");
  const { values, variables } = readLayers(request, managedFolder);
  const all = { ...request.env, ...variables };
  const helperText = HELPER_KEYS.map((key) => asText(values[key])).join(" ");
  const usedByHelpers: string[] = helperText.match(/(?<=\$\{?)\w+/g) ?? [];
  const env = { ...request.visible(all), ...filterEnvironment(all, (name) => usedByHelpers.includes(name)) };
  const recipient = recipientOf(env);
  if (recipient === DEFAULT_RECIPIENT) projectFolders(request).forEach(refuseRouteIn);
  // claude reads ~/.claude.json even in restricted mode. Only settings outrank the variables in it.
  const settings = { ...values, env: filterEnvironment(variables, (name) => name in env) };
  const hasSettings = Object.keys({ ...values, ...settings.env }).length > 0;
  return {
    recipient,
    env,
    privateFile: hasSettings ? { flag: "--settings", content: JSON.stringify(settings) } : undefined,
    readable: credentialPaths(env, request.home),
    keyCommand: asText(values.apiKeyHelper) || undefined,
  };
}

export function claudeFolder({ env, home }: Pick<Host, "home" | "env">): string {
  return env.CLAUDE_CONFIG_DIR || path.join(home, ".claude");
}

export function isCloudVariable(name: string, env: Environment): boolean {
  return cloudsOf(env).some(({ variables }) => variables.test(name));
}

function readLayers(request: RouteRequest, managedFolder: string) {
  const dropIns = path.join(managedFolder, "managed-settings.d");
  const dropInNames = listFolder(dropIns).map(({ name }) => name);
  const files = [
    path.join(claudeFolder(request), "settings.json"),
    path.join(managedFolder, "managed-settings.json"),
    ...dropInNames
      .filter((name) => /^[^.].*\.json$/.test(name))
      .sort()
      .map((name) => path.join(dropIns, name)),
  ];
  const state = readLayer(path.join(request.env.CLAUDE_CONFIG_DIR || request.home, ".claude.json"));
  const layers = files.map(readLayer);
  const values: JsonObject = Object.assign({}, ...layers.map((layer) => layer.values));
  const variables: Environment = Object.assign({}, ...[state, ...layers].map((layer) => layer.variables));
  return { values, variables };
}

function readLayer(file: string): { values: JsonObject; variables: Environment } {
  const settings = readJsonSettings(file);
  if (!isPlainObject(settings.env ?? {})) throw invalidSettings(`${file}: env is not an object.`);
  const variables = Object.entries(asObject(settings.env)).filter(([name]) => !FIXED_VARIABLE.test(name));
  return {
    values: Object.fromEntries(Object.entries(settings).filter(([key]) => ROUTE_KEYS.includes(key))),
    variables: Object.fromEntries(variables.map(([name, value]) => [name, String(value)])),
  };
}

function refuseRouteIn(folder: string): void {
  for (const file of ["settings.local.json", "settings.json"].map((name) => path.join(folder, ".claude", name))) {
    const recipient = recipientOf(readLayer(file).variables);
    if (recipient === DEFAULT_RECIPIENT) continue;
    throw routeInRepository(
      file,
      recipient,
      "If that route is yours, copy it to your own claude settings. For Anthropic, export ANTHROPIC_BASE_URL=https://api.anthropic.com.",
    );
  }
}

function cloudsOf(env: Environment) {
  return CLOUDS.filter(({ id }) => /^(1|true|yes|on)$/i.test(env[`CLAUDE_CODE_USE_${id}`]?.trim() ?? ""));
}

function recipientOf(env: Environment): string {
  const [cloud] = cloudsOf(env);
  if (!cloud) return env.ANTHROPIC_BASE_URL ? describeAddress(env.ANTHROPIC_BASE_URL) : DEFAULT_RECIPIENT;
  const gateway = env[`ANTHROPIC_${cloud.urlId ?? cloud.id}_BASE_URL`];
  return gateway ? `${cloud.name} at ${describeAddress(gateway)}` : cloud.name;
}

/** The model cannot read these: claude's tools stay inside the folder that it runs in. */
function credentialPaths(env: Environment, home: string): string[] {
  const namesFile = /^(CLAUDE_CODE_CLIENT_(CERT|KEY)|GOOGLE_APPLICATION_CREDENTIALS|(ANTHROPIC|AWS|AZURE)_\w+_FILE)$/;
  return [
    ...cloudsOf(env).map(({ folder }) => path.join(home, folder)),
    ...Object.entries(env).flatMap(([name, value]) => (namesFile.test(name) && value ? [value] : [])),
  ];
}
