import { compareText, unique } from "../../support/collections.ts";
import { literalGlob, matchGlobs } from "../../support/glob.ts";

const MAX_FOLDERS = 30;
const TEST_FOLDER = /^(tests?|Tests|__tests__)$/;
const FOREIGN_FOLDER = /(^|\/)(node_modules|vendor|third_party)\//;
const MANIFEST =
  /(?<=^|\/)(package\.json|Cargo\.toml|pyproject\.toml|setup\.py|go\.mod|pom\.xml|build\.gradle(\.kts)?|composer\.json|mix\.exs|Gemfile|Package\.swift)$/;
/** Endings that only a test runner looks for. Python's test_*.py is not among them, as products have such files too. */
const TEST_ENDING = /(_test\.go|_spec\.rb|\.(test|spec)\.[cm]?[jt]sx?)$/;

/**
 * Globs for the tests among a repository's files. Most findings in a check path do not block, so a test that is missed
 * costs little and product code that is taken for one costs much. A folder's name alone is therefore not enough.
 */
export function guessCheckPaths(trackedFiles: readonly string[]): string[] {
  const files = trackedFiles.filter((file) => !FOREIGN_FOLDER.test(file));
  const packages = new Set(files.filter((file) => MANIFEST.test(file)).map((file) => file.replace(MANIFEST, "")));
  const folders = unique(files.flatMap((file) => findTestFolder(file, packages) ?? []))
    .sort((a, b) => a.split("/").length - b.split("/").length || compareText(a, b))
    .slice(0, MAX_FOLDERS)
    .map((folder) => `${literalGlob(folder)}**`);
  const isCovered = matchGlobs(folders);
  const endings = files.flatMap(
    (file) =>
      TEST_ENDING.exec(file)
        ?.slice(0, 1)
        .filter(() => !isCovered(file)) ?? [],
  );
  return [...folders, ...unique(endings.map((ending) => `**/*${ending}`)).sort(compareText)];
}

/** A test folder lies at the top of the repository or of a package. Folders end in a slash here, and the top is "". */
function findTestFolder(file: string, packages: ReadonlySet<string>): string | undefined {
  let parent = "";
  for (const name of file.split("/").slice(0, -1)) {
    const folder = `${parent}${name}/`;
    const isAtTop = parent === "" || packages.has(parent);
    if (isAtTop && TEST_FOLDER.test(name) && !packages.has(folder)) return folder;
    // Where Maven and Gradle keep tests.
    if (isAtTop && ["java", "kotlin", "scala"].some((language) => file.startsWith(`${parent}src/test/${language}/`)))
      return `${parent}src/test/`;
    parent = folder;
  }
  return undefined;
}
