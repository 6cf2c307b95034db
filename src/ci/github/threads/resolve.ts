import type { Host } from "../../../support/host.ts";
import { asArray, asObject, asText, type JsonObject } from "../../../support/json.ts";
import { unless } from "../../http/forge-error.ts";
import { callGraphQl } from "../api.ts";
import type { PullRequest } from "../pull-request.ts";

const MAX_PAGES = 100;
const LIST_THREADS = `query ($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        nodes { id isResolved comments(first: 1) { nodes { url } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`;

/** Resolves or unresolves threads, which only GraphQL can do. `wanted` has each one by the address of its first comment. */
export async function setResolved(pull: PullRequest, wanted: ReadonlyMap<string, boolean>, host: Host): Promise<void> {
  for (const { id, isResolved, comments } of await listReviewThreads(pull, host)) {
    const [first] = asArray(asObject(comments).nodes);
    const resolve = wanted.get(asText(asObject(first).url));
    if (resolve === undefined || resolve === isResolved) continue;
    const name = resolve ? "resolveReviewThread" : "unresolveReviewThread";
    // Somebody may have deleted it since it was listed.
    await callGraphQl(
      pull,
      `mutation ($id: ID!) { ${name}(input: { threadId: $id }) { thread { id } } }`,
      { id },
      host,
    ).catch(unless("missing"));
  }
}

async function listReviewThreads(pull: PullRequest, host: Host): Promise<JsonObject[]> {
  const [owner, name] = pull.repository.split("/");
  const threads: JsonObject[] = [];
  let after: unknown;
  for (let page = 1; page <= MAX_PAGES; page++) {
    const { repository } = await callGraphQl(pull, LIST_THREADS, { owner, name, number: pull.number, after }, host);
    const { nodes, pageInfo } = asObject(asObject(asObject(repository).pullRequest).reviewThreads);
    threads.push(...asArray(nodes).map(asObject));
    if (!asObject(pageInfo).hasNextPage) break;
    after = asObject(pageInfo).endCursor;
  }
  return threads;
}
