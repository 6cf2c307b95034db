import { readBlobs } from "../git/blobs.ts";
import type { Overlay } from "../git/checkout.ts";
import type { Repo } from "../git/repository.ts";
import type { TreeEntry } from "../git/trees.ts";
import { asObject, type JsonObject, parseJson } from "../support/json.ts";
import type { FixTrees } from "./overlay.ts";

export const MANIFEST = "package.json";

/** The `scripts` of the root's package.json, in each of the two runs. */
export type Scripts = Record<keyof FixTrees, JsonObject>;

export async function readScripts(repo: Repo, { before, after }: FixTrees, { put }: Overlay): Promise<Scripts> {
  async function scriptsIn(entries: readonly TreeEntry[]): Promise<JsonObject> {
    const manifest = entries.find(({ path, kind }) => path === MANIFEST && kind !== "submodule");
    const [bytes] = manifest ? await readBlobs(repo, [manifest.id]) : [];
    return asObject(asObject(parseJson(bytes?.toString() ?? "")).scripts);
  }
  return { before: await scriptsIn([...put, ...before]), after: await scriptsIn(after) };
}
