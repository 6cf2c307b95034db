import path from "node:path";
import { asArray, asNumber, asObject, asText, type JsonObject } from "../../support/json.ts";
import { failureFromText } from "../refusal.ts";
import { geminiRecipient } from "../routes/gemini-route.ts";
import { shellViolation } from "../shell-rule.ts";
import shellRule from "../texts/agy-shell-rule.md?raw";
import {
  AGENT_FILES,
  type AgentEvent,
  type AgentTask,
  type Invocation,
  option,
  promptOf,
  type StreamParser,
  type Vendor,
} from "../vendor.ts";

// Linux allows one argument 128 KiB.
const MAX_ARGUMENT_BYTES = 120 * 1024;
const PACKET_FILE = "PACKET.md";

const FILE_READERS = ["view_file", "read_file"];
const ALLOWED_TOOLS = [
  ...FILE_READERS,
  "list_dir",
  "grep_search",
  "find_by_name",
  "finish",
  "wait",
  "wait_5_seconds",
  "command_status",
];

export const agy: Vendor = {
  kind: "vendor",
  maker: "Google",
  isolation: "verified",
  required: true,
  model: "gemini-4-argon-high",
  fallbackModel: "gemini-3.8-flash-high",
  // About a third of a million tokens, which leaves room for the files that it reads.
  maxPacketBytes: 1_200_000,
  canWrite: true,
  findRoute: async ({ env, visible }) => ({
    recipient: geminiRecipient(env.GOOGLE_GEMINI_BASE_URL),
    env: visible(env),
  }),
  loginHint: "Run agy once to log in.",
  isLoggedIn: async () => undefined,
  seesVariable: (name) => /^(AGY_|ANTIGRAVITY_|GEMINI_API_KEY$|GOOGLE_)/.test(name),
  statePaths: ({ home }) => [path.join(home, ".gemini")],
  invoke(task) {
    const instruction = task.access === "read" ? `${shellRule}\n${task.instruction}` : task.instruction;
    const input = promptOf({ instruction, body: task.body });
    const fits = Buffer.byteLength(input) <= MAX_ARGUMENT_BYTES && !input.includes("\0");
    if (fits) return { args: argumentsFor(task, input), input, transport: "argument" };
    const pointTo = (file: string) => `${instruction}\n\nYour task is in the file ${file}. Read all of it first.`;
    if (task.access === "write") {
      const args = [
        ...argumentsFor(task, pointTo(path.join(task.folder, AGENT_FILES.input))),
        "--add-dir",
        task.folder,
      ];
      return { args, input, transport: "file" };
    }
    return {
      args: argumentsFor(task, pointTo(PACKET_FILE)),
      input,
      transport: "file",
      workspaceFiles: { [PACKET_FILE]: task.body },
    };
  },
  createParser,
};

function argumentsFor(task: AgentTask, prompt: string): string[] {
  return [
    ...["-p", prompt, ...option("--model", task.model)],
    ...(task.access === "read" ? ["--sandbox"] : ["--mode", "accept-edits", "--dangerously-skip-permissions"]),
    ...["--disable-slash-commands", "--output-format", "stream-json"],
    ...option("--json-schema", task.schema && path.join(task.folder, AGENT_FILES.schema)),
    ...["--print-timeout", `${task.timeoutSeconds}s`, "--log-file", path.join(task.folder, "agy.log")],
  ];
}

function createParser({ workspaceFiles }: Invocation): StreamParser {
  let hasSeenPacket = workspaceFiles === undefined;
  // A later update of a step may leave out what an earlier one said.
  const tools = new Map<unknown, ToolCall>();
  return {
    event({ event, init, step_update, result }) {
      const model = asText(asObject(init).model);
      if (event === "init" && model) return [{ kind: "model", name: model }];
      if (event === "result") return resultEvents(asObject(result), hasSeenPacket);
      const step = asObject(step_update);
      if (step.step_type !== "tool" && !step.tool_name && !step.tool_info) return [];
      const info = asObject(step.tool_info);
      const earlier = tools.get(step.step_index);
      const call = {
        name: asText(step.tool_name ?? info.name ?? earlier?.name),
        parameters: { ...earlier?.parameters, ...asObject(info.parameters) },
      };
      tools.set(step.step_index, call);
      hasSeenPacket ||= step.state === "DONE" && !info.error && readsPacket(call);
      return toolEvents(call, step.state === "ACTIVE");
    },
    stderrLine(line) {
      if (line.startsWith("[agy] print timeout")) return [{ kind: "failure", message: line, cause: "timeout" }];
      // Some versions retry an exhausted quota until the timeout, and then exit 0.
      return line.startsWith("AGY_ERROR:") && /quota reached|UNAUTHENTICATED/i.test(line)
        ? [{ ...failureFromText(line), isHopeless: true }]
        : [];
    },
  };
}

interface ToolCall {
  name: string;
  parameters: JsonObject;
}

function toolEvents({ name, parameters }: ToolCall, isActive: boolean): AgentEvent[] {
  const activity = { kind: "activity", text: `${name} ${asText(Object.values(parameters)[0])}` } as const;
  const isStillAnnouncing =
    isActive && (name === "" || (name === "run_command" && parameters.CommandLine === undefined));
  if (ALLOWED_TOOLS.includes(name) || isStillAnnouncing) return [activity];
  if (name !== "run_command") return [activity, { kind: "forbidden", what: `used the tool ${name}` }];
  const line = asText(parameters.CommandLine);
  const violation = shellViolation(line);
  return violation
    ? [activity, { kind: "forbidden", what: `ran a shell line with ${violation}: ${line}` }]
    : [activity];
}

function readsPacket({ name, parameters }: ToolCall): boolean {
  if (name === "run_command")
    return /^(cat|sed|head|tail) [^|;&]*(?<!(head|base)\/\S*)PACKET\.md/.test(asText(parameters.CommandLine));
  return (
    FILE_READERS.includes(name) &&
    Object.values(parameters).some((value) => /(^|(?<!\/?(head|base))\/)PACKET\.md$/.test(asText(value)))
  );
}

function resultEvents(result: JsonObject, hasSeenPacket: boolean): AgentEvent[] {
  const usage = asObject(result.usage);
  const tokens = {
    input_tokens: asNumber(usage.input_tokens),
    cached_input_tokens: asNumber(usage.cache_read_tokens),
    output_tokens: asNumber(usage.output_tokens),
  };
  return [{ kind: "usage", usage: tokens }, ...endingEvents(result, hasSeenPacket)];
}

function endingEvents(result: JsonObject, hasSeenPacket: boolean): AgentEvent[] {
  if (result.finished_reason === "print_timeout")
    return [{ kind: "failure", message: "agy's own timeout ran out", cause: "timeout" }];
  if (result.status !== "SUCCESS" || result.finished_reason === "interrupted") {
    return [failureFromText(asText(result.error) || "agy reported an error")];
  }
  const answer = result.structured_output ? JSON.stringify(result.structured_output) : asText(result.response);
  const denied = asArray(result.denied_actions).map((action) => asText(asObject(action).action));
  if (!answer && denied.length > 0)
    return [{ kind: "failure", message: `it stopped when it was denied: ${denied.join(", ")}` }];
  if (!hasSeenPacket) return [{ kind: "failure", message: `it answered without reading ${PACKET_FILE}` }];
  return [{ kind: "answer", text: answer }, { kind: "finished" }];
}
