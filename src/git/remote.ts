import { randomUUID } from "node:crypto";
import { Refusal } from "../support/errors.ts";
import { quote } from "../support/wording.ts";
import { findRefIn, readRef, tipsIn } from "./refs.ts";
import type { Repo } from "./repository.ts";
import { git, gitFailure, tryGit } from "./runner.ts";

export interface RemoteRef {
  /** A remote's name, or a URL. */
  remote: string;
  ref: string;
}

export const FETCH_NOTHING_ELSE = [
  "--no-tags",
  "--no-recurse-submodules",
  "--no-write-fetch-head",
  "--no-auto-maintenance",
  "--refmap=",
];

// A pre-push hook checks code, and records hold none.
const PUSH = ["push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"];

export async function listRemotes(repo: Repo): Promise<string[]> {
  return (await git(repo, ["remote"])).split("\n").filter(Boolean);
}

export async function findDefaultRemote(repo: Repo): Promise<string> {
  return defaultRemoteOf(await listRemotes(repo));
}

/** `origin`, unless the repository's only remote has another name. */
export function defaultRemoteOf([only, other]: readonly string[]): string {
  return only && other === undefined ? only : "origin";
}

/** The same repository, where git, ssh and the credential manager fail rather than ask. Stored logins still work. */
export function withoutPrompts(repo: Repo): Repo {
  const ssh = { SSH_ASKPASS: "false", SSH_ASKPASS_REQUIRE: "force" };
  return { ...repo, env: { ...repo.env, ...ssh, GIT_TERMINAL_PROMPT: "0", GIT_ASKPASS: "", GCM_INTERACTIVE: "never" } };
}

/** Fetches what the ref points to, and returns its id. No local ref moves. Undefined if the remote lacks the ref. */
export async function fetchTip(repo: Repo, target: RemoteRef): Promise<string | undefined> {
  const [tip, known] = await Promise.all([findTip(repo, target), readRef(repo, target.ref)]);
  if (tip && tip !== known)
    await git(repo, ["fetch", "--quiet", ...FETCH_NOTHING_ELSE, "--", target.remote, target.ref]);
  return tip;
}

/** Moves the ref on from `tip`, and never by force. False if someone else was quicker. */
export async function pushCommit(
  repo: Repo,
  target: RemoteRef,
  commit: string,
  tip: string | undefined,
): Promise<boolean> {
  const refspec = `${commit}:${target.ref}`;
  const args = [...PUSH, "--", target.remote, refspec];
  const result = await tryGit(repo, args);
  if (result.exitCode === 0) return true;
  if (/\.lock': File exists/.test(result.stderr) || (await findTip(repo, target)) !== tip) return false;
  throw gitFailure(args, result);
}

/** What git says if the remote lets us push nothing at all. It asks by deleting a ref that does not exist. */
export async function findPushProblem(repo: Repo, remote: string): Promise<string | undefined> {
  const target = ["--", remote, `:refs/spar-probe/${randomUUID()}`];
  const handshake = await tryGit(withoutPrompts(repo), [...PUSH, "--dry-run", ...target]);
  if (handshake.exitCode !== 0) return handshake.stderr;
  // Gitea refuses a reader only in its hooks, which a dry run does not reach. Any other objection is to the deletion.
  const { exitCode, stderr } = await tryGit(withoutPrompts(repo), [...PUSH, ...target]);
  return exitCode !== 0 && /permission denied/i.test(stderr) ? stderr : undefined;
}

/** The rest of the name of each of the remote's refs that starts with `prefix`. */
export async function listRemoteRefs(repo: Repo, remote: string, prefix: string): Promise<string[]> {
  const refs = (await askRemote(repo, remote, `${prefix}*`)).map((line) => line.split("\t")[1] ?? "");
  return refs.filter((ref) => ref.startsWith(prefix)).map((ref) => ref.slice(prefix.length));
}

/** The id that each of the remote's refs under `prefix` points to, by the ref's full name. */
export async function listRemoteTips(repo: Repo, remote: string, prefix: string): Promise<Map<string, string>> {
  return tipsIn(await askRemote(repo, remote, `${prefix}*`), prefix);
}

/** One fetch for all of them, with their content even in a partial clone. No local ref moves. */
export async function fetchTips(repo: Repo, remote: string, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  const args = ["fetch", "--quiet", "--no-filter", "--stdin", ...FETCH_NOTHING_ELSE, "--", remote];
  await git(repo, args, { input: `${ids.join("\n")}\n` });
}

async function findTip(repo: Repo, { remote, ref }: RemoteRef): Promise<string | undefined> {
  return findRefIn(await askRemote(repo, remote, ref), ref);
}

async function askRemote(repo: Repo, remote: string, pattern: string): Promise<string[]> {
  const { exitCode, stdout, stderr } = await tryGit(repo, ["ls-remote", "--", remote, pattern]);
  if (exitCode !== 0) {
    throw new Refusal(`git cannot read the remote ${quote(remote)}: ${stderr}`, {
      hint: 'Check that "git fetch" works, or name another remote with --remote.',
    });
  }
  return stdout.toString().split("\n");
}
