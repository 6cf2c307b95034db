import fs from "node:fs";
import path from "node:path";
import { listTrackedFiles } from "../../git/ignored.ts";
import { findRepository } from "../../git/repository.ts";
import { unique } from "../../support/collections.ts";
import { listFolder } from "../../support/files.ts";
import type { Host } from "../../support/host.ts";
import { asArray, asObject, asText, isPlainObject, type JsonObject } from "../../support/json.ts";
import type { RouteRequest } from "./route.ts";
import {
  invalidSettings,
  mergeTables,
  parseJsonSettings,
  readJsonSettings,
  readTextSettings,
  refuseRelativeFolder,
} from "./settings-files.ts";

const MANAGED_FOLDER = process.platform === "darwin" ? "/Library/Application Support/opencode" : "/etc/opencode";
const XDG_DEFAULTS = { CONFIG: ".config", DATA: ".local/share", CACHE: ".cache" };
const PATH_VARIABLES = ["OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"];

/** opencode attaches these to any file that it reads in their subfolder. Only CLAUDE.md can be switched off, and is. */
export const INSTRUCTION_FILES = ["AGENTS.md", "CONTEXT.md"];

/** The parts of the user's own opencode set-up that bear on the route. */
export interface OpencodeSettings {
  model: string;
  /** By provider, as `opencode auth login` has stored them. */
  logins: JsonObject;
  provider(id: string): JsonObject;
  allows(id: string): boolean;
}

interface Layer {
  settings: JsonObject;
  /** Where its `{file:...}` references start. */
  folder: string;
}

/** Lays opencode's configuration files over each other in its own order, leaving out the project's. */
export async function readOpencodeSettings(
  request: RouteRequest,
  managedFolder = MANAGED_FOLDER,
): Promise<OpencodeSettings> {
  const { env, home } = request;
  for (const name of PATH_VARIABLES) refuseRelativeFolder(env, name);
  const parse = await loadParser();
  const layerOf = (file: string) => ({ settings: readJsonSettings(file, parse), folder: path.dirname(file) });
  const layers: Layer[] = [
    ...userConfigFiles(request).map(layerOf),
    { settings: readVariable(request, "OPENCODE_CONFIG_CONTENT", parse) ?? {}, folder: home },
    ...configFilesIn(managedFolder).map(layerOf),
  ];
  const last = (key: string) => {
    const layer = layers.findLast(({ settings }) => key in settings);
    return layer && expand(layer.settings[key], layer.folder, request);
  };
  const enabled = last("enabled_providers");
  return {
    model: asText(last("model")),
    logins:
      readVariable(request, "OPENCODE_AUTH_CONTENT", parse) ??
      readJsonSettings(path.join(opencodeFolder("DATA", request), "auth.json")),
    provider: (id) =>
      layers
        .map(({ settings, folder }) => asObject(expand(asObject(settings.provider)[id], folder, request)))
        .reduce(mergeTables),
    allows: (id) => !asArray(last("disabled_providers")).includes(id) && (!enabled || asArray(enabled).includes(id)),
  };
}

/** The user's configuration files. A later one outranks an earlier one. */
export function userConfigFiles({ env, home }: Pick<Host, "home" | "env">): string[] {
  const own = opencodeFolder("CONFIG", { env, home });
  return [
    path.join(own, "config.json"),
    ...configFilesIn(own),
    ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []),
    ...configFilesIn(path.join(home, ".opencode")),
    ...(env.OPENCODE_CONFIG_DIR ? configFilesIn(env.OPENCODE_CONFIG_DIR) : []),
  ];
}

/** What each of opencode's files in a project's folder says of one provider. References stay as they are written. */
export async function readProjectProviders(folder: string, id: string): Promise<[file: string, JsonObject][]> {
  const parse = await loadParser();
  return projectFilesIn(folder).map((file) => [file, asObject(asObject(readJsonSettings(file, parse).provider)[id])]);
}

/** The nearest plugin, or file that names one, from `folder` up to the root of its repository or of the disk. */
export async function findProjectPlugin(folder: string): Promise<string | undefined> {
  const parse = await loadParser();
  const scripts = ["plugin", "plugins"]
    .map((name) => path.join(folder, ".opencode", name))
    .flatMap((place) => listFolder(place).map(({ name }) => path.join(place, name)))
    .filter((file) => /\.[jt]s$/.test(file));
  const lists = projectFilesIn(folder).filter((file) => {
    const { plugin, plugins } = readJsonSettings(file, parse);
    return asArray(plugin).length + asArray(plugins).length > 0;
  });
  const isTop = folder === path.dirname(folder) || fs.existsSync(path.join(folder, ".git"));
  return scripts[0] ?? lists[0] ?? (isTop ? undefined : findProjectPlugin(path.dirname(folder)));
}

/** The instruction files beside the tracked files below `cwd`. Those of ignored folders are no part of the project. */
export async function findNestedInstructions({ cwd, env }: RouteRequest): Promise<string[]> {
  const repo = await findRepository({ cwd, env });
  const tracked = "root" in repo ? await listTrackedFiles({ ...repo, root: cwd }, ["."]) : [];
  return unique(tracked.flatMap(subfoldersAbove))
    .flatMap((folder) => INSTRUCTION_FILES.map((name) => `${folder}/${name}`))
    .filter((file) => fs.existsSync(path.join(cwd, file)));
}

function subfoldersAbove(file: string): string[] {
  const folder = path.dirname(file);
  return folder === "." ? [] : [...subfoldersAbove(folder), folder];
}

export function opencodeFolder(kind: keyof typeof XDG_DEFAULTS, { env, home }: Pick<Host, "home" | "env">): string {
  return path.join(env[`XDG_${kind}_HOME`] || path.join(home, XDG_DEFAULTS[kind]), "opencode");
}

function projectFilesIn(folder: string): string[] {
  return [folder, path.join(folder, ".opencode")].flatMap(configFilesIn);
}

function configFilesIn(folder: string): string[] {
  return ["opencode.json", "opencode.jsonc"].map((name) => path.join(folder, name));
}

/** Both kinds of file may have comments and trailing commas. */
async function loadParser(): Promise<(text: string) => unknown> {
  return (await import("json5")).default.parse;
}

function readVariable({ env }: RouteRequest, name: string, parse: (text: string) => unknown): JsonObject | undefined {
  const text = env[name];
  return text ? parseJsonSettings(text, name, parse) : undefined;
}

/** Fills in `{env:NAME}` and `{file:PATH}`, as a reviewer can see neither. */
function expand(value: unknown, folder: string, request: RouteRequest): unknown {
  if (Array.isArray(value)) return value.map((each) => expand(each, folder, request));
  if (isPlainObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, expand(each, folder, request)]));
  if (typeof value !== "string") return value;
  return value
    .replace(/\{env:([^}]+)\}/g, (_, name: string) => request.env[name] ?? "")
    .replace(/\{file:([^}]+)\}/g, (_, name: string) => {
      const file = name.startsWith("~/") ? path.join(request.home, name.slice(2)) : path.resolve(folder, name);
      const text = readTextSettings(file).trim();
      if (!text) throw invalidSettings(`${file}, which opencode's configuration names, is missing or empty.`);
      return text;
    });
}
