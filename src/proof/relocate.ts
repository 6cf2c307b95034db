import type { Environment } from "../support/host.ts";

/** The user's working tree, and the checkout that stands in for it. */
export interface Move {
  root: string;
  checkout: string;
}

/** Makes every mention of the working tree, or of a path in it, a mention of the checkout. */
export function relocate(text: string, { root, checkout }: Move): string {
  const literal = root.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return text.replace(new RegExp(`(?<![\\w.-])${literal}(?![\\w.-])`, "g"), () => checkout);
}

/** An activated virtual environment, PYTHONPATH or `npm run` all name the working tree in variables. */
export function relocateEnvironment(env: Environment, move: Move): Environment {
  const moved = Object.entries(env).map(([name, value]) => [name, value && relocate(value, move)]);
  return { ...Object.fromEntries(moved), HOME: env.HOME, TMPDIR: env.TMPDIR };
}
