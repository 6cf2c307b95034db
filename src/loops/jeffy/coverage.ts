import path from "node:path";
import { groupBy, unique } from "../../support/collections.ts";
import { describePaths } from "../shared/wording.ts";
import { matchRow } from "./inventory.ts";
import { isAtOrBelow, type Product } from "./product.ts";
import { inRepository, type Project } from "./project.ts";
import { addRows, type InventoryRow, readPlan } from "./state/plan.ts";

const CODE =
  /\.([cm]?[jt]sx?|vue|svelte|py|rb|php|pl|lua|go|rs|zig|c|cc|cpp|cxx|cs|java|kt|scala|clj|swift|dart|exs?|erl|hs|ml|jl|r|sh|bash|ps1)$/i;
const SUPPORTING_FOLDER =
  /(^|\/)(\.[^/]+|_*(tests?|specs?|mocks)_*|test-d|testdata|e2e|fixtures|bench(es|marks?)?|examples?|docs?|scripts|vendor|third_party|node_modules|dist|build)\//i;
const SUPPORTING_FILE = /(^|[/._-])(tests?|spec|conftest)[._-][^/]*$|\.(config|d|min)\.\w+$|(^|\/)\.[^/]+$/i;

// What counts as source is a guess from names, so a few files in no row are only reported.
const TOLERATED_FILES = 2;
const TOLERATED_SHARE = 0.1;

/** The plan with rows for the source files that its inventory leaves out, which would otherwise never be swept. */
export function completeInventory(project: Project, plan: string, product: Product): string {
  const { listed, unlisted } = findSources(project, readPlan(plan).rows, product);
  if (unlisted.length <= Math.max(TOLERATED_FILES, TOLERATED_SHARE * (listed.length + unlisted.length))) return plan;
  const listedFolders = new Set(listed.flatMap(placesOf));
  const places = unique(unlisted.map((file) => placesOf(file).find((place) => !listedFolders.has(place)) ?? file));
  const groups = [...groupBy(places, (place) => path.dirname(place)).values()];
  return addRows(
    plan,
    groups.map((paths) => ({ name: describePaths(paths, 1), paths })),
  );
}

/** The project's source files, relative to it, by whether a row names them. None while there is no inventory. */
export function findSources(project: Project, rows: readonly InventoryRow[], { files }: Product) {
  const { prefix } = project;
  const sources = (rows.length > 0 ? [...files.keys()] : [])
    .filter((file) => prefix === "" || isAtOrBelow(prefix, file))
    .map((file) => file.slice(prefix ? prefix.length + 1 : 0))
    .filter((file) => CODE.test(file) && !SUPPORTING_FOLDER.test(file) && !SUPPORTING_FILE.test(file));
  // The original jeffy-loop's rows do not say which files they stand for.
  const matchers = rows.map((row) => matchRow(project, { ...row, scope: row.scope || "." }));
  const byRow = groupBy(sources, (file) => matchers.some((isNamed) => isNamed(inRepository(project, file))));
  return { listed: byRow.get(true) ?? [], unlisted: byRow.get(false) ?? [] };
}

/** A file's folders, the outermost first, and then the file. */
function placesOf(file: string): string[] {
  return file.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"));
}
