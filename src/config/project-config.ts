import projectFileSchema from "../../schemas/project-config.schema.json" with { type: "json" };
import { defineFormat, type KeyPath } from "../formats/format.ts";
import type { AppliedConfig } from "../formats/schemas/config.ts";
import type { ProjectToml } from "../formats/schemas/config-files.ts";
import { ANGLES } from "../formats/vocabulary.ts";
import { unique, uniqueBy } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import { globProblem, matchGlobs } from "../support/glob.ts";
import { asArray, asObject, asText } from "../support/json.ts";
import { MAX_DOCUMENT_BYTES } from "../support/text-file.ts";
import { quote } from "../support/wording.ts";
import type { FullPolicy } from "./policy-keys.ts";
import { mapPolicy, POLICY_KEY_NAMES, policyKey } from "./policy-keys.ts";
import type { ProjectFile, ProjectFiles } from "./project-files.ts";
import { RECORDS_KEY_HINT, recordsKeyProblem } from "./records-key.ts";
import { MAX_CONFIG_BYTES, parseTomlFile, type TomlFile } from "./toml-file.ts";

export const PROJECT_CONFIG = ".jaekit/spar.toml";

const MAX_DOCUMENTS_PER_GLOB = 100;
const PROGRAM_KEY =
  /^(reviewers|implementers|preset|command|argv|binary|(fallback_)?model|effort|allowed_(models|efforts))$/;

const projectFileFormat = defineFormat<ProjectToml>(projectFileSchema);

export interface ProjectConfig {
  policy: FullPolicy;
  rules: ProjectFile[];
  criteria: ProjectFile[];
  files: AppliedConfig["files"];
}

/** Reads the project's file and the documents that it names. A project without one gets the defaults. */
export async function loadProjectConfig(files: ProjectFiles, readConfig = files.read): Promise<ProjectConfig> {
  const found = await readConfig(PROJECT_CONFIG, { label: PROJECT_CONFIG, maxBytes: MAX_CONFIG_BYTES });
  const file = parseTomlFile(PROJECT_CONFIG, found?.bytes ?? Buffer.alloc(0));
  refuseProgramKeys(file, file.data, []);
  const data = file.as(projectFileFormat);
  const misplaced = data.records !== undefined && recordsKeyProblem(data.records);
  if (misplaced) throw file.refuse(["records"], `${quote(data.records ?? "")} ${misplaced}`, RECORDS_KEY_HINT);
  const rules = await readDocuments(file, "rules", data.rules ?? [], files);
  const criteria = await readDocuments(file, "criteria", data.criteria ?? [], files);
  const written: Partial<FullPolicy> = {
    ...data,
    angles: data.angles && ANGLES.filter((angle) => data.angles?.includes(angle)),
    caps: { ...policyKey("caps").byDefault, ...data.caps },
    rules: rules.map(({ name }) => name),
    criteria: criteria.map(({ name }) => name),
  };
  for (const key of POLICY_KEY_NAMES.filter((key) => policyKey(key).holds === "globs"))
    Object.assign(written, { [key]: checkGlobs(file, key, asArray(written[key]).map(asText)) });
  const policy = mapPolicy((key) => written[key] ?? policyKey(key).byDefault);
  return { policy, rules, criteria, files: found ? [file.record] : [] };
}

function refuseProgramKeys(file: TomlFile, value: unknown, keyPath: KeyPath): void {
  for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(asObject(value))) {
    if (PROGRAM_KEY.test(String(key))) {
      throw file.refuse(
        [...keyPath, key],
        "is not allowed in a project's file: a repository cannot choose reviewers, programs, models or efforts",
        "Move it to your own configuration, ~/.config/jaekit/spar.toml.",
      );
    }
    refuseProgramKeys(file, child, [...keyPath, key]);
  }
}

function checkGlobs(file: TomlFile, key: string, globs: readonly string[]): string[] {
  for (const [index, glob] of globs.entries()) {
    const problem = globProblem(glob);
    if (problem)
      throw file.refuse(
        [key, index],
        `${quote(glob)} ${problem}`,
        'Write a glob from the top of the repository, such as "test/**".',
      );
  }
  return unique(globs);
}

/** Each entry is a file's path or, if there is no such file, a glob of tracked files. */
async function readDocuments(
  file: TomlFile,
  key: string,
  entries: readonly string[],
  files: ProjectFiles,
): Promise<ProjectFile[]> {
  const documents = [];
  for (const [index, entry] of entries.entries()) {
    const read = (path: string) =>
      files.read(path, { label: quote(path), maxBytes: MAX_DOCUMENT_BYTES }).catch((error) => {
        throw error instanceof Refusal ? file.refuse([key, index], error.message, error.hint) : error;
      });
    const isGlob = /[*?[]|\/$/.test(entry) && !globProblem(entry);
    const tracked = isGlob ? await files.list() : [];
    const paths = isGlob && !tracked.includes(entry) ? tracked.filter(matchGlobs([entry])) : [entry];
    if (paths.length > MAX_DOCUMENTS_PER_GLOB)
      throw file.refuse(
        [key, index],
        `${quote(entry)} matches ${paths.length} files, over the limit of ${MAX_DOCUMENTS_PER_GLOB}`,
        "Narrow it.",
      );
    const found = [];
    for (const path of paths) found.push(await read(path));
    if (!found.some(Boolean))
      throw file.refuse(
        [key, index],
        `${quote(entry)} ${isGlob ? "matches no tracked file" : "is not a file of the repository"}`,
      );
    documents.push(...found.filter((document) => document !== undefined));
  }
  return uniqueBy(documents, ({ name }) => name);
}
