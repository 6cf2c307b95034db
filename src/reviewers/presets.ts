import type { PresetDefaults, PresetTable } from "../formats/presets.ts";
import type { Vendor } from "./vendor.ts";
import { agy } from "./vendors/agy.ts";
import { claude } from "./vendors/claude.ts";
import { codex } from "./vendors/codex.ts";
import { copilot } from "./vendors/copilot.ts";
import { gemini } from "./vendors/gemini.ts";
import { opencode } from "./vendors/opencode.ts";

/** To add a vendor, write its file in vendors/ and list it here. */
export const VENDORS: ReadonlyMap<string, Vendor> = new Map(
  Object.entries({ claude, codex, agy, gemini, opencode, copilot }),
);

export const PRESETS: PresetTable = new Map<string, PresetDefaults>([
  ...VENDORS,
  ["native", { kind: "native", isolation: "host", required: true }],
  ["command", { kind: "command", isolation: "unverified", required: false }],
]);

/**
 * The presets of the first release. Users may have wrapped any later one as a `command` reviewer, which has to keep its
 * name and its login.
 */
export const FIRST_VENDORS: ReadonlyMap<string, Vendor> = new Map(Object.entries({ claude, codex, agy, gemini }));

/** The preset that a demand for this name means, if it is reserved: no other reviewer can meet that by taking the name. */
export function vendorNamed(name: string): string | undefined {
  return FIRST_VENDORS.has(name.toLowerCase()) ? name.toLowerCase() : undefined;
}

export function reportsCost({ preset }: { preset: string }): boolean {
  return VENDORS.get(preset)?.reportsCost === true;
}
