import path from "node:path";
import { asNumber, asObject, asText, type JsonObject } from "../../support/json.ts";
import { failureFromText } from "../refusal.ts";
import { codexFolder, findCodexRoute } from "../routes/codex-route.ts";
import { AGENT_FILES, type AgentEvent, option, promptOf, type StreamParser, type Vendor } from "../vendor.ts";

const DISABLED_FEATURES =
  "apps browser_use browser_use_external computer_use in_app_browser image_generation memories multi_agent plugins hooks".split(
    " ",
  );

const READ_SETTINGS = [
  'web_search="disabled"',
  // Disabling multi_agent alone leaves spawn_agent usable.
  "agents.enabled=false",
  "project_doc_max_bytes=0",
  "skills.include_instructions=false",
  // Otherwise the model's shell sees the API key.
  'shell_environment_policy.inherit="core"',
];

const READ_ARGUMENTS = [
  ...["--ignore-user-config", "--ignore-rules", "-s", "read-only"],
  ...READ_SETTINGS.flatMap((setting) => ["-c", setting]),
  ...DISABLED_FEATURES.flatMap((feature) => ["--disable", feature]),
];

// codex takes a failed command for denied if its output has words such as "permission denied" or "sandbox", even
// where they come from a file that it printed. Such a command often makes no event, and shows only in this log.
const VIOLATION_LOG = "error,codex_sandboxing::violation=warn";
const LOGGED_DENIAL = /^\S+ +WARN .*?sandbox violation: /;
const LOGGED_PATCH = /^\S+ +ERROR \S+ error=patch rejected/;
const LOGGED_SPAWN = /^\S+ +ERROR \S+ error=collab spawn/;
const DENIED_WRITE = /: Read-only file system$/m;

const HARMLESS_ITEMS = ["agent_message", "reasoning", "command_execution", "todo_list", "error"];
// codex offers these even with no MCP server, and they then list nothing.
const HARMLESS_MCP_TOOLS = ["list_mcp_resources", "list_mcp_resource_templates"];

export const codex: Vendor = {
  kind: "vendor",
  maker: "OpenAI",
  isolation: "verified",
  required: true,
  model: "gpt-6-astra",
  effort: "high",
  // About half of its 272,000 tokens. When the files that it reads fill the rest, it drops the diff without a word.
  maxPacketBytes: 500_000,
  maxInputCharacters: 1_048_576,
  // With a folder of its own it loads none of the user's configuration, like a review.
  ownSandboxProbe: (folder, routeArguments) => ({
    args: ["sandbox", ...routeArguments, "-c", 'sandbox_mode="read-only"', "--", "/bin/sh", "-c", ":"],
    env: { CODEX_HOME: folder },
  }),
  emptyPromptError: /No prompt provided/,
  findRoute: findCodexRoute,
  loginHint: "Run: codex login",
  isLoggedIn: async ({ env, run }) => Boolean(env.CODEX_API_KEY) || (await run(["login", "status"])).succeeded,
  seesVariable: (name) => /^(CODEX_|OPENAI_|AZURE_OPENAI_)/.test(name) && !/^CODEX_(THREAD_ID|SANDBOX)/.test(name),
  statePaths: (host) => [codexFolder(host)],
  invoke: (task) => ({
    args: [
      "exec",
      // With workspace-write there is no network and .git is read-only, so the agent can neither push nor commit.
      ...(task.access === "read" ? READ_ARGUMENTS : ["-s", "workspace-write"]),
      ...["--ephemeral", "--skip-git-repo-check", "--json", "-c", 'approval_policy="never"'],
      ...["--disable", "unbounded_connection_retries"],
      ...option("--output-schema", task.schema && path.join(task.folder, AGENT_FILES.schema)),
      ...option("-m", task.model),
      ...option("-c", task.effort && `model_reasoning_effort=${task.effort}`),
      ...["-C", task.cwd, "-"],
    ],
    input: promptOf(task),
    transport: "stdin",
    env: { RUST_LOG: VIOLATION_LOG },
  }),
  adaptArguments(args, stderr) {
    // A feature that this version does not have needs no disabling.
    const at = args.indexOf(/Unknown feature flag: (\w+)/.exec(stderr)?.[1] ?? "");
    return args[at - 1] === "--disable" ? args.toSpliced(at - 1, 2) : undefined;
  },
  createParser,
};

function createParser(): StreamParser {
  const commands = { ran: 0, couldNotStart: 0, seemedDenied: 0 };
  return {
    event(event) {
      const item = asObject(event.item);
      if (event.type === "item.completed" && item.type === "command_execution") {
        const failure = item.exit_code === 0 ? "" : asText(item.aggregated_output);
        commands[failure.startsWith("bwrap: ") ? "couldNotStart" : "ran"]++;
        if (DENIED_WRITE.test(failure)) commands.seemedDenied++;
      }
      if (asText(event.type).startsWith("item.")) return itemEvents(item);
      if (event.type === "turn.failed") return [failureFromText(asText(asObject(event.error).message))];
      return event.type === "turn.completed" ? [usageEvent(asObject(event.usage)), { kind: "finished" }] : [];
    },
    stderrLine(line) {
      if (LOGGED_DENIAL.test(line)) commands.seemedDenied++;
      if (LOGGED_PATCH.test(line)) return [{ kind: "forbidden", what: "tried to write a file" }];
      return LOGGED_SPAWN.test(line) ? [{ kind: "forbidden", what: "tried to start another agent" }] : [];
    },
    end: () => sandboxEvents(commands),
  };
}

/** codex answers and exits 0 even if its sandbox let no command run. */
function sandboxEvents(commands: { ran: number; couldNotStart: number; seemedDenied: number }): AgentEvent[] {
  if (commands.ran === 0 && commands.couldNotStart > 0)
    return [
      { kind: "failure", message: "codex's own sandbox (bwrap) let none of its commands run, so it read no file" },
    ];
  if (commands.seemedDenied === 0) return [];
  const text = "a command failed with words that suggest a denial by codex's read-only sandbox";
  return [{ kind: "warning", text }, ...(commands.ran === 0 ? [{ kind: "sandbox-in-doubt" } as const] : [])];
}

function itemEvents(item: JsonObject): AgentEvent[] {
  const type = asText(item.type);
  if (type === "mcp_tool_call" && item.server === "codex" && HARMLESS_MCP_TOOLS.includes(asText(item.tool)))
    return [{ kind: "activity", text: asText(item.tool) }];
  if (!HARMLESS_ITEMS.includes(type)) return [{ kind: "forbidden", what: `used ${type}` }];
  if (type === "agent_message") return [{ kind: "answer", text: asText(item.text) }];
  if (type === "command_execution")
    return [{ kind: "activity", text: asText(item.command).replace(/^\S+ -lc (['"]?)(.*)\1$/s, "$2") }];
  const rerouted = /^model rerouted: \S+ -> (\S+)/.exec(asText(item.message))?.[1];
  return rerouted ? [{ kind: "model", name: rerouted }] : [];
}

function usageEvent(usage: JsonObject): AgentEvent {
  return {
    kind: "usage",
    usage: {
      input_tokens: asNumber(usage.input_tokens),
      cached_input_tokens: asNumber(usage.cached_input_tokens),
      output_tokens: asNumber(usage.output_tokens),
    },
  };
}
