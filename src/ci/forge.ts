import { asText, type JsonObject } from "../support/json.ts";
import { unless } from "./http/forge-error.ts";

// Summaries that are already posted are found by this, so it never changes.
const MARKER = "<!-- spar-report -->";
// GitHub's limit is in characters, and no text has fewer bytes than characters. GitLab allows far more.
export const MAX_SUMMARY_BYTES = 65_536 - `${MARKER}\n`.length;

/** The comments of one pull request or merge request. Each method throws a `ForgeError` if the forge will not have it. */
export interface Forge {
  /** The oldest first. Each has an `id` and a `body`. */
  listComments(): Promise<JsonObject[]>;
  /** Those that were written with our token. */
  keepOwn(comments: readonly JsonObject[]): Promise<JsonObject[]>;
  createComment(body: string): Promise<unknown>;
  updateComment(comment: JsonObject, body: string): Promise<unknown>;
}

/** Keeps `markdown` in one comment of our own. */
export async function keepSummary(forge: Forge, markdown: string): Promise<"created" | "updated"> {
  const body = `${MARKER}\n${markdown}`;
  const marked = (await forge.listComments()).filter((comment) => asText(comment.body).startsWith(MARKER));
  const [own] = marked.length > 0 ? await forge.keepOwn(marked) : [];
  // Someone may have deleted it since it was listed.
  if (own && (await forge.updateComment(own, body).then(() => true, unless("missing")))) return "updated";
  await forge.createComment(body);
  return "created";
}
