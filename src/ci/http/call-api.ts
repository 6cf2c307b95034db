import { setTimeout as sleep } from "node:timers/promises";
import type { Host } from "../../support/host.ts";
import { VERSION } from "../../support/version.ts";
import { ForgeError } from "./forge-error.ts";
import { bookWrite } from "./pace.ts";
import { judgeFailure } from "./retry.ts";
import { type Reply, send } from "./send.ts";

export interface Api {
  /** As messages call it. */
  name: string;
  url: string;
  token: string;
  headers?: Record<string, string>;
  /** For an API that reports a refusal with status 200: the status that it stands for. */
  statusOf?(reply: Reply): number;
}

export interface ApiCall {
  method: "GET" | "POST" | "PATCH" | "PUT" | "DELETE";
  path: string;
  body?: object;
  /** Set for a POST that changes nothing. */
  onlyReads?: boolean;
}

/** One call of a forge's API, tried again where that is safe. It throws a `ForgeError` unless the call succeeds. */
export async function callApi(api: Api, call: ApiCall, host: Host): Promise<Reply> {
  const { method, path, body, onlyReads = method === "GET" } = call;
  const { signal, notify } = host;
  const headers = {
    authorization: `Bearer ${api.token}`,
    "content-type": "application/json",
    "user-agent": `spar/${VERSION}`,
    ...api.headers,
  };
  // PATCH and PUT set whole values here, so a second one changes nothing more.
  const isRepeatable = onlyReads || method !== "POST";
  for (let number = 1; ; number++) {
    if (!onlyReads) await sleep(bookWrite(new URL(api.url).origin, performance.now()), undefined, { signal });
    const reply = await send(api.url + path, { method, headers, body: body && JSON.stringify(body) }, host);
    if ("status" in reply) {
      reply.status = api.statusOf?.(reply) ?? reply.status;
      if (reply.status < 300) return reply;
    }
    const { text, kind, retryIn } = judgeFailure(reply, { number, isRepeatable, now: Date.now() });
    const error = new ForgeError(api, `${api.name} ${text}`, kind);
    if (retryIn === undefined) throw error;
    notify(`Trying again in ${retryIn}s, as ${error.message}`);
    await sleep(retryIn * 1000, undefined, { signal });
  }
}
