import path from "node:path";
import { compareText, groupBy } from "../../support/collections.ts";

const TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|__tests__)\//;
const TEST_AFFIX = /^test_|[._-](?:test|spec)$|(?<=[a-z0-9])(?:Tests?|Spec)$/;

/** Sorts files into folders, and a folder's files into sets: a file, and the tests that are named after it. */
export function groupRelated<File extends { path: string }>(files: readonly File[]): File[][][] {
  const sources = groupBy(
    files.map((file) => file.path).filter((file) => !isTest(file)),
    stemOf,
  );
  const anchorOf = (file: string) => (isTest(file) && nearest(file, sources.get(stemOf(file)) ?? [])) || file;
  const sets = [...groupBy(files, (file) => anchorOf(file.path))].sort(([a], [b]) => compareText(a, b));
  return [...groupBy(sets, ([anchor]) => path.dirname(anchor)).values()].map((folder) => folder.map(([, set]) => set));
}

export function isTest(file: string): boolean {
  return TEST_FOLDER.test(file) || TEST_AFFIX.test(path.parse(file).name);
}

function stemOf(file: string): string {
  return path.parse(file).name.replace(TEST_AFFIX, "");
}

/** The source whose folders have most names in common with the test's. */
function nearest(test: string, sources: readonly string[]): string | undefined {
  const folders = new Set(test.split("/").slice(0, -1));
  const shared = sources.map((source) => source.split("/").filter((name) => folders.has(name)).length);
  return sources[shared.indexOf(Math.max(...shared))];
}
