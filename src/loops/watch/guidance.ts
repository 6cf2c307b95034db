import path from "node:path";
import { hasTrackedFiles } from "../../git/ignored.ts";
import { type Document, readDocument } from "../../packet/documents.ts";
import { groupBy, sum, uniqueBy } from "../../support/collections.ts";
import { isInside, listFolder, statIfExists } from "../../support/files.ts";
import { withoutCredentials } from "../../support/secrets.ts";
import { quote } from "../../support/wording.ts";
import { resolveTypedPath } from "../shared/files.ts";
import { readOptionalNote } from "./notes.ts";
import type { Session } from "./session.ts";

const FOCUS_FOLDER = ".claude/jarvis/focus";
const PERSONA = ".claude/jarvis/persona.md";
const RULES_FOLDER = ".claude/rules";
const MAX_READMES = { files: 8, bytes: 40_000 };

type Guidance = Record<"focus" | "conventions" | "persona", Document[]>;

export interface ChangeSize {
  path: string;
  lines: number;
}

/** What the user and the project have written down that bears on these changes. `found` are the project's rule files. */
export async function gatherGuidance(
  session: Session,
  changes: readonly ChangeSize[],
  found: readonly Document[] = [],
): Promise<Guidance> {
  const { root } = session.repo;
  const rules = await readNotes(session, markdownFilesIn(path.join(root, RULES_FOLDER)));
  // Loaded here, so that a quiet tick does not pay for the YAML library.
  const { pickRules } = await import("./relevant-rules.ts");
  const changedPaths = changes.map((change) => change.path);
  const conventions = [...found, ...(await folderReadmes(session, changes)), ...pickRules(rules, changedPaths)];
  return {
    focus: await focusNotes(session),
    // A rule file may import a README.
    conventions: uniqueBy(conventions, ({ name }) => name),
    persona: await readNotes(session, [PERSONA]),
  };
}

/** Reads those of the repository's files that exist. One that cannot be used is left out, with a notice. */
export async function readNotes({ repo, host }: Session, files: readonly string[]): Promise<Document[]> {
  const notes = files.map(async (file) => {
    const note = await readOptionalNote(repo.root, file, host, "The reviewer does not get it.");
    return note && { ...note, text: await withoutCredentials(note.text) };
  });
  return (await Promise.all(notes)).filter((note) => note !== undefined);
}

async function focusNotes(session: Session): Promise<Document[]> {
  const { repo, state, settings, host } = session;
  const folder = resolveTypedPath(repo.root, settings.focus ?? FOCUS_FOLDER, host);
  if (settings.focus && !statIfExists(folder)?.isDirectory())
    host.notify(`The focus folder ${quote(folder)} does not exist.`);
  const files = markdownFilesIn(folder).filter((file) => path.basename(file).toLowerCase() !== "readme.md");
  // Only the user may point outside the repository. Arguments that came with a clone may not.
  if (isInside(repo.root, folder) || (await hasTrackedFiles(repo, state.args))) return readNotes(session, files);
  return files.map((file) => readDocument(repo.root, file, "rules"));
}

/** Each changed folder's README. When that is too much, those of the two busiest folders. */
async function folderReadmes(session: Session, changes: readonly ChangeSize[]): Promise<Document[]> {
  const folders = [...groupBy(changes, (change) => path.posix.dirname(change.path))]
    .map(([folder, inside]) => ({ folder, lines: sum(inside.map(({ lines }) => lines)) }))
    .sort((a, b) => b.lines - a.lines);
  const filesOf = ({ folder }: { folder: string }) => path.join(folder, "README.md");
  const all = await readNotes(session, folders.map(filesOf));
  const bytes = sum(all.map(({ text }) => Buffer.byteLength(text)));
  if (all.length <= MAX_READMES.files && bytes <= MAX_READMES.bytes) return all;
  return readNotes(session, folders.slice(0, 2).map(filesOf));
}

function markdownFilesIn(folder: string): string[] {
  return listFolder(folder)
    .flatMap((entry) => {
      const file = path.join(folder, entry.name);
      return entry.isDirectory() ? markdownFilesIn(file) : /\.md$/i.test(file) ? [file] : [];
    })
    .sort();
}
