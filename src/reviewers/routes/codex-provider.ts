import { Refusal } from "../../support/errors.ts";
import type { Environment } from "../../support/host.ts";
import { asArray, asObject, asText, type JsonObject } from "../../support/json.ts";
import { shellLine } from "../../support/safe-text.ts";
import { CREDENTIAL_NAME } from "./route.ts";

const TOKEN_VARIABLE = "SPAR_PROVIDER_TOKEN";
const COMMAND_VARIABLE = "SPAR_PROVIDER_COMMAND";

interface PublicProvider {
  provider: JsonObject;
  variables: Environment;
  keyCommand?: string;
}

/** Rewrites a provider's table for the command line: codex finds its token, headers and key command in variables. */
export function moveSecretsToVariables(id: string, written: JsonObject): PublicProvider {
  const { experimental_bearer_token: token, http_headers: headers, ...provider } = written;
  for (const [key, value] of Object.entries(provider)) refuseSecretInUrl(`model_providers.${id}.${key}`, value);
  if (Object.keys(asObject(provider.query_params)).some((name) => CREDENTIAL_NAME.test(name)))
    throw secretOnCommandLine(`model_providers.${id}.query_params`);

  const variables: Record<string, string> = {};
  if (token !== undefined && provider.env_key === undefined) {
    variables[TOKEN_VARIABLE] = asText(token);
    provider.env_key = TOKEN_VARIABLE;
  }
  for (const [index, [header, value]] of Object.entries(asObject(headers)).entries()) {
    const name = `SPAR_PROVIDER_HEADER_${index}`;
    variables[name] = asText(value);
    provider.env_http_headers = { [header]: name, ...asObject(provider.env_http_headers) };
  }
  const auth = asObject(provider.auth);
  if (auth.command === undefined) return { provider, variables };
  const keyCommand = shellLine([auth.command, ...asArray(auth.args)].map(asText));
  provider.auth = { ...auth, command: "/bin/sh", args: ["-c", `eval "$${COMMAND_VARIABLE}"`] };
  return { provider, variables: { ...variables, [COMMAND_VARIABLE]: keyCommand }, keyCommand };
}

/** codex takes no URL from a variable. */
export function refuseSecretInUrl(key: string, value: unknown): void {
  if (!URL.canParse(asText(value))) return;
  const { username, password, searchParams } = new URL(asText(value));
  if (username || password || [...searchParams.keys()].some((name) => CREDENTIAL_NAME.test(name)))
    throw secretOnCommandLine(key);
}

function secretOnCommandLine(key: string): Refusal {
  return new Refusal(`codex's setting ${key} holds a credential, which spar would have to put on a command line.`, {
    hint: "Give the credential to the provider as env_key or in http_headers.",
  });
}
