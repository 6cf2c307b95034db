import { asArray, asObject, asText } from "../../support/json.ts";
import type { ForgeError } from "./forge-error.ts";
import type { NoReply, Reply } from "./send.ts";

const ATTEMPTS = 3;
// What GitHub asks for when it names no time, and the longest that a comment is worth holding up a job.
const MAX_WAIT_SECONDS = 60;
const KINDS: Record<number, ForgeError["kind"]> = { 403: "forbidden", 404: "missing", 422: "invalid" };

interface FailedTry {
  /** The first is 1. */
  number: number;
  /** Whether the request does no harm if it arrives twice. */
  isRepeatable: boolean;
  /** In milliseconds since 1970. */
  now: number;
}

interface Failure {
  /** It continues a sentence that begins with the forge's name. */
  text: string;
  kind: ForgeError["kind"];
  /** In seconds. Undefined if the request is not to be sent again. */
  retryIn: number | undefined;
}

/** What went wrong with an attempt, and whether to make another. */
export function judgeFailure(reply: Reply | NoReply, { number, isRepeatable, now }: FailedTry): Failure {
  const backOff = 2 ** (number - 1);
  const failure = (text: string, wait: number | undefined, kind: Failure["kind"] = "temporary") => {
    const isWorthIt = wait !== undefined && wait <= MAX_WAIT_SECONDS && number < ATTEMPTS;
    return { text, kind, retryIn: isWorthIt ? wait : undefined };
  };
  if ("problem" in reply) {
    return failure(
      `could not be reached: ${reply.problem}`,
      isRepeatable || !reply.mayHaveArrived ? backOff : undefined,
    );
  }
  const text = `answered ${reply.status}: ${reasonOf(reply)}`;
  if (reply.status >= 500) return failure(text, isRepeatable ? (numberIn(reply, "retry-after") ?? backOff) : undefined);
  // A request that met a rate limit was not carried out, so even a POST can be sent again.
  const wait = rateLimitWait(reply, now);
  return failure(text, wait, wait === undefined ? (KINDS[reply.status] ?? "other") : "temporary");
}

/** In seconds. Undefined if the refusal is no rate limit, which on GitHub shares its 403 with a lack of rights. */
function rateLimitWait(reply: Reply, now: number): number | undefined {
  if (reply.status !== 403 && reply.status !== 429) return undefined;
  // GitHub's headers begin with "x-", and GitLab's do not.
  const limit = (name: string) => numberIn(reply, `x-ratelimit-${name}`) ?? numberIn(reply, `ratelimit-${name}`);
  const reset = limit("remaining") === 0 ? limit("reset") : undefined;
  const untilReset = reset && Math.max(0, Math.ceil(reset - now / 1000));
  const isLimit = reply.status === 429 || /rate limit/i.test(reasonOf(reply));
  return numberIn(reply, "retry-after") ?? untilReset ?? (isLimit ? MAX_WAIT_SECONDS : undefined);
}

function reasonOf({ status, data }: Reply): string {
  if (status >= 300 && status < 400) return "a redirect to another host, or one too many, which is not followed";
  const { message, error, errors } = asObject(data);
  const details = asArray(errors).map((each) => asObject(each).message ?? each);
  const parts = [message, error, ...details].filter(Boolean).map((part) => asText(part) || JSON.stringify(part));
  return parts.join("; ") || "no reason given";
}

function numberIn({ headers }: Reply, name: string): number | undefined {
  return /^\d+$/.test(headers[name] ?? "") ? Number(headers[name]) : undefined;
}
