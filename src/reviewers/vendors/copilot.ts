import path from "node:path";
import { sum } from "../../support/collections.ts";
import { findExecutable } from "../../support/executable.ts";
import { listFolder, readFileIfExists } from "../../support/files.ts";
import type { Environment, Host } from "../../support/host.ts";
import { asArray, asNumber, asObject, asText, type JsonObject, parseJson } from "../../support/json.ts";
import { failureFromText } from "../refusal.ts";
import { copilotFolder, findCopilotRoute, loginOf } from "../routes/copilot-route.ts";
import {
  type AgentEvent,
  type FailureCause,
  type Invocation,
  option,
  promptOf,
  type StreamParser,
  schemaInWords,
  type Vendor,
} from "../vendor.ts";

// GPT models are offered rg in place of grep, and apply_patch in place of create and edit.
const READ_TOOLS = ["view", "grep", "rg", "glob"];
// Without `skill`, `task` and `lsp`, which would use the project's skills, agents and language servers.
const WRITE_TOOLS = [...READ_TOOLS, "create", "edit", "apply_patch", "bash", "read_bash", "stop_bash", "list_bash"];

// Reading inside the workspace needs no permission, and whatever needs one is denied, as nobody can be asked.
const READ_ARGUMENTS = [`--available-tools=${READ_TOOLS.join(",")}`, "--disallow-temp-dir"];
const WRITE_ARGUMENTS = [
  `--available-tools=${WRITE_TOOLS.join(",")}`,
  ...["--allow-all-tools", "--allow-all-paths", "--deny-tool=shell(git push)"],
];

// Not GH_TOKEN or GITHUB_TOKEN, which copilot would also take: a CI job has those for other purposes.
const OWN_VARIABLE = /^(COPILOT_(PROVIDER_\w+|GITHUB_TOKEN|GH_HOST|API_URL|MODEL|OFFLINE|PROXY_KERBEROS_SPN)|GH_HOST)$/;

const CAUSES: Record<string, FailureCause> = { quota: "quota", rate_limit: "quota", authentication: "login" };

const PACKET_DROPPED: AgentEvent = {
  kind: "failure",
  message: "its context filled up, so it went on without part of the packet. Lower its max_packet_bytes",
};

const LOG_MISSING: AgentEvent = {
  kind: "failure",
  message:
    "it left no complete log of its session, so spar cannot tell whether it kept the whole packet. Use copilot 1.0.102, which leaves one",
};

export const copilot: Vendor = {
  kind: "vendor",
  isolation: "verified",
  required: true,
  // Under half of the 128,000 tokens that it allows its smaller and unknown models. It starts to summarise at 80%.
  maxPacketBytes: 200_000,
  // AWS has a program of the same name.
  versionSays: "GitHub Copilot CLI",
  emptyPromptError: /No prompt provided/,
  findRoute: findCopilotRoute,
  loginHint: 'Run "copilot login", or set COPILOT_GITHUB_TOKEN.',
  async isLoggedIn({ env }) {
    const login = await loginOf(env);
    if (login === "token") return true;
    // Only copilot can ask the keyring, or gh, whose login it falls back on.
    return login === "keyring" || findExecutable("gh", env) ? undefined : false;
  },
  seesVariable: (name) => OWN_VARIABLE.test(name),
  statePaths: (host) => [cacheFolder(host), copilotFolder(host)],
  settingsPaths: ({ env }) => (env.COPILOT_PROVIDERS_CONFIG ? [env.COPILOT_PROVIDERS_CONFIG] : []),
  invoke: ({ access, instruction, body, schema, model }) => ({
    args: [
      ...(access === "read" ? READ_ARGUMENTS : WRITE_ARGUMENTS),
      ...["--no-custom-instructions", "--disable-builtin-mcps", "--no-remote-export", "--no-ask-user"],
      ...["--output-format", "json", ...option("--model", model)],
    ],
    input: promptOf({ instruction: [instruction, ...schemaInWords(schema)].join("\n\n"), body }),
    transport: "stdin",
  }),
  createParser,
};

