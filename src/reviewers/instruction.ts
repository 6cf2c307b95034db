import { fenced } from "../support/safe-text.ts";

/** The part of a reviewer's input that is its own. The packet follows it. */
export function instructionFor(name: string, standpoint: string | undefined, earlierProblem?: string): string {
  const retry = earlierProblem
    ? `An earlier answer to this task could not be used, for this reason:\n\n${fenced(earlierProblem)}\n\n`
    : "";
  const opening = `${retry}You are the reviewer "${name}". Your task follows.`;
  if (standpoint === undefined) return `${opening} You have no standpoint of your own, so take the whole change.`;
  return [
    `${opening} On top of every angle, attack this risk:`,
    fenced(standpoint),
    "Add `standpoint_report` to your answer: `{checked, detail}`, with whether you could examine the risk (true or false) and what you did and saw.",
  ].join("\n\n");
}

/** The prompt for a host agent's subagent, which has no working directory or schema flag of its own. */
export function nativePrompt(
  input: string,
  { workspace, schemaFile }: { workspace: string; schemaFile: string },
): string {
  return [
    "Take this folder as your working directory, and read nothing outside it but this file and the schema:",
    fenced(workspace),
    "Use only tools that read and search files. Your answer is one JSON object with the schema in:",
    fenced(schemaFile),
    input,
  ].join("\n\n");
}
