import path from "node:path";
import cleanReviewSchema from "../../schemas/clean-review.schema.json" with { type: "json" };
import userFileSchema from "../../schemas/user-config.schema.json" with { type: "json" };
import { defineFormat } from "../formats/format.ts";
import type { PresetTable } from "../formats/presets.ts";
import type { AppliedConfig } from "../formats/schemas/config.ts";
import type { CleanReviewFile, ReviewerEntry, UserFile } from "../formats/schemas/config-files.ts";
import { unique, uniqueBy } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import { statIfExists } from "../support/files.ts";
import { sha256 } from "../support/hash.ts";
import type { Host } from "../support/host.ts";
import { decodeText, readUserFile } from "../support/text-file.ts";
import { checkEntries, entryForPreset } from "./reviewer-entry.ts";
import { MAX_CONFIG_BYTES, parseTomlFile } from "./toml-file.ts";

const DEFAULT_REVIEWERS = ["claude", "codex", "agy"];

const userFileFormat = defineFormat<UserFile>(userFileSchema);
const cleanReviewFormat = defineFormat<CleanReviewFile>(cleanReviewSchema);

/** The only configuration that may name a program. */
export interface UserConfig extends UserFile, Pick<AppliedConfig, "source" | "files"> {
  reviewers: ReviewerEntry[];
}

interface Source {
  kind: string;
  path: string;
}

/** Reads the first source that exists. A broken one is an error, never a reason to try the next. */
export function loadUserConfig(host: Host, presets: PresetTable): UserConfig {
  const sources = [...tomlSources(host), cleanReviewSource(host)];
  const found = sources.find((source) => statIfExists(source.path));
  const skipped = sources.slice(0, found && sources.indexOf(found)).map((source) => source.path);
  const source = { ...(found ?? { kind: "default" }), ...(skipped.length > 0 && { skipped }) };
  if (!found) return { source, files: [], reviewers: withDefaults(undefined) };
  const bytes = readUserFile(found.path, { label: `The configuration ${found.path}`, maxBytes: MAX_CONFIG_BYTES });
  const file =
    found.kind === "clean-review"
      ? readCleanReview(found.path, bytes, presets)
      : readToml(found.path, bytes, host, presets);
  return {
    ...file,
    source,
    files: [{ path: found.path, sha256: sha256(bytes) }],
    reviewers: withDefaults(file.reviewers),
  };
}

/** The places for spar's own file, the preferred one first. */
export function tomlSources({ env, home, cwd }: Host): Source[] {
  const sources = [
    { kind: "SPAR_CONFIG", path: env.SPAR_CONFIG },
    { kind: "XDG_CONFIG_HOME", path: env.XDG_CONFIG_HOME && path.join(env.XDG_CONFIG_HOME, "jaekit/spar.toml") },
    { kind: "HOME", path: path.join(home, ".config/jaekit/spar.toml") },
  ].flatMap((source) => (source.path ? [{ kind: source.kind, path: path.resolve(cwd, source.path) }] : []));
  return uniqueBy(sources, (source) => source.path);
}

function cleanReviewSource({ env, home, cwd }: Host): Source {
  const folder = env.XDG_CONFIG_HOME || path.join(home, ".config");
  const file = env.CLEAN_REVIEW_CONFIG || path.join(folder, "clean-review/config.json");
  return { kind: "clean-review", path: path.resolve(cwd, file) };
}

function withDefaults(entries: ReviewerEntry[] | undefined): ReviewerEntry[] {
  if (!entries) return DEFAULT_REVIEWERS.map((preset) => ({ preset }));
  return entries.length > 0 ? entries : [{ preset: "native" }];
}

function readToml(file: string, bytes: Buffer, host: Host, presets: PresetTable): UserFile {
  const toml = parseTomlFile(file, bytes);
  const data = toml.as(userFileFormat);
  checkEntries(toml, "reviewers", data.reviewers ?? [], presets);
  checkEntries(toml, "implementers", data.implementers ?? [], presets);
  const anchor = (entry: ReviewerEntry) => anchorPaths(entry, path.dirname(file), host.home);
  return { ...data, reviewers: data.reviewers?.map(anchor), implementers: data.implementers?.map(anchor) };
}

/** A relative path is taken from the file's folder. From the working directory, it could run the code under review. */
function anchorPaths(entry: ReviewerEntry, folder: string, home: string): ReviewerEntry {
  const expandHome = (text: string) => text.replace(/^~(?=\/|$)/, () => home);
  const anchor = (text: string) => path.resolve(folder, expandHome(text));
  const program = (text: string) => (text.includes("/") ? anchor(text) : text);
  return {
    ...entry,
    binary: entry.binary && program(entry.binary),
    argv: entry.argv?.map((word, index) => (index === 0 ? program(word) : expandHome(word))),
    readable: entry.readable?.map(anchor),
    writable: entry.writable?.map(anchor),
  };
}

function readCleanReview(file: string, bytes: Buffer, presets: PresetTable): UserFile {
  const checked = cleanReviewFormat.parse(decodeText(bytes, file));
  if ("problem" in checked) {
    throw new Refusal(`${file}: ${checked.problem.message}`, {
      hint: "Correct it, or give spar a file of its own with SPAR_CONFIG.",
    });
  }
  const names = checked.value.reviewers;
  return { reviewers: names && unique(names).map((name) => entryForPreset(name, presets, file)) };
}
