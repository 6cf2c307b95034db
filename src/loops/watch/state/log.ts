import lineSchema from "../../../../schemas/jarvis-log.schema.json" with { type: "json" };
import { defineFormat } from "../../../formats/format.ts";
import type { LoggedRemark } from "../../../formats/schemas/watch.ts";
import { readStateFile, type StateFolder } from "./folder.ts";
import { prepareStateFolder, writeStateFile } from "./write.ts";

const MAX_LOGGED = 2000;
const lineFormat = defineFormat<LoggedRemark>(lineSchema);

/** Every remark, spoken or not, the oldest first. A damaged line is passed over. */
export function readLog(state: StateFolder): LoggedRemark[] {
  return readLines(state).flatMap((line) => {
    const checked = lineFormat.parse(line);
    return "value" in checked ? [checked.value] : [];
  });
}

export function addToLog(state: StateFolder, remarks: readonly LoggedRemark[]): void {
  if (remarks.length === 0) return;
  const lines = [...readLines(state), ...remarks.map((remark) => JSON.stringify(remark))];
  // `git clean -x` may have taken the folder during the review.
  prepareStateFolder(state);
  writeStateFile(state.log, `${lines.slice(-MAX_LOGGED).join("\n")}\n`);
}

function readLines(state: StateFolder): string[] {
  return readStateFile(state.log).split("\n").filter(Boolean);
}
