import { errorMessage, Refusal } from "../../../support/errors.ts";
import { statIfExists } from "../../../support/files.ts";
import type { Host } from "../../../support/host.ts";
import { decodeText, readStream, readTextFile } from "../../../support/text-file.ts";
import { quote } from "../../../support/wording.ts";
import { resolveTypedPath } from "../../shared/files.ts";

export const MAX_SOURCE_BYTES = 1_000_000;

const TIMEOUT_MS = 30_000;
const TICKET_KEY = /^[A-Z][A-Z0-9_]+-\d+$/i;
const NEEDS_CONNECTOR = /(?:^|\.)(?:atlassian\.net|notion\.(?:so|site|com))$/;
const CONNECTOR_HINT =
  "Use the jarvis skill, which reads Jira, Confluence and Notion with your agent's connectors. Or pipe the text to: jarvis plan -";

/** The text of a file or of an http(s) URL. */
export async function readSource(source: string, host: Host): Promise<string> {
  if (/^https?:\/\//i.test(source)) return fetchSource(source, host);
  const file = resolveTypedPath(host.cwd, source, host);
  if (TICKET_KEY.test(source) && !statIfExists(file)) {
    throw new Refusal(`${source} looks like a ticket, which jarvis cannot read by itself.`, { hint: CONNECTOR_HINT });
  }
  return readTextFile(file, { label: `The plan source ${quote(source)}`, maxBytes: MAX_SOURCE_BYTES });
}

async function fetchSource(url: string, { signal }: Host): Promise<string> {
  const label = quote(url);
  if (URL.canParse(url) && NEEDS_CONNECTOR.test(new URL(url).hostname)) {
    throw new Refusal(`${label} can only be read with a login.`, { hint: CONNECTOR_HINT });
  }
  try {
    const response = await fetch(url, { signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]) });
    if (!response.ok) {
      await response.body?.cancel();
      const hint = [401, 403].includes(response.status) ? CONNECTOR_HINT : "Check the address.";
      throw new Refusal(`${label} answered ${response.status} ${response.statusText}.`, { hint });
    }
    const type = response.headers.get("content-type") ?? "";
    const bytes = await readStream(response.body ?? [], { label, maxBytes: MAX_SOURCE_BYTES });
    const charset = /charset="?([\w-]+)/i.exec(type)?.[1];
    const text = decodeText(charset ? Buffer.from(new TextDecoder(charset).decode(bytes)) : bytes, label);
    return /html/i.test(type) ? withoutCode(text) : text;
  } catch (cause) {
    if (cause instanceof Refusal) throw cause;
    const reason = errorMessage(cause instanceof Error && cause.cause ? cause.cause : cause);
    throw new Refusal(`${label} could not be fetched: ${reason}`, {
      hint: "Check the address, or save the page and name the file.",
      cause,
    });
  }
}

/** A model reads HTML well enough. Only the bulk that says nothing is taken out. */
function withoutCode(html: string): string {
  return html.replace(/<(script|style|svg)[\s>].*?(?:<\/\1\s*>|$)|<!--.*?(?:-->|$)/gis, "");
}
