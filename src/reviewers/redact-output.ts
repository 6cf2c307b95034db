import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { isObjectId } from "../git/known-content.ts";
import { type Repo, withSignal } from "../git/repository.ts";
import { writeFileAtomic } from "../support/files.ts";
import { type Environment, filterEnvironment } from "../support/host.ts";
import { redactSecrets, secretVariables } from "../support/secrets.ts";
import type { AgentOutcome } from "./outcome.ts";
import { MAX_ANSWER_BYTES } from "./result/find-json.ts";

/** Takes the environment's secrets out of what an agent wrote. */
export interface OutputRedactor {
  file(file: string): void;
  outcome(outcome: AgentOutcome): AgentOutcome;
}

/** For an agent that works in `cwd`. The paths there and the ids of `repo` stay, whichever variable holds them. */
export async function outputRedactorFor(
  repo: Repo | undefined,
  cwd: string,
  env: Environment,
): Promise<OutputRedactor> {
  const ids = new Set<string>();
  for (const [name, value] of secretVariables(env))
    if (repo && (await isObjectId(withSignal(repo, undefined), value))) ids.add(name);
  const secrets = filterEnvironment(env, (name) => !ids.has(name));
  const folders = ["", "head", "base"].map((side) => path.join(cwd, side));
  const redact = (text: string) => redactSecrets(text, secrets, folders);
  return {
    file: (file) => redactFile(file, redact),
    outcome: (outcome) =>
      outcome.status === "answered"
        ? { ...outcome, answer: redact(outcome.answer) }
        : { ...outcome, reason: redact(outcome.reason) },
  };
}

function redactFile(file: string, redact: (text: string) => string): void {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  // A program that is not sandboxed can delete or replace its own output.
  if (!stats?.isFile()) writeFileAtomic(file, "");
  else if (stats.size > MAX_ANSWER_BYTES) return;
  const bytes = fs.readFileSync(file);
  // Either way, every other byte is written back as it was.
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  const text = bytes.toString(encoding);
  const redacted = redact(text);
  if (redacted !== text) writeFileAtomic(file, Buffer.from(redacted, encoding));
}
