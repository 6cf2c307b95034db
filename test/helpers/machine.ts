import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { findExecutable } from "../../src/support/executable.ts";
import { removeTree } from "../../src/support/files.ts";

const TOOLS =
  "git sh bash env cat sleep touch chmod mkdir rm cp mv ls grep sed head tail tr dirname uname setsid yes ssh-keygen";

const pathsOf = (tools: readonly string[]) => tools.flatMap((tool) => findExecutable(tool, process.env) ?? []);
const TOOL_PATHS = pathsOf(TOOLS.split(" "));

/** A throw-away home, temporary folder and PATH, so that no test can find a real CLI, login or configuration. */
export interface Machine {
  folder: string;
  home: string;
  /** The only folder on PATH. */
  bin: string;
  env: Record<string, string>;
}

/** It is removed when the test ends. `sandbox` puts bubblewrap on its PATH. */
export function makeMachine({ sandbox = false } = {}): Machine {
  // The sandbox hides all of /tmp, which would make it pointless to test that it hides a home folder there.
  const folder = fs.realpathSync(fs.mkdtempSync(`${sandbox ? "/var/tmp" : "/tmp"}/spar-test-`));
  onTestFinished(() => removeTree(folder));
  const [home = "", bin = "", tmp = ""] = ["home", "bin", "tmp"].map((name) => path.join(folder, name));
  for (const each of [home, bin, tmp]) fs.mkdirSync(each);
  fs.symlinkSync(process.execPath, path.join(bin, "node"));
  for (const real of [...TOOL_PATHS, ...(sandbox ? pathsOf(["bwrap"]) : [])])
    fs.symlinkSync(real, path.join(bin, path.basename(real)));
  fs.writeFileSync(
    path.join(home, ".gitconfig"),
    "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n[core]\nfsync = none\n",
  );
  const env = {
    PATH: bin,
    HOME: home,
    XDG_CONFIG_HOME: path.join(home, ".config"),
    TMPDIR: tmp,
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
  };
  return { folder, home, bin, env };
}

/** For `skipIf`: whether tests that need something have to be skipped. In CI nothing may be missing. */
export function lacks(what: string, isPresent: boolean): boolean {
  if (!isPresent && process.env.CI === "true") throw new Error(`${what} is missing, and CI must not skip its tests.`);
  return !isPresent;
}

export function lacksSandbox(): boolean {
  // bubblewrap exists only on Linux, so elsewhere not even CI can have it.
  if (process.platform !== "linux") return true;
  const probe = spawnSync("bwrap", ["--ro-bind", "/", "/", "--proc", "/proc", "--unshare-pid", "/bin/true"]);
  return lacks("A working bubblewrap", probe.status === 0);
}
