// Runs before `jeffy hook stop`. It must stay small: for most chats it is all that runs.
import { existsSync, readFileSync, statSync } from "node:fs";
import { readFrontMatter } from "../../loops/jeffy/state/front-matter.ts";
import { LOOP_STATE } from "../../loops/jeffy/state/paths.ts";
import { parseStopEvent } from "../jeffy/stop-event.ts";

declare global {
  /** The hook's standard input, set if the chat owns a run. bin/jeffy.cjs then starts the whole program. */
  var jeffyStopInput: string | undefined;
}

const stateFile = `${process.env.CLAUDE_PROJECT_DIR || "."}/${LOOP_STATE}`;
if (existsSync(stateFile) && statSync(stateFile).isFile()) {
  const owner = readFrontMatter(readFileSync(stateFile, "utf8")).get("session_id");
  const input = readFileSync(0, "utf8");
  if (parseStopEvent(input).sessionId === owner) globalThis.jeffyStopInput = input;
}
