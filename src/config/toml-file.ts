import { parse, TomlError } from "smol-toml";
import { type Format, formatKeyPath, type KeyPath } from "../formats/format.ts";
import { Refusal } from "../support/errors.ts";
import { sha256 } from "../support/hash.ts";
import { asArray, asObject } from "../support/json.ts";
import { decodeText } from "../support/text-file.ts";
import { MEGABYTE } from "../support/wording.ts";

export const MAX_CONFIG_BYTES = MEGABYTE;

const FIX_THE_FILE = "Correct that line, or remove it.";

export interface TomlFile {
  record: { path: string; sha256: string };
  data: unknown;
  /** The data, if it has the given format. */
  as<T>(format: Format<T>): T;
  /** A refusal that reads `file:line: key problem`. */
  refuse(keyPath: KeyPath, problem: string, hint?: string): Refusal;
}

export function parseTomlFile(path: string, bytes: Buffer): TomlFile {
  const text = decodeText(bytes, path);
  const data = parseToml(path, text);
  const refuseAt = (keyPath: KeyPath, message: string, hint = FIX_THE_FILE) =>
    new Refusal(`${path}:${findLine(text, data, keyPath)}: ${message}`, { hint });
  return {
    record: { path, sha256: sha256(bytes) },
    data,
    refuse: (keyPath, problem, hint) => refuseAt(keyPath, `${formatKeyPath(keyPath)} ${problem}`, hint),
    as(format) {
      const checked = format.check(data);
      if ("value" in checked) return checked.value;
      const { keyPath, message } = checked.problem;
      throw refuseAt(keyPath, message, hintAtKnownKeys(format, keyPath));
    },
  };
}

/** Undefined if the key is known, and only its value is wrong. */
function hintAtKnownKeys({ schema }: Format<unknown>, keyPath: KeyPath): string | undefined {
  let table = schema;
  for (const key of keyPath.slice(0, -1))
    table = asObject(typeof key === "number" ? table.items : asObject(table.properties)[key]);
  const keys = Object.keys(asObject(table.properties));
  if (keys.length === 0 || keys.includes(String(keyPath.at(-1)))) return undefined;
  return `The keys that can stand there are: ${keys.join(", ")}.`;
}

function parseToml(path: string, text: string): unknown {
  try {
    return parse(text);
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    const hint = /[“”‘’]/.test(text.split("\n")[cause.line - 1] ?? "")
      ? "Use straight quotes on that line."
      : FIX_THE_FILE;
    throw new Refusal(`${path}:${cause.line}: ${cause.message.split("\n")[0]}`, { hint, cause });
  }
}

/** The parser keeps no positions, so search for the shortest start of the file that defines the key. */
function findLine(text: string, data: unknown, keyPath: KeyPath): number {
  if (keyPath.length > 0 && !defines(data, keyPath)) return findLine(text, data, keyPath.slice(0, -1));
  const lines = text.split("\n");
  let [low, high] = [1, lines.length];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (defines(parseThrough(lines, middle), keyPath)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Parses the first lines, and as many more as a value that starts in them needs. */
function parseThrough(lines: readonly string[], count: number): unknown {
  for (let end = count; end < Math.min(lines.length, count + 200); end++) {
    try {
      return parse(lines.slice(0, end).join("\n"));
    } catch {
      // The cut fell inside a value.
    }
  }
  return parse(lines.join("\n"));
}

function defines(data: unknown, keyPath: KeyPath): boolean {
  const child = (value: unknown, key: string | number) =>
    typeof key === "number" ? asArray(value)[key] : asObject(value)[key];
  return keyPath.reduce(child, data) !== undefined;
}
