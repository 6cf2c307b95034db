import { groupBy } from "../../support/collections.ts";
import { matchGlobs } from "../../support/glob.ts";
import { digestListing, isAtOrBelow, type Product, productAt } from "./product.ts";
import { inRepository, type Project } from "./project.ts";
import type { InventoryRow } from "./state/plan.ts";

// Long enough to stay unambiguous in a large repository.
const MARK_LENGTH = 10;

/** What follows `swept at`: the commit, or outside git a digest of the row's files. */
export function sweepMark(project: Project, row: InventoryRow, product: Product, head?: string): string {
  return (head ?? digestScope(project, row, product)).slice(0, MARK_LENGTH);
}

/** The swept rows whose files have changed since, or whose sweep cannot be placed. */
export async function findStaleRows(
  project: Project,
  rows: readonly InventoryRow[],
  product: Product,
): Promise<InventoryRow[]> {
  const swept = rows.filter(({ state }) => state === "swept");
  if (!project.repo) return swept.filter((row) => row.sweptAt !== sweepMark(project, row, product));
  const stale: InventoryRow[] = [];
  for (const [commit, group] of groupBy(swept, ({ sweptAt }) => sweptAt)) {
    const then = commit === undefined ? undefined : await productAt(project, commit);
    stale.push(
      ...group.filter((row) => !then || digestScope(project, row, then) !== digestScope(project, row, product)),
    );
  }
  return stale;
}

/** Tells whether a row names a file of the repository. */
export function matchRow(project: Project, { scope }: InventoryRow): (file: string) => boolean {
  const names = [...scope.split(","), ...scope.split(/[\s,;]+/)]
    .map((name) => name.trim().replace(/^`|`$/g, ""))
    .filter(Boolean)
    .map((name) => inRepository(project, name).replace(/\/$/, ""));
  const matchesGlob = matchGlobs(names.filter((name) => /[*?]/.test(name)));
  return (file) => names.some((name) => name === "." || isAtOrBelow(name, file)) || matchesGlob(file);
}

/** A digest of a row's files. If it names none, that of the whole product, so that a misspelt row goes stale too. */
function digestScope(project: Project, row: InventoryRow, product: Product): string {
  const isNamed = matchRow(project, row);
  const files = [...product.files].filter(([file]) => isNamed(file));
  return files.length === 0 ? product.digest : digestListing(files);
}
