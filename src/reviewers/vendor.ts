import type { PresetDefaults } from "../formats/presets.ts";
import type { Usage } from "../formats/schemas/round.ts";
import type { Environment, Host } from "../support/host.ts";
import type { JsonObject } from "../support/json.ts";
import { fenced } from "../support/safe-text.ts";
import type { Route, RouteRequest } from "./routes/route.ts";

/** Everything that spar knows about one vendor's CLI. Its formats end here: the rest of the code sees `AgentEvent`s. */
export interface Vendor extends PresetDefaults {
  kind: "vendor";
  /** Whose models it runs, if only one maker's. An appeal goes to another's, which does not share their blind spots. */
  maker?: string;
  /** Where the user's own set-up sends the code. It throws a `Refusal` if that cannot be read or followed. */
  findRoute(request: RouteRequest): Promise<Route>;
  /** For a CLI that shares its name with another program: words that only its `--version` prints. */
  versionSays?: string;
  /** What to do about a missing login. */
  loginHint: string;
  /** Whether the CLI is logged in, found without a model call. Undefined if there is no way to tell. */
  isLoggedIn(probe: LoginProbe): Promise<boolean | undefined>;
  /** Which of the user's variables the CLI may see, beside the basic ones. */
  seesVariable(name: string, env: Environment): boolean;
  /** Where the CLI keeps its login and state. The first path is a folder. */
  statePaths(host: Pick<Host, "home" | "env">): string[];
  /** Its settings outside those paths that may hold keys. The sandbox hides them from the other vendors. */
  settingsPaths?(host: Pick<Host, "home" | "env">): string[];
  /** The CLI has no read-only mode of its own. */
  canWrite?: boolean;
  /** The CLI says what every call has cost, so a cost limit can plan for it. Any cost that is reported counts. */
  reportsCost?: boolean;
  /** For a CLI that runs its commands in a bubblewrap of its own: how to run an empty one. It may write to `folder`. */
  ownSandboxProbe?(folder: string, routeArguments: readonly string[]): Pick<Invocation, "args" | "env">;
  /** What the CLI says when it has accepted its flags and finds standard input empty. */
  emptyPromptError?: RegExp;
  maxInputCharacters?: number;
  /** The names of the files that the CLI takes for instructions once it reads a file beside them, whatever its flags. */
  instructionFiles?: readonly string[];
  invoke(task: AgentTask): Invocation;
  /** Other arguments to try, if stderr shows that this version of the CLI rejected these before doing anything. */
  adaptArguments?(args: readonly string[], stderr: string): string[] | undefined;
  /** `env` is the CLI's, and names its stand-in folder. A recorded stream has none. */
  createParser(invocation: Invocation, env?: Environment): StreamParser;
}

interface LoginProbe extends Pick<Host, "home" | "env"> {
  routeArguments: readonly string[];
  run(args: readonly string[]): Promise<ProbeResult>;
}

export interface ProbeResult {
  succeeded: boolean;
  output: string;
}

export interface AgentTask {
  /** `read` for reviewers. `write` lets an implementer edit files and run commands. */
  access: "read" | "write";
  instruction: string;
  /** The bulk of the prompt: for a reviewer, the packet. */
  body: string;
  /** The JSON Schema of the answer, if one is needed. */
  schema?: JsonObject;
  model?: string;
  effort?: string;
  timeoutSeconds: number;
  cwd: string;
  /** The agent's own folder. It holds `input.md`, `schema.json` and the invocation's `files`. */
  folder: string;
  host: Pick<Host, "home" | "env">;
}

export interface Invocation {
  args: string[];
  /** The whole prompt, as it is saved in `input.md`. */
  input: string;
  transport: "stdin" | "argument" | "file";
  env?: Environment;
  /** Files for the agent's folder, by name. */
  files?: Record<string, string>;
  /** Files for the top of a reviewer's workspace, by name. */
  workspaceFiles?: Record<string, string>;
}

export interface StreamParser {
  /** One line of stdout. */
  event(event: JsonObject): AgentEvent[];
  stderrLine?(line: string): AgentEvent[];
  /** What can only be told once both streams have been read to the end. */
  end?(): AgentEvent[];
}

export type AgentEvent =
  | { kind: "activity"; text: string }
  /** Something that a reviewer may not do. It means nothing with write access. */
  | { kind: "forbidden"; what: string }
  /** Something that a reader of the review should know, and that does not discard it. */
  | { kind: "warning"; text: string }
  /** No command was seen to run, and the stream does not tell whether the CLI's own sandbox is the cause. */
  | { kind: "sandbox-in-doubt" }
  | { kind: "model"; name: string }
  | { kind: "usage"; usage: Usage }
  | { kind: "answer"; text: string }
  /** The run has failed, whatever follows. The CLI is stopped if it would only go on retrying. */
  | { kind: "failure"; message: string; cause?: FailureCause; resets?: string; isHopeless?: boolean }
  /** The CLI's own word that it got to the end. An answer without it may be cut short. */
  | { kind: "finished" };

export type FailureCause = "quota" | "login" | "invalid-answer" | "timeout";

export const AGENT_FILES = {
  input: "input.md",
  schema: "schema.json",
  stdout: "stdout.txt",
  stderr: "stderr.txt",
} as const;

export function promptOf({ instruction, body }: Pick<AgentTask, "instruction" | "body">): string {
  return `${instruction}\n\n${body}`;
}

/** The paragraphs that ask for a schema, for a CLI that has no flag for one. */
export function schemaInWords(schema: JsonObject | undefined): string[] {
  if (!schema) return [];
  return ["Your last message must be one JSON object with this schema.", fenced(JSON.stringify(schema), "json")];
}

export function option(flag: string, value: string | undefined): string[] {
  return value ? [flag, value] : [];
}
