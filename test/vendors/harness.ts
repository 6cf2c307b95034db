import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { asArray, asObject, type JsonObject } from "../../src/support/json.ts";
import { shellLine } from "../../src/support/safe-text.ts";
import type { Project } from "../helpers/project.ts";
import { type Mock, type Step, startMock } from "./mock-model.mjs";

export type VendorName = "claude" | "codex" | "gemini";

/**
 * Puts a real CLI on the project's PATH, with a dummy key and a mock model of its own that answers with `steps`.
 * The project's environment is built from nothing, so the CLI can reach no login and no other server.
 */
export async function useVendor(project: Project, vendor: VendorName, steps: readonly Step[]): Promise<Mock> {
  const mock = await useMock(steps);
  installVendor(project, vendor, mockProvider(mock.url));
  Object.assign(project.env, variablesOf(vendor, mock.url));
  return mock;
}

export async function useMock(steps: readonly Step[]): Promise<Mock> {
  const mock = await startMock(steps);
  onTestFinished(() => mock.close());
  return mock;
}

/** Puts a real CLI on the project's PATH. Options that spar gives codex outrank `codexSettings`. */
export function installVendor(project: Project, vendor: VendorName, codexSettings: readonly string[] = []): void {
  const real = fs.realpathSync(new URL(`clis/node_modules/.bin/${vendor}`, import.meta.url));
  const onPath = path.join(project.machine.bin, vendor);
  fs.rmSync(onPath, { force: true });
  fs.symlinkSync(vendor === "codex" ? wrapCodex(real, codexSettings) : real, onPath);
  if (vendor === "gemini")
    project.write({ [path.join(project.machine.home, ".gemini/settings.json")]: JSON.stringify(GEMINI_SETTINGS) });
}

/** The bodies of the requests that reached the model, as JSON text. */
export function modelRequests({ requests }: Mock): string[] {
  return requests.filter(({ api }) => api).map(({ body }) => JSON.stringify(body));
}

/** The schema of the answer, as it reached the model in the first request. gemini has it only in its prompt. */
export function requestedSchema({ requests }: Mock): JsonObject {
  const { api, body = {} } = requests.find((request) => request.api) ?? {};
  const objectsIn = (list: unknown) => asArray(list).map(asObject);
  if (api === "openai") return asObject(asObject(asObject(body.text).format).schema);
  if (api === "anthropic")
    return asObject(objectsIn(body.tools).find(({ name }) => name === "StructuredOutput")?.input_schema);
  const texts = objectsIn(body.contents).flatMap(({ parts }) => objectsIn(parts).map(({ text }) => text));
  return JSON.parse(/with this schema\.\s+```json\n(.+)/.exec(texts.join("\n"))?.[1] ?? "{}");
}

/** The step that makes codex run a shell command. */
export function codexCommand(cmd: string, shell?: string): Step {
  return { tool: "exec", input: `text(await tools.exec_command(${JSON.stringify({ cmd, shell })}))` };
}

const GEMINI_SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
};

/**
 * codex has no variable for its base URL. The wrapper lies in node_modules, all of which the sandbox keeps readable
 * for it, even in a checkout under /tmp.
 */
function wrapCodex(real: string, settings: readonly string[]): string {
  const options = [...settings, "analytics.enabled=false", "check_for_update_on_startup=false"].flatMap((each) => [
    "-c",
    each,
  ]);
  const wrapper = path.join(path.dirname(real), `wrapper-${randomUUID()}`);
  fs.writeFileSync(wrapper, `#!/bin/sh\nexec ${shellLine([real, ...options])} "$@"\n`, { mode: 0o755 });
  onTestFinished(() => fs.rmSync(wrapper));
  return wrapper;
}

function mockProvider(url: string): string[] {
  const provider = `{name="mock",base_url="${url}/v1",env_key="CODEX_API_KEY",wire_api="responses",request_max_retries=0,stream_max_retries=0}`;
  return ['model_provider="mock"', `model_providers.mock=${provider}`];
}

export function variablesOf(vendor: VendorName, url: string): Record<string, string> {
  if (vendor === "codex") return { CODEX_API_KEY: "dummy-key-for-codex" };
  if (vendor === "gemini") return { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "dummy-key-for-gemini" };
  return {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "dummy-key-for-claude",
    CLAUDE_CODE_MAX_RETRIES: "0",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_AUTOUPDATER: "1",
  };
}
