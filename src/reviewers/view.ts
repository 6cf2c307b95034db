import type { AgentTask, Vendor } from "./vendor.ts";

const SUFFIX = ".under-review";

// Every CLI searches with ripgrep, which leaves out what these list.
const SEARCH_FILTERS = [".ignore", ".rgignore"];

/**
 * ripgrep and gemini's glob also heed .gitignore below any .git, even the empty /tmp/.git that codex can leave during a
 * round. These files, beside `head/` and `base/`, outrank it. To rename it would cost nearly every reviewer its own copy.
 */
export const SEARCH_EVERYTHING = { ".ignore": "!*\n", ".geminiignore": "!*\n" };

/** Gives the files of the reviewed tree that a vendor's CLI would obey a name that it does not know. */
export function renameInView(vendor: Vendor): (file: string) => string {
  const names = obeyedBy(vendor).map((name) => name.toLowerCase());
  return (file) => {
    // A file that has the suffix already gets one more, so that no two end up with one name.
    const name = file.slice(file.lastIndexOf("/") + 1).replaceAll(SUFFIX, "");
    return names.includes(name.toLowerCase()) ? file + SUFFIX : file;
  };
}

/** Tells a reviewer of the new names. */
export function explainView(vendor: Vendor, task: AgentTask): AgentTask {
  if (task.access === "write") return task;
  const note = `The workspace may have "${SUFFIX}" added to these file names: ${obeyedBy(vendor).join(", ")}. Cite them without it.`;
  return { ...task, instruction: `${task.instruction}\n\n${note}` };
}

function obeyedBy({ instructionFiles = [] }: Vendor): string[] {
  return [...instructionFiles, ...SEARCH_FILTERS];
}
