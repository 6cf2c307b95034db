import { truncate } from "../../support/wording.ts";

/** A forge refused a request or could not be reached. Its message never holds the token. */
export class ForgeError extends Error {
  /** A server's error, a rate limit and a failed connection are "temporary": the same request may succeed later. */
  readonly kind: "forbidden" | "missing" | "invalid" | "temporary" | "other";

  constructor({ token }: { token: string }, message: string, kind: ForgeError["kind"] = "other") {
    super(truncate(message.replaceAll(token, "***"), 300));
    this.kind = kind;
  }
}

/** For `catch`: these kinds of refusal give undefined. */
export function unless(...kinds: ForgeError["kind"][]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ForgeError && kinds.includes(error.kind)) return undefined;
    throw error;
  };
}
