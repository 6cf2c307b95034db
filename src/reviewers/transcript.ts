import path from "node:path";
import { unique } from "../support/collections.ts";
import { isInside } from "../support/files.ts";
import { asArray, asObject, asText, type JsonObject, parseJson } from "../support/json.ts";
import { countOf } from "../support/wording.ts";
import { READ_TOOLS } from "./vendors/claude.ts";

const INJECTED_CONTEXT =
  /<system-reminder>[\s\S]*?(CLAUDE\.md|AGENTS\.md|MEMORY\.md)|hook (additional context|feedback)/i;
const INJECTED_ATTACHMENT = /memory|instructions|hook_additional_context|^file$|opened_file|selected_lines/;

export interface TranscriptReading {
  answer: string;
  model?: string;
  /** Why the answer cannot be a review of this change, whatever it says. */
  problem?: string;
  /** Reasons to doubt that the review was independent. They hold no paths or content. */
  warnings: string[];
}

interface NativePlaces {
  /** The reviewer's own folder, with its prompt and workspace. */
  folder: string;
  promptFile: string;
  /** Text that only the prompt holds, to recognise one that was pasted, or read in another way. */
  promptMark: string;
}

/** Reads the transcript that Claude Code keeps of a subagent. */
export function readTranscript(
  transcript: string,
  { folder, promptFile, promptMark }: NativePlaces,
): TranscriptReading {
  const entries = transcript.split("\n").map((line) => asObject(parseJson(line)));
  const replies = entries.filter(({ type }) => type === "assistant");
  const calls = replies.flatMap((entry) =>
    blocksOf(entry, "tool_use").map((block) => ({
      id: block.id,
      name: asText(block.name),
      target: targetOf(block, entry),
    })),
  );
  const reads = calls.filter(({ name }) => READ_TOOLS.includes(name));
  const otherTools = unique(
    calls.map(({ name }) => name).filter((name) => ![...READ_TOOLS, "StructuredOutput"].includes(name)),
  );
  const outside = reads.filter(({ target }) => !isInside(folder, target));
  const userTexts = entries.filter(({ type }) => type === "user").map(textOf);
  const hasInjection =
    userTexts.some((text) => INJECTED_CONTEXT.test(text)) ||
    entries.some(({ attachment }) => INJECTED_ATTACHMENT.test(asText(asObject(attachment).type)));
  const results = entries.flatMap((entry) => blocksOf(entry, "tool_result"));
  const hasFailed = (id: unknown) => results.some((result) => result.tool_use_id === id && result.is_error === true);
  const sawPrompt =
    reads.some(({ id, name, target }) => name === "Read" && target === promptFile && !hasFailed(id)) ||
    [...userTexts, ...results.map(({ content }) => JSON.stringify(content ?? ""))].some((text) =>
      text.includes(promptMark),
    );
  const warnings = [
    otherTools.length > 0 && `used tools that do more than read: ${otherTools.join(", ")}`,
    outside.length > 0 && `${countOf(outside.length, "read")} outside the workspace`,
    hasInjection && "the host put context of its own into the conversation",
  ];
  return {
    answer: replies.map(answerOf).findLast((text) => text !== "") ?? "",
    model: asText(asObject(replies.at(-1)?.message).model) || undefined,
    problem: sawPrompt ? undefined : "the transcript shows that it never read its prompt",
    warnings: warnings.filter((warning) => warning !== false),
  };
}

function blocksOf(entry: JsonObject, type: string): JsonObject[] {
  return asArray(asObject(entry.message).content)
    .map(asObject)
    .filter((block) => block.type === type);
}

function textOf(entry: JsonObject): string {
  return (
    asText(asObject(entry.message).content) ||
    blocksOf(entry, "text")
      .map(({ text }) => asText(text))
      .join("\n")
  );
}

function answerOf(entry: JsonObject): string {
  const structured = blocksOf(entry, "tool_use").find(({ name }) => name === "StructuredOutput");
  return structured ? JSON.stringify(structured.input ?? {}) : textOf(entry);
}

/** A search without a path covers the host's working directory. */
function targetOf({ name, input }: JsonObject, { cwd }: JsonObject): string {
  const { file_path, path: searched, pattern } = asObject(input);
  return path.resolve("/", asText(cwd), asText(file_path ?? searched), name === "Glob" ? asText(pattern) : "");
}
