import path from "node:path";
import { asNumber, asObject, asText, formatJson, type JsonObject } from "../../support/json.ts";
import { failureFromText } from "../refusal.ts";
import { findOpencodeRoute } from "../routes/opencode-route.ts";
import { INSTRUCTION_FILES, opencodeFolder, userConfigFiles } from "../routes/opencode-settings.ts";
import {
  type AgentEvent,
  type AgentTask,
  type Invocation,
  promptOf,
  type StreamParser,
  schemaInWords,
  type Vendor,
} from "../vendor.ts";

const READ_TOOLS = ["read", "grep", "glob"];
const AGENT_NAMES = { read: "spar-reviewer", write: "spar-implementer" };
const SETTINGS_FILE = "settings.json";

// Of the rules that match, the last counts.
const AGENTS = {
  read: {
    // In place of opencode's long prompt about writing code, which a small context has no room for.
    prompt: "You examine code and change nothing. Your only tools are read, grep and glob.",
    permission: { "*": "deny", ...Object.fromEntries(READ_TOOLS.map((tool) => [tool, "allow"])) },
  },
  // To ask would end the run, as nobody can answer.
  write: { permission: { "*": "allow", question: "deny", bash: { "*": "allow", "git push*": "deny" } } },
};

const SWITCHED_OFF = ["CLAUDE_CODE", "EXTERNAL_SKILLS", "LSP_DOWNLOAD"];
// Both make room in the context by dropping what came first, and that is the packet.
const SWITCHED_OFF_FOR_READING = [...SWITCHED_OFF, "AUTOCOMPACT", "PRUNE"];

// Tokenizers cut text at least this finely, so the number of matches is a floor for the number of tokens.
const TOKEN_BOUNDARY = /[^\p{L}\p{N}\n]?\p{L}+|\p{N}{1,3}|[^\s\p{L}\p{N}]+/gu;

const LOGGED_ERROR = /^\S+ level=ERROR .*? error(?:\.error)?="(?:\w+: )?((?:[^"\\]|\\.)*)"/;

const UNCOUNTED: AgentEvent = {
  kind: "failure",
  message:
    "the server reported no token counts, so spar cannot tell whether the model saw the whole packet. Use a server that honours stream_options.include_usage, and leave opencode's includeUsage on",
};

export const opencode: Vendor = {
  kind: "vendor",
  isolation: "verified",
  required: true,
  // About half of 128,000 tokens, which most hosted models have.
  maxPacketBytes: 220_000,
  findRoute: findOpencodeRoute,
  loginHint: 'Run "opencode auth login", and choose a model that "opencode models" lists.',
  // It lists the models of providers that it has a login or settings for, and the route leaves it only one.
  async isLoggedIn({ run, routeArguments }) {
    const { succeeded, output } = await run(["models"]);
    return succeeded ? output.split("\n").includes(routeArguments.at(-1) ?? "") : undefined;
  },
  emptyPromptError: /You must provide a message/,
  // Which key it may see depends on the model, so the route adds that.
  seesVariable: () => false,
  statePaths: (host) => [opencodeFolder("CACHE", host), opencodeFolder("DATA", host)],
  settingsPaths: (host) => [opencodeFolder("CONFIG", host), ...userConfigFiles(host)],
  instructionFiles: INSTRUCTION_FILES,
  invoke(task) {
    const name = AGENT_NAMES[task.access];
    const settings = {
      // opencode writes this key into a file that lacks it.
      $schema: "https://opencode.ai/config.json",
      snapshot: false,
      agent: { [name]: { mode: "primary", ...AGENTS[task.access] } },
    };
    const off = task.access === "read" ? SWITCHED_OFF_FOR_READING : SWITCHED_OFF;
    return {
      // Without a title, it sends the prompt to a second model to get one.
      args: [
        "run",
        "--pure",
        "--format",
        "json",
        "--agent",
        name,
        "--title",
        "spar",
        "--print-logs",
        "--log-level",
        "ERROR",
      ],
      input: inputFor(task),
      transport: "stdin",
      env: {
        ...Object.fromEntries(off.map((feature) => [`OPENCODE_DISABLE_${feature}`, "1"])),
        OPENCODE_CONFIG: path.join(task.folder, SETTINGS_FILE),
      },
      files: { [SETTINGS_FILE]: formatJson(settings) },
    };
  },
  createParser,
};

/** There is no schema flag. */
function inputFor({ instruction, body, schema }: AgentTask): string {
  return promptOf({ instruction: [instruction, ...schemaInWords(schema)].join("\n\n"), body });
}

