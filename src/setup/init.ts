import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { recordsFolderOf } from "../config/records-folder.ts";
import { loadUserConfig, tomlSources } from "../config/user-config.ts";
import type { ReviewerEntry } from "../formats/schemas/config-files.ts";
import { findRepository } from "../git/repository.ts";
import { checkRecordPath, prepareRecordsFolder } from "../ledger/record-path.ts";
import { findInstalledVendors } from "../reviewers/installed-vendors.ts";
import { PRESETS, VENDORS } from "../reviewers/presets.ts";
import { findRoute } from "../reviewers/routes/find-route.ts";
import { Refusal } from "../support/errors.ts";
import { PRIVATE_FILE } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { oneLine } from "../support/safe-text.ts";

export interface InitPlan {
  configFile: string;
  /** Absent if the user has a configuration already. */
  newConfig?: string;
  /** Who receives the code through each reviewer, or why it is left out. */
  reviewers: { name: string; destination: string }[];
  /** Absent outside a repository. */
  recordsFolder?: string;
}

/** An installed CLI that can run in no project as it is set up. As a required reviewer it would degrade every gate. */
interface UnreadyCli {
  preset: string;
  reason: string;
}

export async function planInit(host: Host): Promise<InitPlan> {
  const existing = loadUserConfig(host, PRESETS);
  const installed = existing.source.path ? [] : await findInstalledVendors(host);
  const leftOut = await findUnreadyClis(installed, host);
  const usable = installed.filter((preset) => !leftOut.some((each) => each.preset === preset));
  const entries: ReviewerEntry[] = existing.source.path
    ? existing.reviewers
    : (usable.length > 0 ? usable : ["native"]).map((preset) => ({ preset }));
  const repo = await findRepository(host);
  const repoRoot = "root" in repo ? repo.root : undefined;
  const recordsFolder = repoRoot && recordsFolderOf(repoRoot);
  if (recordsFolder)
    await checkRecordPath({ path: path.join(recordsFolder, "series"), kind: "folder", recordsFolder }, host);
  const reviewers = await Promise.all(
    entries.map(async (entry) => ({
      name: entry.name ?? entry.preset,
      destination: await describeDestination(entry, repoRoot, host),
    })),
  );
  return {
    configFile: existing.source.path ?? tomlSources(host)[0]?.path ?? "",
    newConfig: existing.source.path ? undefined : configText(usable) + leftOut.map(commentedEntry).join(""),
    reviewers: [
      ...reviewers,
      ...leftOut.map(({ preset, reason }) => ({ name: preset, destination: `is left out. ${reason}` })),
    ],
    recordsFolder,
  };
}

export function applyInit({ configFile, newConfig, recordsFolder }: InitPlan, host: Host): void {
  if (newConfig !== undefined) {
    fs.mkdirSync(path.dirname(configFile), { recursive: true });
    fs.writeFileSync(configFile, newConfig, { flag: "wx", mode: PRIVATE_FILE });
  }
  if (recordsFolder) prepareRecordsFolder(recordsFolder, host);
}

async function findUnreadyClis(installed: readonly string[], host: Host): Promise<UnreadyCli[]> {
  const found = installed.map(async (preset) => {
    const route = await tryRoute({ preset }, undefined, host);
    return "reason" in route ? [{ preset, ...route }] : [];
  });
  return (await Promise.all(found)).flat();
}

async function describeDestination(entry: ReviewerEntry, repoRoot: string | undefined, host: Host): Promise<string> {
  if (entry.preset === "native") return "your coding agent's own subagent, so your code goes to that agent's provider";
  const route = await tryRoute(entry, repoRoot, host);
  if ("reason" in route) return `will send nothing. ${route.reason}`;
  return VENDORS.has(entry.preset) ? `sends your code to ${route.recipient}` : route.recipient;
}

async function tryRoute(
  entry: ReviewerEntry,
  repoRoot: string | undefined,
  host: Host,
): Promise<{ recipient: string } | { reason: string }> {
  try {
    // A reviewer runs in a temporary workspace.
    const place = { ...host, cwd: os.tmpdir(), repoRoot, startedIn: host.cwd };
    return await findRoute(entry, { ...place, access: "read", model: entry.model });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { reason: `${error.message} ${error.hint}` };
  }
}

function configText(usable: readonly string[]): string {
  if (usable.length === 0) {
    return `# No reviewer CLI is ready, so your coding agent's own subagent reviews ("native").
# Once one is, replace "reviewers = []" with, for instance:
#
# [[reviewers]]
# preset = "claude"
reviewers = []
`;
  }
  const entries = usable.map((preset) => `\n[[reviewers]]\npreset = "${preset}"\n`);
  return `# Each of these reviewers gets your code, and has to finish before the gate is complete.\n${entries.join("")}`;
}

function commentedEntry({ preset, reason }: UnreadyCli): string {
  return `\n# ${oneLine(reason)}\n# [[reviewers]]\n# preset = "${preset}"\n`;
}
