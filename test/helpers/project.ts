import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { stringify } from "smol-toml";
import type { RunOutput, Status } from "../../src/formats/schemas/command-output.ts";
import type { ReviewerEntry, UserFile } from "../../src/formats/schemas/config-files.ts";
import type { Gate } from "../../src/formats/schemas/gate.ts";
import type { Round } from "../../src/formats/schemas/round.ts";
import { sha256 } from "../../src/support/hash.ts";
import type { Host } from "../../src/support/host.ts";
import { type Finished, type Started, startExecutable } from "./executable.ts";
import { type Machine, makeMachine } from "./machine.ts";
import { reviewer } from "./reviewers.ts";

/** Contents by path. Null deletes a file. */
export type Files = Record<string, string | Buffer | null>;

export const BUGGY = { "app.js": "export const add = (a, b) => a - b; // BUG: add subtracts\n" };
export const FIXED = { "app.js": "export const add = (a, b) => a + b;\n" };
export const SERIES = "docs/reviews/feature";

export interface ProjectOptions {
  /** The first commit, on main. */
  base?: Files;
  /** One commit on the branch `feature`. With null the project stays on main. */
  change?: Files | null;
  reviewers?: ReviewerEntry[];
  sandbox?: boolean;
}

/** A real repository with a feature branch, on a machine of its own, with one fixture reviewer named `a`. */
export function makeProject({
  base,
  change = FIXED,
  reviewers = [reviewer("a")],
  sandbox,
}: ProjectOptions = {}): Project {
  const project = new Project(makeMachine({ sandbox }), "repo");
  project.configure({ reviewers });
  project.git("init", "--quiet", "--template=");
  project.commit({ "app.js": "export {};\n", ...base });
  if (change) {
    project.git("switch", "--quiet", "--create", "feature");
    project.commit(change);
  }
  return project;
}

/** A working tree on a test machine. */
export class Project {
  readonly machine: Machine;
  readonly root: string;
  /** What every command gets. A test may add to it. */
  readonly env: Record<string, string>;

  constructor(machine: Machine, name: string) {
    this.machine = machine;
    this.root = path.join(machine.folder, name);
    this.env = { ...machine.env };
    fs.mkdirSync(this.root, { recursive: true });
  }

  /** For calling the layers below the CLI in the test's own process, which is much faster. */
  get host(): Host {
    return {
      cwd: this.root,
      env: this.env,
      home: this.machine.home,
      signal: new AbortController().signal,
      notify: () => {},
    };
  }

  get configFile(): string {
    return path.join(this.machine.home, ".config/jaekit/spar.toml");
  }

  path(file: string): string {
    return path.resolve(this.root, file);
  }

  /** A path on the machine, outside the repository. */
  outside(file: string): string {
    return path.join(this.machine.folder, file);
  }

  write(files: Files): void {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
      if (content === null) fs.rmSync(this.path(name));
      else fs.writeFileSync(this.path(name), content);
    }
  }

  read(file: string): string {
    return fs.readFileSync(this.path(file), "utf8");
  }

  exists(file: string): boolean {
    return fs.existsSync(this.path(file));
  }

  /** Writes the user's configuration. */
  configure(config: UserFile | string | Buffer): void {
    this.write({
      [this.configFile]: typeof config === "string" || Buffer.isBuffer(config) ? config : stringify(config),
    });
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.root, env: this.env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** Commits everything, and returns the commit's id. */
  commit(files: Files = {}): string {
    this.write(files);
    this.git("add", "--all");
    this.git("commit", "--quiet", "--allow-empty", "--message", `Change ${Object.keys(files).slice(0, 3).join(", ")}`);
    return this.head();
  }

  /** Read from the files where that is simple, because the suite's time goes into starting processes. */
  private head(): string {
    const ref = this.exists(".git/HEAD") ? /^ref: (.*)/.exec(this.read(".git/HEAD"))?.[1] : undefined;
    return ref && this.exists(`.git/${ref}`) ? this.read(`.git/${ref}`).trim() : this.git("rev-parse", "HEAD");
  }

  start(args: readonly string[], { executable = "spar", input = "", cwd = "." } = {}): Started {
    return startExecutable(executable, args, { cwd: this.path(cwd), env: this.env, input });
  }

  spar(...args: string[]): Promise<Finished> {
    return this.start(args).finished;
  }

  /** Like `spar`, but a failure fails the test. */
  async ok(...args: string[]): Promise<Finished> {
    const result = await this.spar(...args);
    if (result.exitCode !== 0)
      throw new Error(`spar ${args.join(" ")} exited ${result.exitCode}:\n${result.stdout}${result.stderr}`);
    return result;
  }

  run(...args: string[]): Promise<RunOutput> {
    return this.json("run", ...args);
  }

  gate(...args: string[]): Promise<Gate> {
    return this.json("gate", ...args);
  }

  status(...args: string[]): Promise<Status> {
    return this.json("status", ...args);
  }

  async json<T>(...args: string[]): Promise<T> {
    const { stdout, stderr, exitCode } = await this.spar(...args, "--json");
    if (!stdout) throw new Error(`spar ${args.join(" ")} exited ${exitCode}:\n${stderr}`);
    return JSON.parse(stdout);
  }

  /** round.json of a round of the feature branch, or of any round by its absolute path. */
  round(name: string): Round {
    return JSON.parse(this.read(path.resolve(this.path(SERIES), name, "round.json")));
  }

  packet(name: string): string {
    return this.read(path.resolve(this.path(SERIES), name, "packet.md"));
  }

  /** Without this, records that a test removes or rewrites by hand come back. */
  dropBackups(): void {
    fs.rmSync(this.path(".git/spar"), { recursive: true, force: true });
  }

  /** Every name and content on the machine, to show that a command wrote nothing. */
  fingerprint(): string[] {
    return fs
      .readdirSync(this.machine.folder, { recursive: true, withFileTypes: true })
      .map((entry) => ({ entry, file: path.join(entry.parentPath, entry.name) }))
      .map(({ entry, file }) => (entry.isFile() ? `${file} ${sha256(fs.readFileSync(file))}` : file))
      .sort();
  }
}
