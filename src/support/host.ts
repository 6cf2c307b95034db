import type { CallMeter } from "./call-meter.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** What the layers below the CLI may know of the process that they run in. */
export interface Host {
  cwd: string;
  env: Environment;
  home: string;
  /** Aborted on Ctrl-C and SIGTERM, with the signal's name as the reason. */
  signal: AbortSignal;
  /** Tells the user something beside the result, such as a default that was applied. */
  notify(message: string): void;
  /** Set by a loop. Every agent that is started with this host is counted there. */
  meter?: CallMeter;
}

export function filterEnvironment(env: Environment, keep: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => keep(name)));
}

export function withoutGitVariables(env: Environment): Environment {
  return filterEnvironment(env, (name) => !name.startsWith("GIT_"));
}
