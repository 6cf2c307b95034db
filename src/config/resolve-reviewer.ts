import type { PresetDefaults, PresetTable } from "../formats/presets.ts";
import type { Choice, ReviewerConfig } from "../formats/schemas/config.ts";
import type { ReviewerEntry, UserFile } from "../formats/schemas/config-files.ts";
import { Refusal } from "../support/errors.ts";
import { quote } from "../support/wording.ts";
import { nameOf, settingProblem } from "./reviewer-entry.ts";

const DEFAULT_TIMEOUT_SECONDS = 1800;

/** Lays the user's entry and the flags over the preset, and records where each setting came from. */
export function resolveReviewer(
  entry: ReviewerEntry,
  file: UserFile,
  presets: PresetTable,
  choices: readonly Choice[] = [],
): ReviewerConfig {
  const preset = presets.get(entry.preset);
  if (!preset) throw new Error(`The preset ${entry.preset} was not checked.`);
  const [model, effort] = (["model", "effort"] as const).map((key) => chosenValue(entry, preset, key, choices));
  const maxPacketBytes = entry.max_packet_bytes ?? preset.maxPacketBytes;
  return {
    name: nameOf(entry),
    preset: entry.preset,
    isolation: preset.isolation,
    required: entry.required ?? preset.required,
    ...(preset.kind === "vendor" && {
      model: entry.model ?? model ?? preset.model,
      model_source: sourceOf(entry.model, model),
      default_model: entry.model === undefined ? preset.model : undefined,
      allowed_models: entry.allowed_models,
      // The preset's fallback is no stand-in for a model that someone picked for this one run.
      fallback_model: (entry.fallback_model ?? (model ? undefined : preset.fallbackModel)) || undefined,
    }),
    ...(preset.effort !== undefined && {
      effort: entry.effort ?? effort ?? preset.effort,
      effort_source: sourceOf(entry.effort, effort),
      default_effort: entry.effort === undefined ? preset.effort : undefined,
      allowed_efforts: entry.allowed_efforts,
    }),
    binary: entry.binary,
    argv: entry.argv,
    timeout_seconds: entry.timeout_seconds ?? file.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS,
    max_packet_bytes: maxPacketBytes,
    max_packet_bytes_source: maxPacketBytes === undefined ? undefined : sourceOf(entry.max_packet_bytes, undefined),
    max_parts: entry.max_parts ?? file.max_parts,
    sandbox: preset.kind === "native" ? undefined : (entry.sandbox ?? file.sandbox ?? "auto"),
    readable: entry.readable,
    writable: entry.writable,
    network: entry.network,
    env: entry.env,
  };
}

function sourceOf(written: unknown, chosen: string | undefined): "user" | "agent" | "preset" {
  if (written !== undefined) return "user";
  return chosen === undefined ? "preset" : "agent";
}

function chosenValue(
  entry: ReviewerEntry,
  preset: PresetDefaults,
  key: Choice["key"],
  choices: readonly Choice[],
): string | undefined {
  const name = nameOf(entry);
  const [choice, second] = choices.filter((candidate) => candidate.reviewer === name && candidate.key === key);
  if (!choice) return undefined;
  const refuse = (problem: string, hint: string) =>
    new Refusal(`--${key} ${name}=${quote(choice.value)}: ${problem}.`, { hint });
  const hasSetting = key === "model" ? preset.kind === "vendor" : preset.effort !== undefined;
  const allowed = entry[`allowed_${key}s`];
  const problem = settingProblem(choice.value);
  if (second) throw refuse(`${name} is given two values`, "Give one.");
  if (!hasSetting) throw refuse(`the ${entry.preset} preset has no ${key} to choose`, "Leave the flag out.");
  if (entry[key] !== undefined)
    throw refuse(
      `the user's configuration fixes this ${key}`,
      "Leave the flag out, or ask the user to change the file.",
    );
  if (problem) throw refuse(`the value ${problem}`, `Give the ${key} as the CLI spells it.`);
  if (allowed && !allowed.includes(choice.value))
    throw refuse("the user does not allow that value", `Choose one of: ${allowed.join(", ")}`);
  return choice.value;
}
