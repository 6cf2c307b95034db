import { Refusal } from "../support/errors.ts";
import type { Environment } from "../support/host.ts";

/** Reads the variables of a CI job. A refusal names `user`, which needs them, and never the value, which may be a secret. */
export function jobVariables(env: Environment, user: string, hint: string) {
  function read(name: string, isValid: (value: string) => boolean): string {
    const value = env[name]?.trim() ?? "";
    if (isValid(value)) return value;
    throw new Refusal(`${user} needs ${name}, which is ${value === "" ? "not set" : "malformed"}.`, { hint });
  }
  const text = (name: string, shape = /./) => read(name, (value) => shape.test(value));
  return {
    text,
    token: (name: string) => text(name, /^[!-~]+$/),
    apiUrl: (name: string) => read(name, isApiUrl).replace(/\/+$/, ""),
  };
}

/** One with a password in it is refused, because an error would repeat it. */
export function isApiUrl(text: string): boolean {
  return /^https?:\/\/[^\s@]+$/.test(text) && URL.canParse(text);
}
