import { errorCode, errorMessage } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { parseJson } from "../../support/json.ts";
import { proxyFor } from "./proxy.ts";

const TIMEOUT_MS = 30_000;
const MAX_REDIRECTS = 3;
const REDIRECTS = [301, 302, 307, 308];
const NEVER_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

export interface HttpRequest {
  method: string;
  headers: Record<string, string>;
  body: string | undefined;
}

export interface Reply {
  status: number;
  /** By their names in lower case. */
  headers: Record<string, string | undefined>;
  data: unknown;
}

export interface NoReply {
  problem: string;
  mayHaveArrived: boolean;
}

/**
 * One attempt. A renamed repository redirects, and `fetch` would follow that anywhere and turn a POST into a GET.
 * Here the request stays as it is, and a redirect to another origin is itself the reply.
 */
export async function send(url: string, request: HttpRequest, host: Host): Promise<Reply | NoReply> {
  try {
    let address = new URL(url);
    for (let redirects = 0; ; redirects++) {
      const reply = await exchange(address, request, host);
      const { location } = reply.headers;
      const next = location && REDIRECTS.includes(reply.status) ? new URL(location, address) : undefined;
      if (next?.origin !== address.origin || redirects === MAX_REDIRECTS) return reply;
      address = next;
    }
  } catch (error) {
    host.signal.throwIfAborted();
    const cause = rootCauseOf(error);
    const code = errorCode(cause) ?? "";
    return { problem: errorMessage(cause) || code, mayHaveArrived: !NEVER_CONNECTED.includes(code) };
  }
}

async function exchange(url: URL, request: HttpRequest, { env, signal }: Host): Promise<Reply> {
  const { Agent, ProxyAgent, fetch } = await import("undici");
  const proxy = proxyFor(url, env);
  // The message leaves out the value, which may hold a password.
  if (proxy && !URL.canParse(proxy)) throw new Error("HTTPS_PROXY or HTTP_PROXY is not a URL");
  // A connection is not kept: if the server closed it meanwhile, nobody could tell whether the next POST arrived.
  const dispatcher = proxy ? new ProxyAgent({ uri: proxy, proxyTunnel: url.protocol === "https:" }) : new Agent();
  try {
    const response = await fetch(url, {
      ...request,
      dispatcher,
      redirect: "manual",
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    const data = parseJson(await response.text());
    return { status: response.status, headers: Object.fromEntries(response.headers), data };
  } finally {
    await dispatcher.destroy();
  }
}

function rootCauseOf(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCauseOf(error.cause) : error;
}
