import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { groupBy, isOneOf } from "./collections.ts";
import { errorCode } from "./errors.ts";
import { readFileIfExists } from "./files.ts";
import { sha256 } from "./hash.ts";

/** Names a process as `<pid>-<start>`, so that a later process with the same pid is not taken for it. */
export function identifyProcess(pid: number = process.pid): string {
  return `${pid}-${startMark(pid) ?? "gone"}`;
}

export function isProcessAlive(identity: string): boolean {
  const pid = Number.parseInt(identity, 10);
  return pid > 0 && !identity.endsWith("-gone") && identifyProcess(pid) === identity;
}

/** A process and all that it has started, at any depth. */
export function listProcessTree(pid: number): number[] {
  const pairs =
    process.platform === "linux"
      ? fs.readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) ? [[name, statFields(name)[1]]] : []))
      : ps("-A", "-o", "pid=,ppid=")
          .split("\n")
          .map((line) => line.trim().split(/ +/));
  const children = groupBy(pairs, ([, parent]) => Number(parent));
  const tree = new Set([pid]);
  for (const member of tree) for (const [child] of children.get(member) ?? []) tree.add(Number(child));
  return [...tree];
}

function startMark(pid: number): string | undefined {
  const start = process.platform === "linux" ? startOnLinux(pid) : ps("-o", "lstart=", "-p", String(pid));
  return start ? sha256(start).slice(0, 10) : undefined;
}

function startOnLinux(pid: number): string | undefined {
  const [state, ...fields] = statFields(pid);
  if (!state || state === "Z") return undefined;
  return `${readProcFile("/proc/sys/kernel/random/boot_id")} ${fields[18]}`;
}

/** The fields that follow the program's name, which can itself hold spaces and brackets. */
function statFields(pid: number | string): string[] {
  const stat = readProcFile(`/proc/${pid}/stat`);
  return stat?.slice(stat.lastIndexOf(")") + 2).split(" ") ?? [];
}

function readProcFile(file: string): string | undefined {
  try {
    return readFileIfExists(file)?.toString();
  } catch (error) {
    // The process has just ended, or is another user's on a system that hides those.
    if (isOneOf(["ESRCH", "EPERM", "EACCES"], errorCode(error))) return undefined;
    throw error;
  }
}

function ps(...args: string[]): string {
  return spawnSync("/bin/ps", args, { encoding: "utf8", env: { LC_ALL: "C", TZ: "UTC" } }).stdout?.trim() ?? "";
}
