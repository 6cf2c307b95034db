import fs from "node:fs";
import path from "node:path";
import { unique } from "../../support/collections.ts";
import type { SandboxPlan } from "./sandbox.ts";

export const ISOLATION_ARGUMENTS = [
  ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
  // Without its own pid namespace, a grandchild would survive the sandbox's end.
  ...["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
];

export const AS_NOBODY = ["--unshare-user", "--uid", "65534", "--gid", "65534"];

type Access = "scratch" | "hidden" | "readable" | "writable";

interface Mount {
  access: Access;
  /** Free of symlinks. */
  target: string;
  isFolder: boolean;
}

/** The arguments of `bwrap` up to the command. The rule for the deepest path wins. */
export function bubblewrapArguments(plan: SandboxPlan): string[] {
  const mounts: Mount[] = [];
  for (const mount of wantedMounts(plan)) {
    if (changesAccess(mount, enclosingAccess(mounts, mount.target))) mounts.push(mount);
  }
  return [
    ...ISOLATION_ARGUMENTS,
    ...mounts.flatMap(mountArguments),
    ...unique([...plan.readable, ...plan.writable]).flatMap((named) => restoreSymlink(named, mounts)),
    // Only now, because the mounts above needed places to be made for them inside the hidden folders.
    ...mounts
      .filter((mount) => mount.access === "hidden" && mount.isFolder)
      .flatMap(({ target }) => ["--remount-ro", target]),
    ...(plan.appearsAsNobody ? AS_NOBODY : []),
    ...(plan.network ? [] : ["--unshare-net"]),
    ...["--chdir", plan.cwd, "--"],
  ];
}

/** Parents first. Where one path has several rules, the last of `Access` counts. */
function wantedMounts(plan: SandboxPlan): Mount[] {
  const byTarget = new Map<string, Mount>();
  for (const access of ["hidden", "scratch", "readable", "writable"] as const) {
    for (const target of plan[access].map(realPath)) {
      if (target && target !== "/")
        byTarget.set(target, { access, target, isFolder: fs.statSync(target).isDirectory() });
    }
  }
  return [...byTarget.values()].sort((a, b) => a.target.length - b.target.length);
}

function enclosingAccess(mounts: readonly Mount[], target: string): Access {
  return mounts.findLast((mount) => `${target}/`.startsWith(`${mount.target}/`))?.access ?? "readable";
}

function changesAccess({ access }: Mount, around: Access): boolean {
  return access === "hidden" ? !isInvisible(around) : access !== around || access === "scratch";
}

function isInvisible(access: Access): boolean {
  return access === "hidden" || access === "scratch";
}

function mountArguments({ access, target, isFolder }: Mount): string[] {
  if (!isInvisible(access)) return [access === "writable" ? "--bind" : "--ro-bind", target, target];
  // Only a device mount reads as empty. Otherwise it cannot be opened, and git stops at such a file in its configuration.
  return isFolder ? ["--tmpfs", target] : ["--dev-bind", "/dev/null", target];
}

/** A path that leads through a symlink in a hidden folder has to lead to the same place inside. */
function restoreSymlink(named: string, mounts: readonly Mount[]): string[] {
  const target = realPath(named);
  if (!target || target === named) return [];
  const link = path.join(realPath(path.dirname(named)) ?? "/", path.basename(named));
  const places = unique([named, link]).filter(
    (place) => place !== target && isInvisible(enclosingAccess(mounts, place)),
  );
  return places.flatMap((place) => ["--symlink", target, place]);
}

export function realPath(target: string): string | undefined {
  try {
    return path.isAbsolute(target) && fs.existsSync(target) ? fs.realpathSync.native(target) : undefined;
  } catch {
    // What this user cannot reach needs no rule.
    return undefined;
  }
}
