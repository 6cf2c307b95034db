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

export interface InitPlan {
  configFile: string;
  /** Absent if the user has a configuration already. */
  newConfig?: string;
  /** The reviewers that will run, and who receives the code through each. */
  reviewers: { name: string; destination: string }[];
  /** Absent outside a repository. */
  recordsFolder?: string;
}

export async function planInit(host: Host): Promise<InitPlan> {
  const existing = loadUserConfig(host, PRESETS);
  const installed = await findInstalledVendors(host);
  const entries: ReviewerEntry[] = existing.source.path
    ? existing.reviewers
    : (installed.length > 0 ? installed : ["native"]).map((preset) => ({ preset }));
  const repo = await findRepository(host);
  const repoRoot = "root" in repo ? repo.root : undefined;
  const recordsFolder = repoRoot && recordsFolderOf(repoRoot);
  if (recordsFolder)
    await checkRecordPath({ path: path.join(recordsFolder, "series"), kind: "folder", recordsFolder }, host);
  return {
    configFile: existing.source.path ?? tomlSources(host)[0]?.path ?? "",
    newConfig: existing.source.path ? undefined : configText(installed),
    reviewers: await Promise.all(
      entries.map(async (entry) => ({
        name: entry.name ?? entry.preset,
        destination: await describeDestination(entry, repoRoot, host),
      })),
    ),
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

async function describeDestination(entry: ReviewerEntry, repoRoot: string | undefined, host: Host): Promise<string> {
  if (entry.preset === "native") return "your coding agent's own subagent, so your code goes to that agent's provider";
  try {
    // A reviewer runs in a temporary workspace.
    const place = { ...host, cwd: os.tmpdir(), repoRoot, startedIn: host.cwd };
    const { recipient } = await findRoute(entry, { ...place, access: "read", model: entry.model });
    return VENDORS.has(entry.preset) ? `sends your code to ${recipient}` : recipient;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return `will send nothing. ${error.message} ${error.hint}`;
  }
}

function configText(installed: readonly string[]): string {
  if (installed.length === 0) {
    return `# No reviewer CLI was found, so your coding agent's own subagent reviews ("native").
# After installing one, replace the last line with, for instance:
#
# [[reviewers]]
# preset = "claude"
reviewers = []
`;
  }
  const entries = installed.map((preset) => `\n[[reviewers]]\npreset = "${preset}"\n`);
  return `# Each of these reviewers gets your code, and has to finish before the gate is complete.\n${entries.join("")}`;
}
