import fs from "node:fs";
import path from "node:path";
import { findCommit } from "../../git/commits.ts";
import type { Repo } from "../../git/repository.ts";
import { listTree } from "../../git/trees.ts";
import { screenSnapshot } from "../../git/withheld/screen.ts";
import { compareText, unique } from "../../support/collections.ts";
import { listFolder } from "../../support/files.ts";
import { sha256 } from "../../support/hash.ts";
import { inRepository, type Project } from "./project.ts";
import { STATE_PATHS } from "./state/paths.ts";

/** The kind of each file and a digest of its content, by path. */
export type Listing = ReadonlyMap<string, string>;

/** Everything but the state files. */
export interface Product {
  digest: string;
  files: Listing;
  /** With the state files. */
  everything: Listing;
  /** The git tree that holds `everything`. */
  tree?: string;
}

const REMEMBERED_TREES = 8;
const recentProducts = new WeakMap<Project, Product[]>();

// Outside git there is no ignore file to go by.
const UNWALKED = new Set([".git", "node_modules", "__pycache__", ".pytest_cache", ".venv"]);

export async function readProduct(project: Project): Promise<Product> {
  const { repo, root } = project;
  if (!repo) return productOf(project, new Map(walk(root, "")));
  return productInTree(project, repo, (await screenSnapshot(repo, "worktree")).tree);
}

/** Undefined if there is no such commit. */
export async function productAt(project: Project, revision: string): Promise<Product | undefined> {
  const commit = project.repo && (await findCommit(project.repo, revision));
  return project.repo && commit && productInTree(project, project.repo, commit.tree);
}

export function statePaths(project: Project): string[] {
  return STATE_PATHS.map((name) => inRepository(project, name));
}

export function isStatePath({ prefix }: Project, file: string): boolean {
  return STATE_PATHS.some((name) => isAtOrBelow(prefix ? `${prefix}/${name}` : name, file));
}

export function changedPaths(before: Listing, after: Listing): string[] {
  return unique([...before.keys(), ...after.keys()]).filter((file) => before.get(file) !== after.get(file));
}

export function digestListing(files: Iterable<[string, string]>): string {
  const entries = [...files].sort(([a], [b]) => compareText(a, b));
  return sha256(entries.map(([file, content]) => `${file}\0${content}\0`).join(""));
}

export function isAtOrBelow(folder: string, file: string): boolean {
  return file === folder || file.startsWith(`${folder}/`);
}

/** The trees that were used last are remembered, because each iteration asks about the same few. */
export async function productInTree(project: Project, repo: Repo, tree: string): Promise<Product> {
  const recent = recentProducts.get(project) ?? [];
  const product = recent.find((each) => each.tree === tree) ?? productOf(project, await listingOf(repo, tree), tree);
  recentProducts.set(project, unique([product, ...recent]).slice(0, REMEMBERED_TREES));
  return product;
}

async function listingOf(repo: Repo, tree: string): Promise<Listing> {
  return new Map((await listTree(repo, tree)).map(({ path, kind, id }) => [path, `${kind} ${id}`]));
}

function productOf(project: Project, everything: Listing, tree?: string): Product {
  const files = new Map([...everything].filter(([file]) => !isStatePath(project, file)));
  return { digest: digestListing(files), files, everything, tree };
}

function walk(root: string, folder: string): [string, string][] {
  return listFolder(path.join(root, folder)).flatMap((entry): [string, string][] => {
    const name = path.join(folder, entry.name);
    if (entry.isDirectory()) return UNWALKED.has(entry.name) ? [] : walk(root, name);
    if (entry.isSymbolicLink()) return [[name, `symlink ${fs.readlinkSync(path.join(root, name))}`]];
    return entry.isFile() ? [[name, `file ${sha256(fs.readFileSync(path.join(root, name)))}`]] : [];
  });
}
