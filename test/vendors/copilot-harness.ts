import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import type { Project } from "../helpers/project.ts";
import { useMock } from "./harness.ts";
import type { Mock, Step } from "./mock-model.mjs";

const INSTALLED = fileURLToPath(new URL("clis/node_modules/", import.meta.url));
export const MODEL = "claude-sonnet-5";

/** Puts the real copilot on the project's PATH, with a mock model as the provider in its variables. */
export async function useCopilot(project: Project, steps: readonly Step[]): Promise<Mock> {
  const mock = await useMock(steps);
  installCopilot(project);
  Object.assign(project.env, {
    COPILOT_PROVIDER_TYPE: "anthropic",
    COPILOT_PROVIDER_BASE_URL: mock.url,
    COPILOT_PROVIDER_API_KEY: "dummy-key-for-copilot",
    COPILOT_MODEL: MODEL,
  });
  return mock;
}

export function installCopilot(project: Project): void {
  fs.symlinkSync(fs.realpathSync(path.join(INSTALLED, ".bin/copilot")), path.join(project.machine.bin, "copilot"));
  // It unpacks 235 MB into its cache, so the tests share one.
  project.env.XDG_CACHE_HOME = path.join(fs.realpathSync(INSTALLED), ".cache");
}

export interface GitHubStandIn {
  url: string;
  requests: { url: string; authorization?: string }[];
  /** The hosts that copilot asked its proxy for. Each was refused. */
  hosts: string[];
}

/** Stands in for GitHub's API, whose models `mock` serves, and for a proxy that lets nothing through. */
export async function useGitHub(project: Project, mock: Mock): Promise<GitHubStandIn> {
  const github: GitHubStandIn = { url: "", requests: [], hosts: [] };
  const server = http.createServer((request, response) => {
    const url = request.url?.split("?")[0] ?? "";
    github.requests.push({ url, authorization: request.headers.authorization });
    if (url === "/v1/messages") {
      const { method, headers } = request;
      request.pipe(
        http.request(mock.url + url, { method, headers }, (answer) =>
          answer.pipe(response.writeHead(answer.statusCode ?? 500, answer.headers)),
        ),
      );
      return;
    }
    const user = {
      login: "tester",
      chat_enabled: true,
      copilot_plan: "individual",
      endpoints: { api: github.url },
    };
    const body = { "/copilot_internal/user": user, "/models": { data: [CATALOGUE_ENTRY] } }[url];
    response.writeHead(body ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(body ?? {}));
  });
  server.on("connect", (request, socket) => {
    github.hosts.push(request.url ?? "");
    socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await new Promise<void>((ready) => server.listen(0, "127.0.0.1", ready));
  onTestFinished(() => void server.close().closeAllConnections());
  github.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  Object.assign(project.env, {
    HTTPS_PROXY: github.url,
    NO_PROXY: "127.0.0.1",
    COPILOT_DEBUG_GITHUB_API_URL: github.url,
  });
  return github;
}

const CATALOGUE_ENTRY = {
  id: MODEL,
  name: MODEL,
  vendor: "Anthropic",
  model_picker_enabled: true,
  policy: { state: "enabled" },
  supported_endpoints: ["/v1/messages"],
  capabilities: {
    type: "chat",
    family: MODEL,
    limits: { max_prompt_tokens: 128_000, max_context_window_tokens: 192_000, max_output_tokens: 64_000 },
    supports: { streaming: true, tool_calls: true },
  },
};
