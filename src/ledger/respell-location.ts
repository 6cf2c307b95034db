import { MAX_REFERENCE_LENGTH } from "./reference.ts";

const MARKDOWN_LINK = /^\[[^\]]*\]\(([^)]+)\)/;
const WRAPPED = /^(?:`+([^`]+)`+|\*\*([^*]+)\*\*|"([^"]+)"|'([^']+)'|<([^>]+)>)/;
// "#L2-L4", ":L2", " line 2", ", lines 2-4", " (line 2)" and ": 2".
const LINES = /(?:#L|:L|: |(?:[,:] ?| \(?)lines? )(\d+)(?:C\d+)?(?: ?(?:[-–]|to) ?L?(\d+)(?:C\d+)?)?\)?/i;
const DIFF_PREFIXES = { "a/": "base/", "b/": "head/" };

/** What a location would be in our spelling, if it is in one that models borrow from diffs, forges and Markdown. */
export function respellLocation(written: string): string[] {
  const text = written
    .trim()
    .slice(0, MAX_REFERENCE_LENGTH)
    .replace(MARKDOWN_LINK, "$1")
    .replace(WRAPPED, "$1$2$3$4$5")
    .replace(/^file:\/\//, "")
    .replace(LINES, (_, from, to) => `:${from}${to ? `-${to}` : ""}`);
  // Any "head" or "base" of an absolute path may be the workspace's, and only the trees can tell which.
  const inWorkspace = text.startsWith("/") ? [...text.matchAll(/(?<=\/)(head|base)\//g)] : [];
  const inDiff = Object.entries(DIFF_PREFIXES).filter(([prefix]) => text.startsWith(prefix));
  return [
    text,
    ...inWorkspace.map(({ index }) => text.slice(index)),
    ...inDiff.map(([prefix, side]) => side + text.slice(prefix.length)),
  ];
}
