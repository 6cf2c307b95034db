import path from "node:path";
import { findExecutable } from "../support/executable.ts";
import { readFileEnd } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { runProcess } from "../support/run-process.ts";
import { withTempFolder } from "../support/temp-folder.ts";
import { agentEnvironment } from "./environment.ts";
import { VENDORS } from "./presets.ts";

const VERSION_SECONDS = 30;

/** The presets whose CLI is on PATH. One that shares its name with another program is asked for its version. */
export async function findInstalledVendors(host: Host): Promise<string[]> {
  const installed: string[] = [];
  for (const [preset, { versionSays }] of VENDORS) {
    const program = findExecutable(preset, host.env);
    if (program && (!versionSays || (await askVersion(preset, program, host)).includes(versionSays)))
      installed.push(preset);
  }
  host.signal.throwIfAborted();
  return installed;
}

function askVersion(preset: string, program: string, { env, signal }: Host): Promise<string> {
  return withTempFolder(async (cwd) => {
    const file = path.join(cwd, "output");
    await runProcess({
      argv: [program, "--version"],
      cwd,
      env: agentEnvironment({ preset }, "read", env),
      stdoutFile: file,
      stderrFile: file,
      timeoutSeconds: VERSION_SECONDS,
      signal,
    });
    return signal.aborted ? "" : readFileEnd(file, 20_000);
  });
}
