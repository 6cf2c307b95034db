import type { PersistOptions } from "../../formats/schemas/persist.ts";

/** The flags of `spar persist`. Paths are relative to the working directory. */
export interface PersistRequest {
  resume?: boolean;
  isolate?: boolean;
  /** That of the run to resume. */
  branch?: string;
  goal?: string;
  criteria?: string;
  /** Empty for none. Without it the project's test command is proposed. */
  verify?: string;
  deslop?: boolean;
  guidance?: string;
  /** For this start only. */
  maxSeconds?: number;
  /** When resuming, those that are given replace the saved ones. */
  options?: Partial<PersistOptions>;
}

export const DEFAULT_OPTIONS: PersistOptions = { jobs: 1, unanimous: false, until: "gate", max_loops: 5 };

export function withOptions(options: PersistOptions, { options: given = {} }: PersistRequest): PersistOptions {
  return { ...options, ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) };
}
