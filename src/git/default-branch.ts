import { findDefaultRemote } from "./remote.ts";
import type { Repo } from "./repository.ts";
import { askGit, git } from "./runner.ts";

const USUAL_NAMES = ["main", "master", "trunk", "develop"];
const REMOTES = "refs/remotes/";

/** A branch that changes go into, with the ids of its tips. */
export interface TargetBranch {
  name: string;
  local?: string;
  /** On the default remote. */
  remote?: string;
  remoteName?: string;
  /** The same branch in the repository that this one is a fork of. */
  upstream?: { name: string; tip: string };
}

interface Ref {
  id: string;
  /** What a symbolic ref points to. */
  target: string;
  /** The ref that a local branch pulls from. */
  tracks: string;
  isCheckedOut: boolean;
}

type Refs = ReadonlyMap<string, Ref>;

/** The branch that the remote's HEAD names, or else the first of the usual names that exists. */
export async function findDefaultBranch(repo: Repo): Promise<TargetBranch | undefined> {
  const refs = await listRefs(repo);
  const remote = await chooseRemote(repo, refs);
  const announced = refs.get(`${REMOTES}${remote}/HEAD`)?.target.replace(`${REMOTES}${remote}/`, "");
  // A clone of a working copy takes whichever branch was checked out there for origin/HEAD. A branch that is taken
  // for the default is not checked for coverage, so it gets that role only in a clone that could see the others.
  const isDoubtful = announced && !USUAL_NAMES.includes(announced) && refs.get(`refs/heads/${announced}`)?.isCheckedOut;
  const names = isDoubtful
    ? [...USUAL_NAMES, (await fetchesAllBranches(repo, remote)) ? announced : undefined]
    : [announced, ...USUAL_NAMES];
  return names
    .filter((name) => name !== undefined)
    .map((name) => ({
      name,
      local: refs.get(`refs/heads/${name}`)?.id,
      remote: refs.get(`${REMOTES}${remote}/${name}`)?.id,
      remoteName: `${remote}/${name}`,
      upstream: findUpstream(refs, name, remote),
    }))
    .find(({ local, remote }) => local ?? remote);
}

async function listRefs(repo: Repo): Promise<Refs> {
  const format = "--format=%(refname)%00%(objectname)%00%(symref)%00%(upstream)%00%(HEAD)";
  const lines = (await git(repo, ["for-each-ref", format, "refs/heads", REMOTES])).split("\n");
  return new Map(
    lines
      .map((line) => line.split("\0"))
      .map(([name = "", id = "", target = "", tracks = "", mark]) => [
        name,
        { id, target, tracks, isCheckedOut: mark === "*" },
      ]),
  );
}

/** git is asked only if the refs leave a doubt, which saves most runs a process. */
async function chooseRemote(repo: Repo, refs: Refs): Promise<string> {
  const hasRefsIn = (prefix: string) => [...refs.keys()].some((name) => name.startsWith(prefix));
  return hasRefsIn(REMOTES) && !hasRefsIn(`${REMOTES}origin/`) ? findDefaultRemote(repo) : "origin";
}

/**
 * Only the user's own set-up makes a remote the upstream: its name, or that the local branch pulls from it. Any other
 * remote may be a contributor's, whose `main` holds the very commits that are to be reviewed.
 */
function findUpstream(refs: Refs, branch: string, defaultRemote: string): TargetBranch["upstream"] {
  const tracked = refs.get(`refs/heads/${branch}`)?.tracks;
  const named = [`${REMOTES}upstream/${branch}`, refs.get(`${REMOTES}upstream/HEAD`)?.target];
  const ref = [...named, tracked?.endsWith(`/${branch}`) ? tracked : undefined].find(
    (name) => name?.startsWith(REMOTES) && !name.startsWith(`${REMOTES}${defaultRemote}/`) && refs.has(name),
  );
  const tip = ref && refs.get(ref)?.id;
  return ref && tip ? { name: ref.slice(REMOTES.length), tip } : undefined;
}

async function fetchesAllBranches(repo: Repo, remote: string): Promise<boolean> {
  return (await askGit(repo, ["config", "--get-all", `remote.${remote}.fetch`]))?.includes("*") ?? false;
}
