/** A way to confine a process with the operating system's help. */
export interface Sandbox {
  /** As records name it. */
  name: string;
  program: string;
  /** The command line that runs `argv` under the plan. */
  wrap(argv: readonly string[], plan: SandboxPlan): string[];
}

export type SandboxSupport = { sandbox: Sandbox } | { problem: string };

/** What a confined process may see and change. The paths are absolute, and those that do not exist are skipped. */
export interface SandboxPlan {
  cwd: string;
  network: boolean;
  /** The process sees itself as the user nobody. What it may read and write stays the same. */
  appearsAsNobody: boolean;
  /** Replaced by empty folders that only this process sees. */
  scratch: readonly string[];
  hidden: readonly string[];
  readable: readonly string[];
  writable: readonly string[];
}
