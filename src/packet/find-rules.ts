import path from "node:path";
import type { TreeEntry } from "../git/trees.ts";
import { compareText, unique } from "../support/collections.ts";
import { ignoreUserError } from "../support/errors.ts";
import { isInside } from "../support/files.ts";
import { readMarkdown } from "../support/read-markdown.ts";
import { formatBytes } from "../support/wording.ts";
import type { Document } from "./documents.ts";
import { documentFromBytes, FOUND } from "./documents.ts";
import type { TreeFiles } from "./tree-files.ts";

export const RULE_FILES = ["AGENTS.md", "CLAUDE.md", "REVIEW.md"];
const MAX_FOUND_BYTES = 200_000;
const MAX_IMPORT_DEPTH = 5;
const IMPORT = /(?<=^|[\s(])@((?:\\ |[^\s`])+)/g;
const COMMENT = /<!--(?:(?!<!--|\n\n).)*?-->/gs;

export interface FoundRules {
  documents: Document[];
  /** A phrase for each that cannot be shown, with the reason. */
  leftOut: string[];
}

/**
 * The rule files at the root and above each changed file, the outermost first, with the files that they import.
 * One that cannot be used is named and not refused, because no branch can repair the commit that holds it.
 */
export async function findRules(files: TreeFiles, changedPaths: readonly string[]): Promise<FoundRules> {
  const queue = foldersAbove(changedPaths).flatMap((folder) =>
    RULE_FILES.map((name) => ({ file: path.posix.join(folder, name), folder, depth: 0 })),
  );
  // A text in place of a document says why it is left out.
  const found = new Map<string, Document | string>();
  let room = MAX_FOUND_BYTES;
  async function admit(entry: TreeEntry, depth: number): Promise<Document | string> {
    if (depth > MAX_IMPORT_DEPTH) return `imports are followed ${MAX_IMPORT_DEPTH} levels deep`;
    if (entry.size > room) return `found rules are limited to ${formatBytes(MAX_FOUND_BYTES)} in all`;
    const document = await readAsDocument(files, entry);
    if (document) room -= entry.size;
    return document ?? "it is not UTF-8 text";
  }
  // The loop also reaches the imports that it appends.
  for (const { file, folder, depth } of queue) {
    const entry = await files.find(file);
    if (!entry) continue;
    const document = found.get(entry.path) ?? (await admit(entry, depth));
    found.set(entry.path, document);
    if (typeof document === "string" || document.covers?.some((other) => isInside(other, folder))) continue;
    document.covers = [...(document.covers ?? []).filter((other) => !isInside(folder, other)), folder];
    queue.push(...listImports(document, file).map((each) => ({ file: each, folder, depth: depth + 1 })));
  }
  return {
    documents: [...found.values()].filter((each) => typeof each !== "string"),
    leftOut: [...found].flatMap(([name, each]) => (typeof each === "string" ? `${name} (${each})` : [])),
  };
}

/** Undefined if the file is no text. */
export function readAsDocument(files: TreeFiles, entry: TreeEntry): Promise<Document | undefined> {
  return files
    .read(entry)
    .then((bytes) => documentFromBytes(entry.path, FOUND, bytes))
    .catch(ignoreUserError);
}

function foldersAbove(paths: readonly string[]): string[] {
  const folders = new Set([".", ...paths.map(path.posix.dirname)]);
  for (const folder of folders) folders.add(path.posix.dirname(folder));
  const depthOf = (folder: string) => (folder === "." ? 0 : folder.split("/").length);
  return [...folders].sort((a, b) => depthOf(a) - depthOf(b) || compareText(a, b));
}

/** What `@path` may mean, outside code and comments: from the file's folder or its link's, with or without a full stop. */
function listImports({ name, text }: Document, foundAs: string): string[] {
  const prose = readMarkdown(text).map(({ kind, content, index }, at, lines) => {
    // A comment that opens after text cannot outlast its paragraph, so a blank line goes before each new one.
    const continues = kind === "prose" && lines[at - 1]?.index === index - 1;
    return kind === "code" ? "" : (continues ? "" : "\n") + content.replace(/(`+).*?\1/g, "");
  });
  const visible = prose.join("\n").replace(COMMENT, " ");
  const written = [...visible.matchAll(IMPORT)].map(([, target = ""]) => target.replaceAll("\\ ", " "));
  const targets = written
    .filter((target) => !/^[/~]/.test(target))
    .flatMap((target) => [target, target.replace(/#.*|[.,;:!?)]+$/g, "")]);
  return unique(
    [name, foundAs].flatMap((from) => targets.map((target) => path.posix.join(path.posix.dirname(from), target))),
  );
}
