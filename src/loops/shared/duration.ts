import { UsageError } from "../../support/errors.ts";
import { quote } from "../../support/wording.ts";

const SECONDS_PER_UNIT = { s: 1, m: 60, h: 3600 };
type Unit = keyof typeof SECONDS_PER_UNIT;

/** Reads `90s`, `4m` or `1.5h` as seconds. Undefined if the text is no duration. */
export function parseDuration(text: string, bareUnit: Unit): number | undefined {
  const [, amount, unit] = /^(\d{1,9}(?:\.\d+)?) ?([smh])?$/i.exec(text.trim()) ?? [];
  if (amount === undefined) return undefined;
  return Math.round(Number(amount) * SECONDS_PER_UNIT[(unit?.toLowerCase() ?? bareUnit) as Unit]);
}

/** Reads the value of a flag such as `--max-time`, and refuses one that is no duration of at least `least` seconds. */
export function parseDurationFlag(flagName: string, value: string, bareUnit: Unit, least = 0): number {
  const seconds = parseDuration(value, bareUnit);
  if (seconds !== undefined && seconds >= least) return seconds;
  throw new UsageError(`${flagName} ${quote(value)} is no duration.`, { hint: "Write, for instance, 90s, 45m or 2h." });
}
