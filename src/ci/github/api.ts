import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage } from "../../support/errors.ts";
import type { Host } from "../../support/host.ts";
import { asArray, asObject, asText, type JsonObject, parseJson } from "../../support/json.ts";
import { VERSION } from "../../support/version.ts";
import { truncate } from "../../support/wording.ts";

const TIMEOUT_MS = 30_000;
const ATTEMPTS = 3;
// What GitHub asks for when it names no time, and the longest that a comment is worth holding up a job.
const MAX_WAIT_SECONDS = 60;
const MAX_PAGES = 100;
const KINDS: Record<number | string, GitHubError["kind"]> = {
  403: "forbidden",
  404: "missing",
  422: "invalid",
  FORBIDDEN: "forbidden",
  NOT_FOUND: "missing",
};

export interface GitHub {
  apiUrl: string;
  token: string;
}

export interface Answer {
  data: unknown;
  hasNextPage: boolean;
}

/** Its message never holds the token. */
export class GitHubError extends Error {
  readonly kind: "forbidden" | "missing" | "invalid" | "other";

  constructor({ token }: GitHub, message: string, kind: GitHubError["kind"] = "other") {
    super(truncate(message.replaceAll(token, "***"), 300));
    this.kind = kind;
  }
}

export interface ApiCall {
  method: "GET" | "POST" | "PATCH" | "DELETE";
  path: string;
  body?: object;
}

/** One call of the REST API. It waits out a short rate limit. Nothing else is repeated: a POST may have got through. */
export async function callGitHub(github: GitHub, call: ApiCall, { signal, notify }: Host): Promise<Answer> {
  for (let attempt = 1; ; attempt++) {
    const { ok, status, headers, data } = await send(github, call, signal);
    if (ok) return { data, hasNextPage: /rel="next"/.test(headers.get("link") ?? "") };
    const message = `GitHub answered ${status}: ${asText(asObject(data).message) || "no reason given"}`;
    const wait = rateLimitWait(status, headers, message);
    if (wait === undefined) throw new GitHubError(github, message, KINDS[status]);
    if (wait > MAX_WAIT_SECONDS || attempt === ATTEMPTS) throw new GitHubError(github, message);
    notify(`GitHub's rate limit is reached. Trying again in ${wait}s.`);
    await sleep(wait * 1000, undefined, { signal });
  }
}

/** Gives the answer's `data`. GraphQL reports a refusal with status 200, and it is thrown like any other. */
export async function callGraphQl(github: GitHub, query: string, variables: object, host: Host): Promise<JsonObject> {
  const apiUrl = host.env.GITHUB_GRAPHQL_URL?.trim() || `${github.apiUrl.replace(/\/v3$/, "")}/graphql`;
  const answer = await callGitHub(
    { ...github, apiUrl },
    { method: "POST", path: "", body: { query, variables } },
    host,
  );
  const { data, errors } = asObject(answer.data);
  const [error] = asArray(errors).map(asObject);
  if (error) throw new GitHubError(github, `GitHub answered: ${asText(error.message)}`, KINDS[asText(error.type)]);
  return asObject(data);
}

/** Every item of a list. It counts pages itself, so that the token goes to no address that an answer names. */
export async function listAll(github: GitHub, path: string, host: Host): Promise<JsonObject[]> {
  const items: JsonObject[] = [];
  for (let page = 1; page <= MAX_PAGES; page++) {
    const call: ApiCall = { method: "GET", path: `${path}?per_page=100&page=${page}` };
    const { data, hasNextPage } = await callGitHub(github, call, host);
    items.push(...asArray(data).map(asObject));
    if (!hasNextPage) break;
  }
  return items;
}

/** For `catch`: these kinds of refusal give undefined. */
export function unless(...kinds: GitHubError["kind"][]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof GitHubError && kinds.includes(error.kind)) return undefined;
    throw error;
  };
}

async function send(github: GitHub, { method, path, body }: ApiCall, signal: AbortSignal) {
  try {
    const response = await fetch(github.apiUrl + path, {
      method,
      headers: {
        accept: "application/vnd.github+json",
        authorization: `Bearer ${github.token}`,
        "content-type": "application/json",
        "user-agent": `spar/${VERSION}`,
        "x-github-api-version": "2022-11-28",
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    const { ok, status, headers } = response;
    return { ok, status, headers, data: parseJson(await response.text()) };
  } catch (error) {
    signal.throwIfAborted();
    const cause = error instanceof Error && error.cause ? error.cause : error;
    throw new GitHubError(github, `GitHub could not be reached: ${errorMessage(cause)}`);
  }
}

/** In seconds. Undefined if the refusal is no rate limit, which shares its 403 with a lack of rights. */
function rateLimitWait(status: number, headers: Headers, message: string): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const number = (name: string) => (/^\d+$/.test(headers.get(name) ?? "") ? Number(headers.get(name)) : undefined);
  const reset = number("x-ratelimit-remaining") === 0 ? number("x-ratelimit-reset") : undefined;
  const untilReset = reset && Math.max(0, Math.ceil(reset - Date.now() / 1000));
  const isLimit = status === 429 || /rate limit/i.test(message);
  return number("retry-after") ?? untilReset ?? (isLimit ? MAX_WAIT_SECONDS : undefined);
}
