import path from "node:path";
import { POLICY_KEY_NAMES, policyKey } from "../../config/policy-keys.ts";
import type { DocumentRecord, Round } from "../../formats/schemas/round.ts";
import { loadCredentialScanner } from "../../support/credential-scanner.ts";
import { isInside } from "../../support/files.ts";
import { type JsonObject, mapTexts } from "../../support/json.ts";

/** Takes this machine's paths and all credentials out of every text in a record. A second pass changes nothing. */
export type Redact = <T>(record: T) => T;

// What programs said may name any path of the machine. In what reviewers and users wrote, a path such as
// /etc/passwd or /api/users is more likely the point, so there only the machine's own folders are replaced.
const DIAGNOSTIC_KEYS = new Set(["reason", "warnings", "output", "command", "failed_before", "passed_after"]);
const GLOB_KEYS = new Set(["extra_check_paths", ...POLICY_KEY_NAMES.filter((key) => policyKey(key).holds === "globs")]);

const PATH_START = String.raw`(?:file://|(?<![\p{L}\p{N}_.~…/\])-]))`;
const FOLDER = String.raw`/[^\s"'\x60:/]{1,255}`;
const ANY_FOLDERS = new RegExp(`${PATH_START}(?:${FOLDER}){1,64}(?=/)`, "gu");
const TEMP_FOLDER = new RegExp(String.raw`${PATH_START}(?:${FOLDER}){0,64}/spar-tmp-[\w-]+`, "gu");

/**
 * A round without the fields that say where things lie on a machine, or what program to start. It is applied to
 * what is received too: a later run reads a document again if its `source` is absolute, and sends it to a provider.
 */
export function withoutPlaces(round: Round): Round {
  const { config, links } = round;
  return {
    ...round,
    repo: ".",
    series: ".",
    criteria: round.criteria.map(relativeDocument),
    rules: round.rules.map(relativeDocument),
    subjects: round.subjects.map(relativeDocument),
    links: { ...links, rules: links.rules.map((rule) => ({ ...rule, names: rule.names.filter(isRelative) })) },
    config: {
      ...config,
      source: { kind: config.source.kind },
      files: config.files.map((file) => ({ ...file, path: relativeName(file.path) })),
      reviewers: config.reviewers.map(({ argv, binary, readable, writable, ...reviewer }) => reviewer),
    },
  };
}

export async function redactorFor(
  rounds: readonly Round[],
  { root, home }: { root?: string; home: string },
): Promise<Redact> {
  const standIns = new Map([[home, "~"], ...rounds.flatMap(placesOf), [root ?? "", "."]]);
  const places = [...standIns.keys()]
    .filter((place) => path.isAbsolute(place) && place !== "/")
    .sort((a, b) => b.length - a.length)
    .map((place) => place.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const known = new RegExp(String.raw`${PATH_START}(${places.join("|") || "(?!)"})(?![\p{L}\p{N}_-])`, "gu");

  const scanner = await loadCredentialScanner();
  return (record) =>
    mapTexts(record, (value, key, owner) => {
      if (GLOB_KEYS.has(key)) return value;
      const text = value.replace(TEMP_FOLDER, "…").replace(known, (_match, place) => standIns.get(place) ?? "…");
      const isDiagnostic = DIAGNOSTIC_KEYS.has(key) && !quotesReviewer(owner);
      return scanner.mask(isDiagnostic ? text.replace(ANY_FOLDERS, "…") : text);
    });
}

/** A recheck, a completed appeal, or a fix that is closed on rechecks. */
function quotesReviewer({ verdict, finding, status, rechecked_by }: JsonObject): boolean {
  return Boolean(rechecked_by || (verdict && (finding || status === "completed")));
}

function placesOf({ repo, series, criteria, rules, subjects }: Round): [string, string][] {
  const documents = [...criteria, ...rules, ...subjects].map(({ source, name }): [string, string] => [source, name]);
  const outside = [[series, "…"] satisfies [string, string], ...documents].filter(([place]) => !isInside(repo, place));
  return [[repo, "."], ...outside];
}

function relativeDocument(document: DocumentRecord): DocumentRecord {
  const name = relativeName(document.name);
  return { ...document, name, source: isRelative(document.source) ? document.source : `./${name}` };
}

function relativeName(file: string): string {
  return isRelative(file) ? file : path.basename(file);
}

function isRelative(file: string): boolean {
  return !path.isAbsolute(file);
}
