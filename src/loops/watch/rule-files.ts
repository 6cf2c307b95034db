import path from "node:path";
import { listTree } from "../../git/trees.ts";
import { RULE_FILES } from "../../packet/find-rules.ts";
import { type TreeFiles, treeFiles } from "../../packet/tree-files.ts";
import { readNotes } from "./guidance.ts";
import type { Session } from "./session.ts";

/**
 * The files of a tree, and the person's own rule files that it lacks, such as an ignored CLAUDE.md. No other file is
 * read from the disk, so that no import or link of a cloned project reaches a private one.
 */
export async function withOwnRuleFiles(session: Session, tree: string): Promise<TreeFiles> {
  const entries = await listTree(session.repo, tree);
  // In lower case, because the disk may not tell the cases apart.
  const paths = new Set(entries.map((entry) => entry.path.toLowerCase()));
  const passesThroughTree = (file: string) =>
    file
      .toLowerCase()
      .split("/")
      .some((_, at, names) => paths.has(names.slice(0, at + 1).join("/")));
  const files = treeFiles(session.repo, entries);
  const own = new Map<string, Buffer>();
  return {
    async find(file) {
      if (!RULE_FILES.includes(path.posix.basename(file)) || passesThroughTree(file)) return files.find(file);
      const [note] = await readNotes(session, [file]);
      if (!note) return undefined;
      own.set(note.name, Buffer.from(note.text));
      return { path: note.name, kind: "file", id: note.sha256, size: Buffer.byteLength(note.text) };
    },
    read: async (entry) => own.get(entry.path) ?? files.read(entry),
  };
}