function createParser({ args, input }: Invocation): StreamParser {
  const mayCompact = args.includes(AGENT_NAMES.write);
  const total = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0, cost_usd: 0 };
  const leastTokens = { sent: countLeastTokens(input), toSend: 0 };
  let answer = "";
  let ending = "";
  let isUncounted = false;
  let hasCrashed = false;
  let loggedError = "";

  function finishStep(part: JsonObject): AgentEvent[] {
    const { input, output, reasoning, cache } = asObject(part.tokens);
    const count = (value: unknown) => asNumber(value) ?? 0;
    const seen = count(input) + count(asObject(cache).read) + count(asObject(cache).write);
    total.input_tokens += seen;
    total.cached_input_tokens += count(asObject(cache).read);
    total.output_tokens += count(output) + count(reasoning);
    total.cost_usd += count(part.cost);
    ending = asText(part.reason);
    isUncounted ||= seen === 0;
    const isCut = !mayCompact && seen > 0 && seen < leastTokens.sent;
    const failures = isCut ? [promptWasCut(seen, leastTokens.sent)] : [];
    leastTokens.sent += leastTokens.toSend;
    leastTokens.toSend = 0;
    // It reports a cost of 0 for a model whose price it does not know.
    return [{ kind: "usage", usage: { ...total, cost_usd: total.cost_usd || undefined } }, ...failures];
  }

  return {
    event(event) {
      const part = asObject(event.part);
      if (event.type === "step_start") [answer, ending] = ["", ""];
      if (event.type === "text") answer += asText(part.text);
      if (event.type === "step_finish") return finishStep(part);
      if (event.type === "error") {
        // Such an event only refers to the log, which may not have been read yet.
        hasCrashed = asText(asObject(asObject(event.error).data).ref) !== "";
        return hasCrashed ? [] : errorEvents(asObject(event.error), mayCompact);
      }
      if (event.type !== "tool_use") return [];
      leastTokens.toSend += countLeastTokens(asText(asObject(part.state).output));
      return toolEvents(part);
    },
    stderrLine(line) {
      const logged = LOGGED_ERROR.exec(line)?.[1] ?? "";
      loggedError = logged || loggedError;
      // It would wait without a word for as long as the provider tells it to.
      return /usage (limit|exceeded)/i.test(logged)
        ? [{ ...failureFromText(logged), cause: "quota", isHopeless: true }]
        : [];
    },
    // There is no last event, only a step after which the model asked for nothing more.
    end() {
      if (hasCrashed) return [crashEvent(loggedError)];
      if (ending === "length") return [{ kind: "failure", message: "the model ran out of room for its answer" }];
      if (ending !== "stop") return [];
      if (isUncounted && !mayCompact) return [UNCOUNTED];
      return [{ kind: "answer", text: answer }, { kind: "finished" }];
    },
  };
}

function countLeastTokens(text: string): number {
  return text.match(TOKEN_BOUNDARY)?.length ?? 0;
}

/** Some servers cut a prompt down to their context and answer all the same. Only their count of its tokens shows it. */
function promptWasCut(seen: number, sent: number): AgentEvent {
  const message = `the model saw ${seen} tokens of at least ${sent}, so its server cut the prompt. Give the model a larger context, or lower max_packet_bytes`;
  return { kind: "failure", message, isHopeless: true };
}

function toolEvents(part: JsonObject): AgentEvent[] {
  const state = asObject(part.state);
  const input = asObject(state.input);
  // A call that is malformed, or names a tool that is not offered, is handed to the tool "invalid".
  const tool = asText(part.tool === "invalid" ? input.tool : part.tool);
  const activity = {
    kind: "activity",
    text: `${tool} ${asText(input.filePath ?? input.pattern ?? input.command)}`,
  } as const;
  if (!READ_TOOLS.includes(tool)) return [activity, { kind: "forbidden", what: `used the tool ${tool}` }];
  if (state.error !== "ripgrep execution failed") return [activity];
  return [activity, { kind: "warning", text: "a search failed, as it does if ripgrep (rg) is not installed" }];
}

/** To opencode, a provider without a login has no models. */
function crashEvent(logged: string): AgentEvent {
  const model = /^Model not found: (\S+)\./.exec(logged)?.[1];
  if (!model) return failureFromText(logged || "it stopped with an error that it did not explain");
  return { kind: "failure", message: `it has no login for ${model}, or does not know that model`, cause: "login" };
}

function errorEvents({ name, data }: JsonObject, mayCompact: boolean): AgentEvent[] {
  if (mayCompact && name === "ContextOverflowError") return [];
  const { message, statusCode } = asObject(data);
  const text = asText(message) || asText(name);
  return [failureFromText(statusCode ? `${text} (status ${statusCode})` : text)];
}
