import { truncate } from "../../support/wording.ts";

/** A forge refused a request or could not be reached. Its message never holds the token. */
export class ForgeError extends Error {
  readonly kind: "forbidden" | "missing" | "invalid" | "other";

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
