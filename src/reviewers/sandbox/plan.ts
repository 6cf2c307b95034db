import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import { unique } from "../../support/collections.ts";
import { findExecutable } from "../../support/executable.ts";
import { listFolder, makePrivateFolder } from "../../support/files.ts";
import type { Environment, Host } from "../../support/host.ts";
import { certificatePaths } from "../environment.ts";
import { FIRST_VENDORS, VENDORS } from "../presets.ts";
import type { Route } from "../routes/route.ts";
import { realPath } from "./bubblewrap-arguments.ts";
import type { SandboxPlan } from "./sandbox.ts";

// Only known places are hidden. The rest of the disk stays readable, and so does a secret that is kept there.
const SECRETS_IN_HOME = [
  ".ssh",
  ".aws",
  ".azure",
  ".gnupg",
  ".kube",
  ".docker",
  ".netrc",
  ".npmrc",
  ".pypirc",
  ".git-credentials",
  ".git-credential-cache",
  ".cache/git/credential",
  ".password-store",
  ".cargo/credentials.toml",
  ".local/share/keyrings",
];
const SECRETS_IN_CONFIG = ["gh", "glab-cli", "gcloud", "git/credentials"];
// A socket can be connected to through a read-only mount, and without a network.
const SOCKETS = [
  "/run/user",
  "/run/dbus",
  "/run/docker",
  "/run/docker.sock",
  "/var/run/docker.sock",
  "/run/containerd",
  "/run/podman",
  "/run/secrets",
];

export interface SandboxedRun {
  agent: ReviewerConfig;
  argv: readonly string[];
  cwd: string;
  /** The agent's output folder, and the files in it that are ours. */
  folder: string;
  ownFiles: readonly string[];
  /** The repository, the records and git's credentials. */
  privatePaths: readonly string[];
  route: Route;
}

/** What one reviewer may see and change. */
export function planSandbox(
  { agent, argv, cwd, folder, ownFiles, privatePaths, route }: SandboxedRun,
  host: Host,
): SandboxPlan {
  const vendor = VENDORS.get(agent.preset);
  const ownState = vendor?.statePaths(host) ?? [];
  // codex and gemini fail if they cannot write there, and could not make the folder from inside.
  if (ownState[0]) makePrivateFolder(ownState[0]);
  const othersState = [...(vendor ? VENDORS : FIRST_VENDORS).values()]
    .filter((other) => other !== vendor)
    .flatMap((other) => [...other.statePaths(host), ...(other.settingsPaths?.(host) ?? [])]);
  return {
    cwd,
    network: agent.network ?? true,
    appearsAsNobody: vendor?.ownSandboxProbe !== undefined && nestsAsNobody(),
    scratch: ["/tmp", os.tmpdir()],
    hidden: [...privatePaths, ...othersState, ...secretPaths(host), ...checkoutTokens(host.env)],
    readable: [
      cwd,
      ...ownFiles,
      process.execPath,
      ...programFiles([...argv, findExecutable("node", host.env) ?? ""]),
      ...certificatePaths(route.env),
      ...(route.readable ?? []),
      ...(agent.readable ?? []),
    ],
    writable: [folder, ...ownState, ...(agent.writable ?? [])],
  };
}

/** Linux does not let a root without capabilities map itself into a nested user namespace. */
export function nestsAsNobody(): boolean {
  return process.getuid?.() === 0;
}

/** Adds the real place of each folder on PATH. fnm reaches its tools through a symlink in the hidden $XDG_RUNTIME_DIR. */
export function withResolvedPath(env: Environment): Environment {
  const folders = env.PATH?.split(path.delimiter).flatMap((folder) => unique([folder, realPath(folder) ?? folder]));
  return { ...env, PATH: folders?.join(path.delimiter) };
}

/** actions/checkout leaves a file for every repository of the job, and this one's configuration names only its own. */
function checkoutTokens({ RUNNER_TEMP: folder }: Environment): string[] {
  if (!folder) return [];
  return listFolder(folder).flatMap(({ name }) => (name.startsWith("git-credentials-") ? path.join(folder, name) : []));
}

function secretPaths({ home, env }: Host): string[] {
  const configFolders = [path.join(home, ".config"), env.XDG_CONFIG_HOME ?? ""];
  return [
    ...SECRETS_IN_HOME.map((name) => path.join(home, name)),
    ...configFolders.flatMap((folder) => SECRETS_IN_CONFIG.map((name) => path.join(folder, name))),
    ...SOCKETS,
    ...[
      env.SSH_AUTH_SOCK,
      env.XDG_RUNTIME_DIR,
      env.GNUPGHOME,
      env.GH_CONFIG_DIR,
      env.DOCKER_HOST?.replace("unix://", ""),
    ].filter((value) => value !== undefined),
  ];
}

/** The executable and the files that its arguments name, with the npm packages that they are part of. */
function programFiles(argv: readonly string[]): string[] {
  return argv
    .map((word) => word.replace(/^--?[\w-]+=/, ""))
    .filter((word) => path.isAbsolute(word) && isFile(word))
    .flatMap((file) => [file, ...(/^.*?\/node_modules(?=\/)/.exec(fs.realpathSync(file)) ?? [])]);
}

function isFile(word: string): boolean {
  try {
    return fs.statSync(word).isFile();
  } catch {
    // Most arguments are no paths, and some are too long to be.
    return false;
  }
}
