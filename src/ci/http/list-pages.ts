import type { Host } from "../../support/host.ts";
import { asObject, type JsonObject } from "../../support/json.ts";
import { type Api, callApi } from "./call-api.ts";
import { ForgeError } from "./forge-error.ts";
import type { Reply } from "./send.ts";

const MAX_PAGES = 100;

/**
 * Every item of a list, or an error: what a partial list lacks would be posted a second time.
 * It counts pages itself, so that the token goes to no address that an answer names.
 */
export async function listPages(api: Api, path: string, host: Host): Promise<JsonObject[]> {
  // By id, because an item moves to the next page when one is added before it.
  const items = new Map<unknown, JsonObject>();
  for (let page = 1; page <= MAX_PAGES; page++) {
    const query = `${path.includes("?") ? "&" : "?"}per_page=100&page=${page}`;
    const reply = await callApi(api, { method: "GET", path: path + query }, host);
    if (!Array.isArray(reply.data)) throw new ForgeError(api, `${api.name} answered ${path} with no list.`);
    const known = items.size;
    for (const item of reply.data.map(asObject)) items.set(item.id ?? item, item);
    // Gitea's pages are smaller than asked for, and some of its lists give only a total, which counts hidden items too.
    const isShortOfTotal = items.size > known && items.size < Number(reply.headers["x-total-count"]);
    if (!hasNextPage(reply) && !isShortOfTotal) return [...items.values()];
  }
  throw new ForgeError(api, `${api.name} has more than ${MAX_PAGES} pages of ${path}, which is too many to read.`);
}

export function hasNextPage({ headers }: Reply): boolean {
  return /rel="next"/.test(headers.link ?? "") || Boolean(headers["x-next-page"]);
}
