import { spawn } from "node:child_process";
import { once } from "node:events";
import { findExecutable } from "../../../support/executable.ts";
import type { Host } from "../../../support/host.ts";

// On Linux "open" can be another program altogether. wslview hands a file to Windows.
const OPENERS = process.platform === "darwin" ? ["open"] : ["wslview", "xdg-open"];

/** Shows a file in the user's browser, which outlives us. `file` is absolute, so it cannot be read as an option. */
export async function openPage(file: string, { env, notify }: Host): Promise<void> {
  const opener = OPENERS.map((name) => findExecutable(name, env)).find(Boolean);
  if (!opener) return notify(`There is no ${OPENERS.at(-1)} on PATH. Open ${file} in a browser yourself.`);
  const child = spawn(opener, [file], { env, stdio: "ignore", detached: true });
  await once(child, "spawn");
  child.unref();
}
