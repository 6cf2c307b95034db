import fs from "node:fs";
import path from "node:path";
import { recordsFolderOf } from "../config/records-folder.ts";
import { loadUserConfig, tomlSources } from "../config/user-config.ts";
import { findRepository } from "../git/repository.ts";
import { checkRecordPath, prepareRecordsFolder } from "../ledger/record-path.ts";
import { PRESETS, VENDORS } from "../reviewers/presets.ts";
import { findExecutable } from "../support/executable.ts";
import { PRIVATE_FILE } from "../support/files.ts";
import type { Host } from "../support/host.ts";

export interface InitPlan {
  configFile: string;
  /** Absent if the user has a configuration already. */
  newConfig?: string;
  /** The reviewers that will run, and who receives the code through each. */
  reviewers: { name: string; preset: string; provider?: string }[];
  /** Absent outside a repository. */
  recordsFolder?: string;
}

export async function planInit(host: Host): Promise<InitPlan> {
  const existing = loadUserConfig(host, PRESETS);
  const installed = [...VENDORS.keys()].filter((name) => findExecutable(name, host.env));
  const entries: { preset: string; name?: string }[] = existing.source.path
    ? existing.reviewers
    : (installed.length > 0 ? installed : ["native"]).map((preset) => ({ preset }));
  const repo = await findRepository(host);
  const recordsFolder = "root" in repo ? recordsFolderOf(repo.root) : undefined;
  if (recordsFolder)
    await checkRecordPath({ path: path.join(recordsFolder, "series"), kind: "folder", recordsFolder }, host);
  return {
    configFile: existing.source.path ?? tomlSources(host)[0]?.path ?? "",
    newConfig: existing.source.path ? undefined : configText(installed),
    reviewers: entries.map(({ preset, name = preset }) => ({ name, preset, provider: VENDORS.get(preset)?.provider })),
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
