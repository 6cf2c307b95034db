import fs from "node:fs";
import path from "node:path";
import type { Machine } from "./machine.ts";
import type { Project } from "./project.ts";

/** Makes bubblewrap refuse another inside it, as Ubuntu's AppArmor profile does. */
export function forbidNestedSandbox({ bin }: Machine): void {
  const onPath = path.join(bin, "bwrap");
  const real = fs.realpathSync(onPath);
  fs.rmSync(onPath);
  fs.writeFileSync(onPath, `#!/bin/sh\nexec ${real} --unshare-user --disable-userns "$@"\n`, { mode: 0o755 });
}

/** Puts every tool on PATH the way that fnm does: through a symlink in $XDG_RUNTIME_DIR. */
export function useFnm(project: Project): void {
  const link = project.outside("run/fnm_multishells/1_1");
  fs.mkdirSync(path.dirname(link), { recursive: true });
  fs.symlinkSync(project.machine.folder, link);
  Object.assign(project.env, { XDG_RUNTIME_DIR: project.outside("run"), PATH: path.join(link, "bin") });
}
