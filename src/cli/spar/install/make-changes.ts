import { applyChange, type InstallChange, refuseUnwritable } from "../../../setup/install/changes.ts";
import { displayPath } from "../../../support/files.ts";
import { visible } from "../../../support/safe-text.ts";
import type { Context } from "../../context.ts";
import { styled } from "../../terminal.ts";

const DONE = { write: "Wrote", link: "Linked", remove: "Removed", keep: "Kept" };

/** Makes each change and says so. True if a file changed. */
export function makeChanges(
  changes: readonly InstallChange[],
  { isDryRun, ifNone }: { isDryRun?: boolean; ifNone: string },
  { stdout, host }: Context,
): boolean {
  refuseUnwritable(changes);
  for (const change of changes) {
    const { action, file, note } = change;
    if (!isDryRun) applyChange(change);
    stdout.line(
      styled(action === "keep" ? "yellow" : "green", isDryRun ? `Would ${action}` : DONE[action]),
      ` ${visible(displayPath(host.cwd, file))}`,
      styled("dim", note && ` (${note})`),
    );
  }
  if (changes.length === 0) stdout.line(ifNone);
  return !isDryRun && changes.some(({ action }) => action !== "keep");
}
