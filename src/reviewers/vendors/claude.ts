import path from "node:path";
import { asArray, asNumber, asObject, asText, type JsonObject } from "../../support/json.ts";
import { failureFromText } from "../refusal.ts";
import { claudeFolder, findClaudeRoute, isCloudVariable } from "../routes/claude-route.ts";
import { type AgentEvent, option, promptOf, type StreamParser, type Vendor } from "../vendor.ts";

export const READ_TOOLS = ["Read", "Grep", "Glob"];
const ALLOWED_TOOLS = [...READ_TOOLS, "StructuredOutput"];

const READ_ARGUMENTS = [
  ...["--safe-mode", "--restricted", "--strict-mcp-config", "--disable-slash-commands"],
  ...["--tools", READ_TOOLS.join(","), "--permission-mode", "dontAsk"],
];
const WRITE_ARGUMENTS = [
  "--permission-mode",
  "acceptEdits",
  "--allowedTools",
  "Bash",
  "--disallowedTools",
  "Bash(git push:*)",
];

const OWN_VARIABLE = /^(ANTHROPIC_|CLAUDE_CODE_|CLAUDE_CONFIG_DIR$|DISABLE_|API_TIMEOUT_MS$)/;
// The first would override --effort. The others tie a process to the chat that started spar.
const OVERRIDING_VARIABLE = /^CLAUDE_CODE_(EFFORT_LEVEL|SESSION|ENTRYPOINT|SSE_PORT|MESSAGING)/;

export const claude: Vendor = {
  kind: "vendor",
  maker: "Anthropic",
  isolation: "verified",
  required: true,
  reportsCost: true,
  model: "opus",
  effort: "high",
  // About a third of its million tokens, which leaves room for the files that it reads.
  maxPacketBytes: 1_200_000,
  findRoute: findClaudeRoute,
  loginHint: "Run: claude auth login",
  isLoggedIn: async ({ run, routeArguments }) =>
    /"loggedIn":\s*true/.test((await run(["--restricted", ...routeArguments, "auth", "status"])).output),
  emptyPromptError: /Input must be provided/,
  seesVariable: (name, env) =>
    (OWN_VARIABLE.test(name) && !OVERRIDING_VARIABLE.test(name)) || isCloudVariable(name, env),
  statePaths: (host) => [claudeFolder(host), path.join(host.home, ".claude.json")],
  invoke: (task) => ({
    args: [
      "-p",
      ...(task.access === "read" ? READ_ARGUMENTS : WRITE_ARGUMENTS),
      ...["--no-session-persistence", "--output-format", "stream-json", "--verbose"],
      ...option("--json-schema", task.schema && JSON.stringify(task.schema)),
      ...option("--model", task.model),
      ...option("--effort", task.effort),
    ],
    input: promptOf(task),
    transport: "stdin",
  }),
  createParser,
};

function createParser(): StreamParser {
  let resets: string | undefined;
  let errorKind = "";
  return {
    event(event) {
      switch (event.type) {
        case "system":
          return systemEvents(event);
        case "rate_limit_event":
          resets = resetTime(asObject(event.rate_limit_info));
          return [];
        case "assistant":
          errorKind = asText(event.error);
          return messageEvents(asObject(event.message));
        case "result":
          return [
            usageEvent(event),
            ...(event.is_error ? [failureEvent(event, errorKind, resets)] : answerEvents(event)),
          ];
        default:
          return [];
      }
    },
  };
}

function systemEvents(event: JsonObject): AgentEvent[] {
  if (event.subtype === "init") {
    const tool = asArray(event.tools)
      .map(asText)
      .find((name) => !ALLOWED_TOOLS.includes(name));
    if (tool) return [{ kind: "forbidden", what: `was offered the tool ${tool}` }];
    return asArray(event.mcp_servers).length > 0 ? [{ kind: "forbidden", what: "was connected to an MCP server" }] : [];
  }
  if (event.subtype !== "api_retry") return [];
  // A rejected key is retried for three minutes. One retry is let through, as it may refresh a login.
  if (event.error_status === 401 && asNumber(event.attempt) > 1) {
    return [{ kind: "failure", message: "the provider rejected the login (401)", cause: "login", isHopeless: true }];
  }
  return [{ kind: "activity", text: `retrying after ${asText(event.error)}` }];
}

function messageEvents(message: JsonObject): AgentEvent[] {
  const model = asText(message.model);
  const tools = asArray(message.content)
    .map(asObject)
    .filter((block) => /tool_use$/.test(asText(block.type)));
  return [
    ...(model && model !== "<synthetic>" ? [{ kind: "model", name: model } as const] : []),
    ...tools.flatMap(({ name, input }): AgentEvent[] => {
      const { file_path, pattern, command } = asObject(input);
      const activity = { kind: "activity", text: `${name} ${asText(file_path ?? pattern ?? command)}` } as const;
      return ALLOWED_TOOLS.includes(asText(name))
        ? [activity]
        : [activity, { kind: "forbidden", what: `used the tool ${name}` }];
    }),
  ];
}

function answerEvents({ structured_output, result }: JsonObject): AgentEvent[] {
  return [
    { kind: "answer", text: structured_output ? JSON.stringify(structured_output) : asText(result) },
    { kind: "finished" },
  ];
}

/** `subtype` stays "success" on API errors, so `is_error` alone tells that the run failed. */
function failureEvent(event: JsonObject, errorKind: string, resets: string | undefined): AgentEvent {
  const message = asText(event.result) || asArray(event.errors).join("; ") || asText(event.subtype);
  if (event.subtype === "error_max_structured_output_retries")
    return { kind: "failure", message, cause: "invalid-answer" };
  const failure = failureFromText(message);
  if (errorKind === "authentication_failed") return { ...failure, cause: "login" };
  const isQuota = failure.cause === "quota" || errorKind === "rate_limit" || errorKind === "billing_error";
  return isQuota ? { ...failure, cause: "quota", resets: resets ?? failure.resets } : failure;
}

function usageEvent(event: JsonObject): AgentEvent {
  const usage = asObject(event.usage);
  const cached = asNumber(usage.cache_read_input_tokens);
  return {
    kind: "usage",
    usage: {
      input_tokens: asNumber(usage.input_tokens) + cached + asNumber(usage.cache_creation_input_tokens),
      cached_input_tokens: cached,
      output_tokens: asNumber(usage.output_tokens),
      // Tokens are never free, so a cost of 0 for some means that the CLI does not know it.
      cost_usd: asNumber(event.total_cost_usd) || (asNumber(usage.output_tokens) > 0 ? undefined : 0),
    },
  };
}

function resetTime({ status, resetsAt }: JsonObject): string | undefined {
  return status === "rejected" && resetsAt ? new Date(asNumber(resetsAt) * 1000).toJSON() : undefined;
}
