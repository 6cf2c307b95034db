import type { Host } from "../../support/host.ts";
import { asArray, asObject, asText, isPlainObject, type JsonObject } from "../../support/json.ts";
import { type Api, type ApiCall, callApi } from "../http/call-api.ts";
import { ForgeError } from "../http/forge-error.ts";
import { hasNextPage, listPages } from "../http/list-pages.ts";
import type { Reply } from "../http/send.ts";
import { isApiUrl } from "../variables.ts";

const GRAPHQL_STATUSES: Record<string, number> = {
  FORBIDDEN: 403,
  INSUFFICIENT_SCOPES: 403,
  NOT_FOUND: 404,
  UNPROCESSABLE: 422,
  RATE_LIMIT: 429,
  RATE_LIMITED: 429,
  INTERNAL: 500,
  SERVICE_UNAVAILABLE: 503,
};

export interface GitHub {
  apiUrl: string;
  token: string;
}

export interface Answer {
  data: unknown;
  hasNextPage: boolean;
}

/** One call of the REST API. */
export async function callGitHub(github: GitHub, call: ApiCall, host: Host): Promise<Answer> {
  const reply = await callApi(restApi(github), call, host);
  return { data: reply.data, hasNextPage: hasNextPage(reply) };
}

export function listAll(github: GitHub, path: string, host: Host): Promise<JsonObject[]> {
  return listPages(restApi(github), path, host);
}

/** Gives the answer's `data`. An answer with errors is thrown like a refusal of the REST API. */
export async function callGraphQl(github: GitHub, query: string, variables: object, host: Host): Promise<JsonObject> {
  // GitHub Enterprise Server has /api/v3 and /api/graphql.
  const url = host.env.GITHUB_GRAPHQL_URL?.trim() || `${github.apiUrl.replace(/\/v3$/, "")}/graphql`;
  if (!isApiUrl(url)) throw new ForgeError(github, "GITHUB_GRAPHQL_URL is malformed.");
  const api = { ...restApi(github), url, statusOf: graphQlStatusOf };
  const onlyReads = !/\bmutation\b/.test(query);
  const reply = await callApi(api, { method: "POST", path: "", body: { query, variables }, onlyReads }, host);
  const { data } = asObject(reply.data);
  if (!isPlainObject(data)) throw new ForgeError(github, "GitHub answered a GraphQL request with no data.");
  return data;
}

function restApi({ apiUrl, token }: GitHub): Api {
  const headers = { accept: "application/vnd.github+json", "x-github-api-version": "2022-11-28" };
  return { name: "GitHub", url: apiUrl, token, headers };
}

function graphQlStatusOf({ status, data }: Reply): number {
  const [error] = asArray(asObject(data).errors);
  if (status !== 200 || !error) return status;
  const { type, message } = asObject(error);
  // GitHub's own crashes and timeouts can come without a type, as a mistake in the query does.
  return GRAPHQL_STATUSES[asText(type)] ?? (asText(message).startsWith("Something went wrong") ? 500 : 400);
}
