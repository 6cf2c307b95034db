import path from "node:path";
import { Refusal } from "../../support/errors.ts";
import { type Environment, filterEnvironment } from "../../support/host.ts";
import { asObject, asText, type JsonObject } from "../../support/json.ts";
import { formatBytes, nameSome, quote } from "../../support/wording.ts";
import { interpretProvider, isOnThisComputer, type Provider, recipientOf } from "./opencode-provider.ts";
import {
  findNestedInstructions,
  findProjectPlugin,
  type OpencodeSettings,
  readOpencodeSettings,
  readProjectProviders,
} from "./opencode-settings.ts";
import { projectFolders, type Route, type RouteRequest, routeInRepository } from "./route.ts";

// Half of the context, at 3.5 bytes a token. The rest is for the files that the model reads, and its answer.
const PACKET_BYTES_PER_TOKEN = 1.75;

// At each start, opencode installs its plugin library from npm into a configuration folder that seems to lack it.
const NOTHING_TO_INSTALL = {
  "opencode/node_modules/.keep": "",
  "opencode/package-lock.json": JSON.stringify({ packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } }),
};

// Each of these would reach another server, or let something else choose the provider. An account's settings come
// with the database, where every session would also be kept.
const FIXED_VARIABLES = {
  OPENCODE_PURE: "1",
  OPENCODE_DISABLE_PROJECT_CONFIG: "1",
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DB: ":memory:",
};

/**
 * Left to itself, opencode picks any provider that it can use, and its own hosted one needs no login. So it is given
 * one model, one provider and that provider's credentials.
 */
export async function findOpencodeRoute(request: RouteRequest, managedFolder?: string): Promise<Route> {
  const settings = await readOpencodeSettings(request, managedFolder);
  const { model, id, modelId } = chooseModel(request.model ?? settings.model, settings);
  const written = settings.provider(id);
  const provider = interpretProvider(id, modelId, written, request.env);
  if (provider.address === "") throw emptyAddress(id);
  if (provider.address === undefined) await refuseAddressElsewhere(id, modelId, settings.logins, request);
  await refuseProjectPlugin(request.cwd);
  await refuseNestedInstructions(request);
  if (request.access === "read") refuseLargePacket(model, provider, request.packetBytes);

  const login = asObject(settings.logins[id]);
  const usesAccount = login.type === "oauth";
  const config = {
    model,
    small_model: model,
    enabled_providers: [id],
    share: "disabled",
    // An entry, even an empty one, makes opencode ask the provider without a key.
    provider: Object.keys(written).length > 0 ? { [id]: written } : {},
  };
  const env = {
    ...request.visible(request.env),
    ...filterEnvironment(request.env, provider.needsVariable),
    ...bypassProxy(provider, request.env),
    ...FIXED_VARIABLES,
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
  };
  const route = {
    recipient: recipientOf(provider, usesAccount),
    model,
    args: ["--model", model],
    secrets: [...provider.secrets, ...[login.key, login.access, login.refresh].map(asText)],
    readable: credentialPaths(provider, env, request.home),
  };
  // An implementer's commands need the user's real folders.
  if (request.access === "write") return { ...route, env };
  const variables = ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "OPENCODE_TEST_HOME"];
  // opencode renews an account's login by rewriting auth.json with the logins that it knows, so it must know them all.
  if (usesAccount) return { ...route, env, standInFolder: { variables, files: NOTHING_TO_INSTALL } };
  const files = { ...NOTHING_TO_INSTALL, "opencode/auth.json": JSON.stringify({ [id]: settings.logins[id] }) };
  return { ...route, env, standInFolder: { variables: [...variables, "XDG_DATA_HOME"], files } };
}

function chooseModel(model: string, settings: OpencodeSettings): { model: string; id: string; modelId: string } {
  const [, id, modelId] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  if (!id || !modelId) {
    throw new Refusal(model ? `The model ${quote(model)} names no provider.` : "No model is chosen for opencode.", {
      hint: 'Set model = "PROVIDER/MODEL" in your spar configuration. "opencode models" lists them.',
    });
  }
  if (settings.allows(id)) return { model, id, modelId };
  throw new Refusal(`Your opencode configuration switches the provider ${quote(id)} off.`, {
    hint: "Choose another model, or change enabled_providers or disabled_providers there.",
  });
}

function emptyAddress(id: string): Refusal {
  return new Refusal(`The address of opencode's provider ${quote(id)} is empty.`, {
    hint: "Set the variable that your opencode configuration names for it, or take the address out.",
  });
}

/** The user's own opencode would follow an address from these places, so the provider's usual one may be forbidden. */
async function refuseAddressElsewhere(
  id: string,
  modelId: string,
  logins: JsonObject,
  request: RouteRequest,
): Promise<void> {
  const hint = "If that route is yours, copy the provider to your own opencode configuration.";
  for (const folder of projectFolders(request)) {
    for (const [file, written] of await readProjectProviders(folder, id)) {
      const provider = interpretProvider(id, modelId, written, {});
      if (provider.address) throw routeInRepository(file, recipientOf(provider), hint);
    }
  }
  if (Object.values(logins).some((login) => asObject(login).type === "wellknown")) {
    throw new Refusal("opencode gets settings from your organisation's server, which spar cannot read.", {
      hint: `Give the provider ${quote(id)} its baseURL in your own opencode configuration.`,
    });
  }
}

/** Version 1.19 runs these in spite of both switches. A reviewer starts above head/ and base/, and so is clear of them. */
async function refuseProjectPlugin(cwd: string): Promise<void> {
  const file = await findProjectPlugin(cwd);
  if (!file) return;
  throw new Refusal(`opencode would load a plugin from ${file}, and cannot be told not to.`, {
    hint: "Take that plugin out, or use another CLI here.",
  });
}

/** A reviewer's copy has these under other names. An implementer works in the real files, even when it only reads. */
async function refuseNestedInstructions(request: RouteRequest): Promise<void> {
  const files = await findNestedInstructions(request);
  if (files.length === 0) return;
  throw new Refusal(`opencode would take instructions from ${nameSome(files)}, and cannot be told not to.`, {
    hint: "Choose another implementer for this project, or rename those files.",
  });
}

function refuseLargePacket(model: string, { contextTokens = Infinity }: Provider, packetBytes = 0): void {
  const most = Math.floor(contextTokens * PACKET_BYTES_PER_TOKEN);
  if (packetBytes <= most) return;
  throw new Refusal(
    `A packet of ${formatBytes(packetBytes)} is too large for the ${contextTokens} tokens of ${quote(model)}.`,
    { hint: `Set max_packet_bytes = ${most} for this reviewer, and larger changes are reviewed in parts.` },
  );
}

/** opencode would send even a request for this computer through a proxy. */
function bypassProxy({ address = "" }: Provider, env: Environment): Environment {
  if (!isOnThisComputer(address)) return {};
  const hosts = [env.no_proxy, env.NO_PROXY, new URL(address).hostname].filter(Boolean).join(",");
  return { no_proxy: hosts, NO_PROXY: hosts };
}

/** The model cannot read these: opencode's tools stay inside the folder that it runs in. */
function credentialPaths({ credentialFolder }: Provider, env: Environment, home: string): string[] {
  if (!credentialFolder) return [];
  const named = filterEnvironment(env, (name) => /^(GOOGLE_APPLICATION_CREDENTIALS|AWS_\w+_FILE)$/.test(name));
  return [path.join(home, credentialFolder), ...Object.values(named).flatMap((file) => file || [])];
}
