import type { StuckCause } from "../../formats/schemas/persist.ts";

/** Why an implementer says that it cannot go on. Only its last paragraph counts, because the rest may quote a log. */
export function readObjection(said: string): StuckCause | undefined {
  const lastParagraph =
    said
      .trim()
      .split(/\n\s*\n/)
      .at(-1) ?? "";
  const [, word] = /^[*_`]*(BLOCKED|WRONG COMMAND)[*_`]*:/m.exec(lastParagraph) ?? [];
  return word === undefined ? undefined : word === "BLOCKED" ? "blocked" : "wrong-command";
}
