interface UserErrorOptions {
  /** What to do next. */
  hint?: string;
  /** The same as a command line, for `spar status` to suggest. Words in angle brackets are to be filled in. */
  command?: readonly string[];
  cause?: unknown;
}

/** A problem that the user can put right. It is shown as a message, never with a stack trace. */
export abstract class UserError extends Error {
  readonly hint: string | undefined;
  readonly command: readonly string[] | undefined;

  constructor(message: string, { hint, command, cause }: UserErrorOptions = {}) {
    super(message, { cause });
    this.hint = hint;
    this.command = command;
  }
}

/** The command line is malformed. */
export class UsageError extends UserError {}

/** The request is understood and declined, before anything is written. */
export class Refusal extends UserError {}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function isMissingPath(error: unknown): boolean {
  const code = errorCode(error);
  return code === "ENOENT" || code === "ENOTDIR";
}

export function isNotEmpty(error: unknown): boolean {
  return errorCode(error) === "ENOTEMPTY" || errorCode(error) === "EEXIST";
}

/** For `catch`, where a problem of the user's only means that there is no answer. */
export function ignoreUserError(error: unknown): undefined {
  if (!(error instanceof UserError)) throw error;
}
