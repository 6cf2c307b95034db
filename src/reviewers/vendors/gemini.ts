import fs from "node:fs";
import path from "node:path";
import { asNumber, asObject, asText, type JsonObject } from "../../support/json.ts";
import { failureFromText } from "../refusal.ts";
import { findGeminiRoute, geminiFolder } from "../routes/gemini-route.ts";
import {
  type AgentEvent,
  type AgentTask,
  option,
  promptOf,
  type StreamParser,
  schemaInWords,
  type Vendor,
} from "../vendor.ts";

const READ_TOOLS = ["read_file", "list_directory", "glob", "grep_search"];

// No approval mode is read-only: the model can leave plan mode by itself. Only a policy holds it.
const POLICIES = {
  read: `[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
toolName = ${JSON.stringify(READ_TOOLS)}
decision = "allow"
priority = 950
`,
  write: `[[rule]]
toolName = "run_shell_command"
commandPrefix = "git push"
decision = "deny"
priority = 999
`,
};
const POLICY_FILE = "policy.toml";

// These would trust the reviewed tree, or replace the settings and the prompt that our flags rely on.
const OVERRIDING_VARIABLE = /^GEMINI_(CLI_TRUST|CLI_IDE|SYSTEM_MD|WRITE_SYSTEM_MD|SANDBOX)/;

export const gemini: Vendor = {
  kind: "vendor",
  maker: "Google",
  isolation: "verified",
  required: true,
  // About a third of a million tokens, which leaves room for the files that it reads.
  maxPacketBytes: 1_200_000,
  findRoute: findGeminiRoute,
  loginHint: "Run gemini once to log in, or set GEMINI_API_KEY.",
  isLoggedIn: async (probe) =>
    ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI"].some((name) => probe.env[name]) ||
    // A login may also sit in the system's keychain, which only the CLI can ask.
    (fs.existsSync(path.join(geminiFolder(probe), "settings.json")) ? undefined : false),
  emptyPromptError: /No input provided/,
  seesVariable: (name) => /^(GEMINI_|GOOGLE_|CODE_ASSIST_)/.test(name) && !OVERRIDING_VARIABLE.test(name),
  statePaths: (host) => [geminiFolder(host)],
  instructionFiles: ["GEMINI.md"],
  invoke(task) {
    const policy = path.join(task.folder, POLICY_FILE);
    const mode = task.access === "read" ? ["default", "-e", "none", "--allowed-mcp-server-names", "none"] : ["yolo"];
    return {
      // --admin-policy is ignored where the system has policies of its own.
      args: [
        "--skip-trust",
        "--admin-policy",
        policy,
        "--policy",
        policy,
        "--approval-mode",
        ...mode,
        "-o",
        "stream-json",
        ...option("-m", task.model),
      ],
      input: inputFor(task),
      transport: "stdin",
      files: { [POLICY_FILE]: POLICIES[task.access] },
    };
  },
  createParser,
};

/** There is no schema flag. And once any `@word` matches a file, gemini rewrites every mention in the prompt. */
function inputFor({ instruction, body, schema }: AgentTask): string {
  const notes = [
    instruction,
    "A backslash was put before every at-sign in this message. Those backslashes are not in the files.",
    ...schemaInWords(schema),
  ];
  return promptOf({ instruction: notes.join("\n\n"), body }).replaceAll("@", "\\@");
}

function createParser(): StreamParser {
  let answer = "";
  return {
    event(event) {
      if (event.type === "message" && event.role === "assistant") answer += asText(event.content);
      if (event.type === "result") return resultEvents(event, answer);
      if (event.type !== "tool_use") return [];
      answer = "";
      const tool = asText(event.tool_name);
      const { file_path, dir_path, pattern, command } = asObject(event.parameters);
      const activity = {
        kind: "activity",
        text: `${tool} ${asText(file_path ?? pattern ?? dir_path ?? command)}`,
      } as const;
      return READ_TOOLS.includes(tool) ? [activity] : [activity, { kind: "forbidden", what: `used the tool ${tool}` }];
    },
    // The CLI carries on without a policy that it cannot read.
    stderrLine: (line) =>
      line.includes("Policy file error")
        ? [{ kind: "failure", message: `it runs without a policy: ${line}`, isHopeless: true }]
        : [],
  };
}

function resultEvents(event: JsonObject, answer: string): AgentEvent[] {
  if (event.status !== "success") return [failureFromText(asText(asObject(event.error).message))];
  const stats = asObject(event.stats);
  // A router model, if one was asked, comes first.
  const model = Object.keys(asObject(stats.models)).at(-1);
  if (!model)
    return [{ kind: "failure", message: "it reported success without asking a model; the prompt may be too large" }];
  const usage = {
    input_tokens: asNumber(stats.input_tokens),
    cached_input_tokens: asNumber(stats.cached),
    output_tokens: asNumber(stats.output_tokens),
  };
  return [
    { kind: "model", name: model },
    { kind: "usage", usage },
    { kind: "answer", text: answer },
    { kind: "finished" },
  ];
}
