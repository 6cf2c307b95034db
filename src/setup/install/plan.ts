import path from "node:path";
import { findRepository } from "../../git/repository.ts";
import type { Host } from "../../support/host.ts";
import type { InstallChange } from "./changes.ts";
import { addLinks, removeLinks } from "./links.ts";
import { hasOwnStatusLine, withHooks, withoutOurs, withStatusLine } from "./settings.ts";
import { changeSettings, readSettingsFile } from "./settings-file.ts";
import { addSkills, hasLoopSkills, removeSkills } from "./skills.ts";

export const AGENTS = ["claude", "codex"] as const;
type Agent = (typeof AGENTS)[number];

interface InstallRequest {
  agent: Agent;
  project?: boolean;
  only?: "review";
  /** bin/ of the running package. */
  binFolder: string;
}

export async function planInstall(request: InstallRequest, host: Host): Promise<InstallChange[]> {
  const { agent, project, only, binFolder } = request;
  const folder = (await agentFolders(host, project))[agent];
  // Every hook, and the status line, belongs to a loop.
  const settings = agent === "claude" && !only ? addSettings(folder, host, project) : [];
  if (only && hasLoopSkills(folder))
    host.notify(
      `The loops stay installed. To drop them, first run: spar uninstall ${agent}${project ? " --project" : ""}`,
    );
  return [...addSkills(folder, only), ...settings, ...addLinks(binFolder, host)];
}

/** Without an agent it is for both, and unless it is for a project it then takes the links that they share, too. */
export async function planUninstall({ agent, project }: Partial<InstallRequest>, host: Host): Promise<InstallChange[]> {
  const folders = await agentFolders(host, project);
  return [
    ...(agent ? [agent] : AGENTS).flatMap((each) => removeSkills(folders[each])),
    ...(agent === "codex" ? [] : removeSettings(folders.claude)),
    ...(agent || project ? [] : removeLinks(host)),
  ];
}

async function agentFolders(host: Host, isForProject = false): Promise<Record<Agent, string>> {
  const root = isForProject ? await projectRoot(host) : host.home;
  const claude = (!isForProject && host.env.CLAUDE_CONFIG_DIR) || path.join(root, ".claude");
  return { claude: path.resolve(host.cwd, claude), codex: path.join(root, ".agents") };
}

async function projectRoot(host: Host): Promise<string> {
  const repo = await findRepository(host);
  return "root" in repo ? repo.root : host.cwd;
}

function addSettings(folder: string, { notify }: Host, isForProject = false): InstallChange[] {
  const found = readSettingsFile(folder);
  const hooked = withHooks(found.settings);
  if (found.settings.disableAllHooks === true)
    notify(`"disableAllHooks" in ${found.file} keeps the hooks from running.`);
  // A project's status line would hide the one of everybody who works on it.
  if (isForProject) return changeSettings(found, hooked, "hooks");
  if (!hasOwnStatusLine(hooked)) return changeSettings(found, withStatusLine(hooked), "hooks and status line");
  notify('Your status line stays. To see jarvis in it, have its command pipe its input to "jarvis statusline" too.');
  return changeSettings(found, hooked, "hooks");
}

function removeSettings(folder: string): InstallChange[] {
  const found = readSettingsFile(folder);
  return changeSettings(found, withoutOurs(found.settings), "without spar's entries");
}
