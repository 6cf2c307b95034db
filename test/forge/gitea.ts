import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { onTestFinished, vi } from "vitest";
import { asObject, type JsonObject, parseJson } from "../../src/support/json.ts";
import { makeMachine } from "../helpers/machine.ts";

const BINARY = process.env.SPAR_TEST_GITEA ?? "";
export const PATIENCE = { timeout: 60_000, interval: 200 };

export interface Account {
  login: string;
  token: string;
}

export interface Delivery {
  /** As GitHub names it. */
  name: string;
  event: JsonObject;
}

export interface Gitea {
  url: string;
  apiUrl: string;
  /** Where a webhook has to point. */
  listenerUrl: string;
  addAccount(login: string): Promise<Account>;
  /** Any answer but a success fails the test. */
  call<T = JsonObject>(account: Account, route: string, body?: object): Promise<T>;
  /** Waits for a webhook's delivery, and takes it off the list. */
  takeDelivery(matches: (delivery: Delivery) => boolean): Promise<Delivery>;
}

/** A real Gitea on loopback, in a throw-away folder. It ends with the test. */
export async function startGitea(): Promise<Gitea> {
  const { folder, env } = makeMachine();
  const port = await findFreePort();
  const url = `http://127.0.0.1:${port}`;
  const config = path.join(folder, "app.ini");
  fs.writeFileSync(config, configOf(folder, port));
  const place = ["--config", config, "--work-path", folder];
  // Its git hooks are shell scripts, which skip their work without the usual tools.
  const options = { cwd: folder, env: { ...env, PATH: `${env.PATH}:/usr/bin:/bin` } };
  const server = spawn(BINARY, ["web", ...place], { ...options, stdio: ["ignore", "ignore", "inherit"] });
  const ended = once(server, "exit");
  onTestFinished(async () => {
    server.kill("SIGKILL");
    await ended;
  });
  await Promise.race([
    vi.waitUntil(
      () =>
        fetch(`${url}/api/healthz`).then(
          ({ ok }) => ok,
          () => false,
        ),
      PATIENCE,
    ),
    ended.then(([code]) => Promise.reject(new Error(`Gitea ended with exit code ${code}.`))),
  ]);
  const apiUrl = `${url}/api/v1`;
  return {
    url,
    apiUrl,
    ...(await listenForDeliveries()),
    async addAccount(login) {
      const user = ["--username", login, "--email", `${login}@example.invalid`, "--random-password"];
      const args = ["admin", "user", "create", ...user, "--must-change-password=false", "--access-token", ...place];
      const { stdout } = await promisify(execFile)(BINARY, args, options);
      return { login, token: /\b[0-9a-f]{40}\b/.exec(stdout)?.[0] ?? "" };
    },
    async call({ token }, route, body) {
      const [method, resource] = route.split(" ");
      const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
      const response = await fetch(apiUrl + resource, { method, headers, body: body && JSON.stringify(body) });
      const answer = await response.text();
      if (!response.ok) throw new Error(`Gitea answered ${route} with ${response.status}: ${answer}`);
      return JSON.parse(answer || "{}");
    },
  };
}

async function listenForDeliveries(): Promise<Pick<Gitea, "listenerUrl" | "takeDelivery">> {
  const deliveries = new Set<Delivery>();
  const listener = http.createServer(async (request, response) => {
    const event = asObject(parseJson(await text(request)));
    deliveries.add({ name: String(request.headers["x-github-event"]), event });
    response.end();
  });
  onTestFinished(() => void listener.close().closeAllConnections());
  return {
    listenerUrl: `http://127.0.0.1:${await listen(listener)}/`,
    async takeDelivery(matches) {
      const delivery = await vi.waitUntil(() => [...deliveries].find(matches), PATIENCE);
      deliveries.delete(delivery);
      return delivery;
    },
  };
}

async function listen(server: http.Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

async function findFreePort(): Promise<number> {
  const server = http.createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}

/** Nothing in it reaches beyond loopback. */
function configOf(folder: string, port: number): string {
  return `
RUN_MODE = prod
; Containers run their tests as root.
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
SQLITE_TIMEOUT = 60000
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[service]
DISABLE_REGISTRATION = true
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[mailer]
ENABLED = false
[cron.update_checker]
ENABLED = false
[oauth2]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[webhook]
ALLOWED_HOST_LIST = loopback
DELIVER_TIMEOUT = 60
[log]
LEVEL = Error
[log.console]
STDERR = true
`;
}
