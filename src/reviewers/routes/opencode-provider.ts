import type { Environment } from "../../support/host.ts";
import { asArray, asObject, asText, type JsonObject } from "../../support/json.ts";
import { quote } from "../../support/wording.ts";
import { CREDENTIAL_NAME, describeAddress, secretsInHeader } from "./route.ts";

const HOSTED = { name: "opencode's hosted service, opencode.ai", variables: /^OPENCODE_API_KEY$/ };
const VERTEX = {
  name: "Google Vertex AI",
  variables: /^(GOOGLE_(VERTEX_|CLOUD_|APPLICATION_CREDENTIALS)|GC(P|LOUD)_PROJECT|VERTEX_)/,
  folder: ".config/gcloud",
};

/** Any other provider is called by its id, and has its key in <ID>_API_KEY. */
const KNOWN: ReadonlyMap<string, { name?: string; variables?: RegExp; folder?: string }> = new Map(
  Object.entries({
    anthropic: { name: "Anthropic" },
    openai: { name: "OpenAI" },
    google: { name: "Google", variables: /^(GOOGLE|GOOGLE_GENERATIVE_AI|GEMINI)_API_KEY$/ },
    "google-vertex": VERTEX,
    "google-vertex-anthropic": VERTEX,
    "amazon-bedrock": { name: "Amazon Bedrock", variables: /^AWS_/, folder: ".aws" },
    azure: { name: "Microsoft Azure", variables: /^AZURE_(RESOURCE_NAME|API_KEY)$/ },
    opencode: HOSTED,
    "opencode-go": HOSTED,
  }),
);

/** The libraries that take their address from a variable, if the configuration gives none. */
const ADDRESS_VARIABLES = new Map([
  ["@ai-sdk/anthropic", "ANTHROPIC_BASE_URL"],
  ["@ai-sdk/openai", "OPENAI_BASE_URL"],
]);

export interface Provider {
  /** Who receives the code if there is no address. */
  name: string;
  address: string | undefined;
  /** The size of the model's context, if the configuration states it. */
  contextTokens: number | undefined;
  /** Where a cloud keeps its credentials in the home folder. */
  credentialFolder: string | undefined;
  secrets: string[];
  needsVariable(name: string): boolean;
}

/** Interprets one entry under `provider` in opencode's configuration, for one of its models. */
export function interpretProvider(id: string, modelId: string, written: JsonObject, env: Environment): Provider {
  const known = KNOWN.get(id);
  const options = asObject(written.options);
  const model = asObject(asObject(written.models)[modelId]);
  const ofModel = asObject(model.provider);
  const addressVariable = ADDRESS_VARIABLES.get(asText(ofModel.npm ?? written.npm) || `@ai-sdk/${id}`) ?? "";
  const address = [
    id === "amazon-bedrock" ? options.endpoint : undefined,
    options.baseURL,
    ofModel.api,
    written.api,
    env[addressVariable] || undefined,
  ].find((each) => typeof each === "string");
  const keyVariables = written.env
    ? asArray(written.env).map(asText)
    : [`${id.toUpperCase().replace(/\W/g, "_")}_API_KEY`];
  const headers = Object.entries({ ...asObject(options.headers), ...asObject(model.headers) });
  const { context } = asObject(model.limit);
  return {
    name: known?.name ?? `opencode's provider ${quote(id)}`,
    address,
    contextTokens: typeof context === "number" && context > 0 ? context : undefined,
    credentialFolder: known?.folder,
    secrets: [
      ...Object.entries(options).flatMap(([name, value]) => (CREDENTIAL_NAME.test(name) ? asText(value) : [])),
      ...headers.flatMap(([name, value]) => secretsInHeader(name, asText(value))),
      ...keyVariables.map((name) => env[name] ?? ""),
    ],
    needsVariable: (name) => [addressVariable, ...keyVariables].includes(name) || known?.variables?.test(name) === true,
  };
}

export function recipientOf({ name, address }: Provider, usesAccount = false): string {
  if (address === undefined) return name;
  // With an account's login, opencode may put that service's own address in place of the configured one.
  if (usesAccount) return `${name} or ${describeAddress(address)}`;
  return isOnThisComputer(address) ? `${describeAddress(address)} on this computer` : describeAddress(address);
}

export function isOnThisComputer(address = ""): boolean {
  return URL.canParse(address) && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(address).hostname);
}