/** copilot unpacks itself there when it is first started. */
function cacheFolder({ env, home }: Pick<Host, "home" | "env">): string {
  if (process.platform === "darwin") return path.join(home, "Library/Caches/copilot");
  return path.join(env.XDG_CACHE_HOME || path.join(home, ".cache"), "copilot");
}

function createParser({ args }: Invocation, env?: Environment): StreamParser {
  const isReading = READ_ARGUMENTS.every((argument) => args.includes(argument));
  let answer = "";
  let hasAnswered = false;
  let lastError: AgentEvent | undefined;
  return {
    event({ type, data, exitCode }) {
      const { content, model, toolRequests } = asObject(data);
      if (type === "session.error") lastError = failureEvent(asObject(data));
      if (type === "result" && exitCode !== 0) return lastError ? [lastError] : [];
      if (type === "result") {
        hasAnswered = true;
        return [{ kind: "answer", text: answer }, { kind: "finished" }];
      }
      if (type !== "assistant.message") return [];
      const calls = asArray(toolRequests).map(asObject);
      answer = calls.length > 0 ? "" : answer + asText(content);
      return [...(model ? [{ kind: "model", name: asText(model) } as const] : []), ...calls.flatMap(toolEvents)];
    },
    end() {
      if (!env?.COPILOT_HOME) return [];
      const log = readSessionLog(env.COPILOT_HOME);
      // An implementer may forget, as its work is checked. A reviewer would approve what it has not seen.
      return [...log.flatMap(usageEvents), ...(isReading && hasAnswered ? doubtsAboutPacket(log) : [])];
    },
  };
}

function toolEvents(call: JsonObject): AgentEvent[] {
  const tool = asText(call.name);
  const { pattern, path: file, command } = asObject(call.arguments);
  const activity = { kind: "activity", text: `${tool} ${asText(pattern ?? file ?? command)}` } as const;
  return READ_TOOLS.includes(tool) ? [activity] : [activity, { kind: "forbidden", what: `used the tool ${tool}` }];
}

function failureEvent({ errorType, message }: JsonObject): AgentEvent {
  const failure = failureFromText(asText(message));
  return { ...failure, cause: CAUSES[asText(errorType)] ?? failure.cause };
}

/** The stream leaves out the tokens used and what was dropped from the context. The session's log has both. */
function readSessionLog(folder: string): JsonObject[] {
  const sessions = path.join(folder, "session-state");
  return listFolder(sessions)
    .filter((entry) => entry.isDirectory())
    .flatMap(
      ({ name }) =>
        readFileIfExists(path.join(sessions, name, "events.jsonl"))
          ?.toString()
          .split("\n") ?? [],
    )
    .map((line) => asObject(parseJson(line)));
}

function doubtsAboutPacket(log: readonly JsonObject[]): AgentEvent[] {
  if (log.some(dropsContext)) return [PACKET_DROPPED];
  return log.some(({ type }) => type === "session.shutdown") ? [] : [LOG_MISSING];
}

function dropsContext({ type, data }: JsonObject): boolean {
  return type === "session.truncation" || (type === "session.compaction_complete" && asObject(data).success === true);
}

function usageEvents({ type, data }: JsonObject): AgentEvent[] {
  if (type !== "session.shutdown") return [];
  const byModel = Object.values(asObject(asObject(data).modelMetrics)).map((metrics) =>
    asObject(asObject(metrics).usage),
  );
  const total = (key: string) => sum(byModel.map((tokens) => asNumber(tokens[key])));
  const usage = {
    input_tokens: total("inputTokens"),
    cached_input_tokens: total("cacheReadTokens"),
    output_tokens: total("outputTokens"),
  };
  return [{ kind: "usage", usage }];
}
