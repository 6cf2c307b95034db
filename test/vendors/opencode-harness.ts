import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { JsonObject } from "../../src/support/json.ts";
import type { Project } from "../helpers/project.ts";
import { useMock } from "./harness.ts";
import type { Mock, Step } from "./mock-model.mjs";

export const LOCAL_MODEL = "local/coder";

/** opencode has hosted models that need no key, so it is run only where a mistake could reach nothing. */
export function hasOnlyLoopback(): boolean {
  if (!fs.existsSync("/proc/self/net/route")) return false;
  const routes = fs.readFileSync("/proc/self/net/route", "utf8").trim().split("\n").slice(1);
  return routes.length === 0 && Object.keys(os.networkInterfaces()).join() === "lo";
}

/** Puts the real opencode on the project's PATH, set up as docs/reviewers.md says for a model on this computer. */
export async function useLocalModel(
  project: Project,
  steps: readonly Step[],
  settings: JsonObject = {},
): Promise<Mock> {
  const mock = await useMock(steps);
  installOpencode(project, { provider: { local: localProvider(mock) }, ...settings });
  return mock;
}

export function installOpencode(project: Project, settings: JsonObject): void {
  const onPath = path.join(project.machine.bin, "opencode");
  fs.rmSync(onPath, { force: true });
  fs.symlinkSync(fs.realpathSync(new URL("clis/node_modules/.bin/opencode", import.meta.url)), onPath);
  project.write({ [path.join(project.machine.home, ".config/opencode/opencode.json")]: JSON.stringify(settings) });
}

export function localProvider({ url }: Mock): JsonObject {
  return {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `${url}/v1` },
    models: { coder: { limit: { context: 65536, output: 8192 } } },
  };
}
