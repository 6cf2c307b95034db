import fs from "node:fs";
import path from "node:path";
import { groupBy } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import type { Environment } from "../support/host.ts";
import { withTempFolder } from "../support/temp-folder.ts";
import type { Repo } from "./repository.ts";
import { git, gitFailure, tryGit } from "./runner.ts";

export interface NewCommit {
  /** Contents by path. A path has at most one folder. */
  files: ReadonlyMap<string, string>;
  message: string;
  parent?: string;
  /** With the user's SSH key. */
  sign: boolean;
}

/** Makes a commit that no ref points to, without the index or the working tree. */
export async function commitFiles(repo: Repo, { files, message, parent, sign }: NewCommit): Promise<string> {
  const [tree, env] = await Promise.all([writeTree(repo, files), identityOf(repo)]);
  const options = [sign ? "-S" : "--no-gpg-sign", ...(parent ? ["-p", parent] : [])];
  const args = ["-c", "gpg.format=ssh", "-c", "i18n.commitEncoding=UTF-8", "commit-tree", ...options, tree];
  const result = await tryGit(repo, args, { input: `${message}\n`, env });
  if (result.exitCode === 0) return result.stdout.toString().trim();
  if (!sign) throw gitFailure(args, result);
  throw new Refusal(`git could not sign the records: ${result.stderr}`, {
    hint: "Name your SSH key with: git config user.signingkey ~/.ssh/id_ed25519.pub",
  });
}

async function writeTree(repo: Repo, files: NewCommit["files"]): Promise<string> {
  const blobs = await writeBlobs(repo, [...files.values()]);
  const entries = [...files.keys()].map((file, index) => ({
    folder: path.dirname(file),
    line: `100644 blob ${blobs[index]}\t${path.basename(file)}\0`,
  }));
  const listings = new Map(
    [...groupBy(entries, ({ folder }) => folder)].map(([name, own]) => [name, own.map(({ line }) => line).join("")]),
  );
  const folders = [...listings.keys()].filter((name) => name !== ".");
  const input = folders.map((name) => `${listings.get(name)}\0`).join("");
  const trees = (await git(repo, ["mktree", "-z", "--batch"], { input })).split("\n");
  const folderLines = folders.map((name, index) => `040000 tree ${trees[index]}\t${name}\0`);
  return git(repo, ["mktree", "-z"], { input: [listings.get("."), ...folderLines].join("") });
}

function writeBlobs(repo: Repo, contents: readonly string[]): Promise<string[]> {
  return withTempFolder(async (folder) => {
    const files = contents.map((content, index) => {
      const file = path.join(folder, String(index));
      fs.writeFileSync(file, content);
      return `${file}\n`;
    });
    const ids = await git(repo, ["hash-object", "-w", "--no-filters", "--stdin-paths"], { input: files.join("") });
    return ids.split("\n");
  });
}

/** A CI runner has no name configured. git would then fail, or publish the machine's host name. */
async function identityOf(repo: Repo): Promise<Environment> {
  const { exitCode } = await tryGit(repo, ["-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"]);
  return exitCode === 0 ? {} : sparIdentity();
}

/** The variables that make spar a commit's author and committer. */
export function sparIdentity(more: { DATE?: string } = {}): Environment {
  const fields = Object.entries({ NAME: "spar", EMAIL: "spar@localhost", ...more });
  return Object.fromEntries(
    fields.flatMap(([key, value]) => ["AUTHOR", "COMMITTER"].map((role) => [`GIT_${role}_${key}`, value])),
  );
}
