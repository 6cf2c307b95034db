import type { PresetDefaults, PresetTable } from "../formats/presets.ts";
import { REVIEWER_NAME, ROUND_FILES } from "../formats/round-files.ts";
import type { ReviewerEntry } from "../formats/schemas/config-files.ts";
import { isOneOf } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import { isBlank, quote } from "../support/wording.ts";
import type { TomlFile } from "./toml-file.ts";

type Key = keyof ReviewerEntry;
type Problem = [key: Key, problem: string];

const PROCESS_KEYS: Key[] = ["max_parts", "sandbox", "readable", "writable", "network"];
const KEYS_OF_KIND: Record<PresetDefaults["kind"], Key[]> = {
  vendor: ["binary", "model", "fallback_model", "allowed_models", "env", ...PROCESS_KEYS],
  command: ["argv", "required", ...PROCESS_KEYS],
  native: [],
};

export function nameOf(entry: ReviewerEntry): string {
  return entry.name ?? entry.preset;
}

/** The entry that a bare name stands for where no file defines it. */
export function entryForPreset(name: string, presets: PresetTable, origin: string): ReviewerEntry {
  const usable = [...presets].filter(([, preset]) => preset.kind !== "command").map(([preset]) => preset);
  if (usable.includes(name)) return { preset: name };
  throw new Refusal(`${origin}: ${quote(name)} is neither a configured reviewer nor a preset.`, {
    hint: `Use a name that "spar config" shows, or one of: ${usable.join(", ")}`,
  });
}

/** The rules for a list of entries that a JSON Schema cannot express. */
export function checkEntries(
  file: TomlFile,
  table: "reviewers" | "implementers",
  entries: readonly ReviewerEntry[],
  presets: PresetTable,
): void {
  const usable = new Map([...presets].filter(([, preset]) => table === "reviewers" || preset.kind !== "native"));
  const takenNames = new Set<string>();
  entries.forEach((entry, index) => {
    const [first] = entryProblems(entry, usable, takenNames);
    if (first) throw file.refuse([table, index, first[0]], first[1]);
    takenNames.add(nameOf(entry).toLowerCase());
  });
}

/** Why text cannot be passed to a CLI as a model or an effort. */
export function settingProblem(value: string): string | undefined {
  if (isBlank(value)) return "is blank";
  if (value.includes("\uFFFD")) return "is not UTF-8";
  if (value.startsWith("-")) return 'starts with "-"';
  return /[\s\p{Cc}]/u.test(value) ? "holds a space or a control character" : undefined;
}

function* entryProblems(entry: ReviewerEntry, presets: PresetTable, takenNames: Set<string>): Generator<Problem> {
  const preset = presets.get(entry.preset);
  if (!preset) return yield ["preset", `${quote(entry.preset)} must be one of: ${[...presets.keys()].join(", ")}`];
  yield* nameProblems(nameOf(entry), takenNames);
  const effortKeys: Key[] = preset.effort === undefined ? [] : ["effort", "allowed_efforts"];
  const keys = ["preset", "name", "timeout_seconds", "max_packet_bytes", ...KEYS_OF_KIND[preset.kind], ...effortKeys];
  for (const key of Object.keys(entry) as Key[]) {
    if (!keys.includes(key)) yield [key, `is not used by the ${entry.preset} preset`];
  }
  if (preset.kind === "command" && isBlank(entry.argv?.[0])) yield ["argv", "must name the program to run"];
  if (entry.argv?.some((word) => word.includes("\0"))) yield ["argv", "holds a NUL character"];
  yield* settingProblems(entry);
}

function* nameProblems(name: string, takenNames: Set<string>): Generator<Problem> {
  const folded = name.toLowerCase();
  if (!REVIEWER_NAME.test(name)) {
    yield ["name", `${quote(name)} must be up to 64 letters, digits, ".", "_" or "-", starting with a letter or digit`];
  }
  if (isOneOf(Object.values(ROUND_FILES), folded.replace(/\.(tmp|torn)$/, ""))) {
    yield ["name", `${quote(name)} is the name of something in a round folder`];
  }
  if (takenNames.has(folded)) yield ["name", `${quote(name)} is used twice`];
}

function* settingProblems(entry: ReviewerEntry): Generator<Problem> {
  if (entry.model !== undefined && entry.allowed_models) yield ["allowed_models", "cannot be set together with model"];
  if (entry.effort !== undefined && entry.allowed_efforts)
    yield ["allowed_efforts", "cannot be set together with effort"];
  for (const key of ["model", "fallback_model", "effort", "allowed_models", "allowed_efforts"] as const) {
    const meansNone = entry[key] === "" && key !== "model";
    for (const value of meansNone ? [] : [entry[key] ?? []].flat()) {
      // Some CLIs have display names with spaces for their models, and the user's own file may use those.
      const problem = settingProblem(key.endsWith("model") ? value.trim().replaceAll(" ", "_") : value);
      if (problem) yield [key, `${quote(value)} ${problem}`];
    }
  }
}
