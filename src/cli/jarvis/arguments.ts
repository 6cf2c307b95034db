import type { Argv } from "yargs";
import { findStrength, SETTING_KEYS, SETTINGS, type SettingKey } from "../../loops/watch/settings.ts";
import type { KeyValues } from "../../loops/watch/state/key-values.ts";
import { UsageError } from "../../support/errors.ts";
import { quote } from "../../support/wording.ts";
import { REPO_OPTION, text } from "../options.ts";

type SettingOptions = Record<SettingKey, ReturnType<typeof text>>;
const OPTIONS = Object.fromEntries(SETTING_KEYS.map((key) => [key, text(SETTINGS[key])])) as SettingOptions;

export function settingOptions(parser: Argv) {
  return parser
    .positional("settings", {
      type: "string",
      array: true,
      describe: "Any option below as key=value. With none, the saved ones apply",
    })
    .options({ ...OPTIONS, repo: REPO_OPTION });
}

/** The settings as they were typed, in either form. */
export function typedSettings(args: Partial<Record<SettingKey, string>> & { settings?: string[] }): KeyValues {
  // A skill or a cron line may hand over all of them as one word.
  const words = (args.settings ?? []).flatMap((word) => word.trim().split(/\s+(?=[a-z][a-z-]*=)/)).filter(Boolean);
  const flags = SETTING_KEYS.flatMap((key) => (args[key] === undefined ? [] : [[key, args[key]] as const]));
  const typed: KeyValues = new Map();
  for (const [key, value] of [...words.map(splitSetting), ...flags]) {
    if (typed.has(key))
      throw new UsageError(`${key} is given more than once.`, { hint: "Give it once. A list takes commas." });
    typed.set(key, value);
  }
  return typed;
}

function splitSetting(word: string): readonly [string, string] {
  const [, key, value = ""] = /^([\w-]+)=(.*)$/s.exec(word) ?? [];
  if (key) return [key.toLowerCase(), value];
  if (findStrength(word)) return ["strength", word];
  throw new UsageError(`${quote(word)} is not a setting.`, {
    hint: "Write key=value, as in: strength=high paths=src,lib",
  });
}
