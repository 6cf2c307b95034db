import { readCheckbox } from "../../../support/checkbox.ts";
import { oneLine } from "../../../support/safe-text.ts";
import { readStateText } from "./files.ts";
import { appendToSection, bullets, readLines, readSection, replaceLine, type SectionLine } from "./markdown.ts";
import { PLAN } from "./paths.ts";

export interface Plan {
  /** The first word of its section, which need not be a mode that exists. */
  mode: string;
  /** Undefined if there is nothing to run. */
  command?: string;
  /** Neither a command nor `none` is written, so an audit may fill it in. */
  needsCommand: boolean;
  verifySeconds?: number;
  rows: InventoryRow[];
}

export interface InventoryRow {
  name: string;
  state: "unswept" | "swept" | "unreachable";
  /** The text that names its files. Empty if the row does not say. */
  scope: string;
  sweptAt?: string;
}

const INVENTORY = "Surface inventory";
const VERIFY = "Verify command";
const PLACEHOLDER = /^<.*>$/s;

export function loadPlan(root: string): Plan {
  return readPlan(readStateText(root, PLAN));
}

export function readPlan(plan: string): Plan {
  const [modeLine] = readSection(plan, "Mode");
  const command = (findField(plan, "Command")?.value ?? "").replace(/^`(.*)`$/s, "$1").trim();
  const needsCommand = command === "" || PLACEHOLDER.test(command);
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([sm]?)/.exec(findField(plan, "Verify duration")?.value ?? "") ?? [];
  return {
    mode: modeLine ? (/[A-Za-z][A-Za-z-]*/.exec(modeLine.text)?.[0] ?? modeLine.text) : "Improvement",
    command: needsCommand || /^`?none`?[.,:;]?(\s|$)/i.test(command) ? undefined : command,
    needsCommand,
    verifySeconds: amount === undefined ? undefined : Number(amount) * (unit === "m" ? 60 : 1),
    rows: readSection(plan, INVENTORY).flatMap(({ plain }) => parseRow(plain) ?? []),
  };
}

export function setCommand(plan: string, command: string): string {
  return setField(plan, "Command", `\`${command}\``);
}

export function setVerifyDuration(plan: string, seconds: number, date: string): string {
  return setField(plan, "Verify duration", `${Math.ceil(seconds)}s measured ${date}`);
}

/** Adds rows to the inventory. Those that it has already are left as they are. */
export function addRows(plan: string, rows: readonly { name: string; paths: readonly string[] }[]): string {
  return rows.reduce((text, { name: given, paths }) => {
    const name = oneLine(given.replace(/[:<>()]/g, " "));
    if (name === "" || readPlan(text).rows.some((row) => row.name === name)) return text;
    return fillSection(text, INVENTORY, [`- [ ] ${name}: ${oneLine(paths.join(", ")) || "."}`]);
  }, plan);
}

/** `sweptAt` is left out for a row that cannot be reached. The row's scope stays on its line. */
export function markRow(plan: string, name: string, evidence: string, sweptAt?: string): string {
  return readSection(plan, INVENTORY).reduce((text, line) => {
    const row = parseRow(line.plain);
    if (row?.name !== name) return text;
    const [mark, result] = sweptAt ? ["x", `swept at ${sweptAt}`] : ["~", "unreachable on this host"];
    const said = oneLine(evidence).replaceAll("(files:", "(files");
    const files = row.scope && ` (files: ${row.scope})`;
    return replaceLine(text, line.index, `- [${mark}] ${name}: ${result} - ${said}${files}`);
  }, plan);
}

/** Writes the operating envelope, but only while the section is empty. After that it is the user's. */
export function fillEnvelope(plan: string, statements: readonly string[]): string {
  const isWritten = readSection(plan, "Operating envelope").some(({ text }) => !PLACEHOLDER.test(text));
  return isWritten ? plan : fillSection(plan, "Operating envelope", bullets(statements));
}

export function addLessons(plan: string, lessons: readonly string[] = []): string {
  const known = readSection(plan, "Lessons").map(({ text }) => text);
  const fresh = bullets(lessons).filter((line) => !known.includes(line));
  return fillSection(plan, "Lessons", fresh);
}

function parseRow(text: string): InventoryRow | undefined {
  const item = readCheckbox(text);
  if (!item || item.rest.startsWith("<")) return undefined;
  const [, name = item.rest, detail = ""] = /^(.+?):(?:\s+(.*))?$/s.exec(item.rest) ?? [];
  const hasResult = /^(swept at|unreachable)\b/.test(detail);
  return {
    name,
    state: item.mark === "x" ? "swept" : item.mark === "~" ? "unreachable" : "unswept",
    scope: hasResult ? (/\(files: (.*)\)/s.exec(detail)?.[1] ?? "") : detail,
    sweptAt: /^swept at `?([0-9a-f]{7,64})\b/.exec(detail)?.[1],
  };
}

/** Finds a `Name: value` line, even outside its section or after a placeholder. An overlooked command verifies nothing. */
function findField(plan: string, name: string): (SectionLine & { value: string }) | undefined {
  const pattern = new RegExp(`^\\s*(?:[-*+] +)?\\**${name}\\**:\\**\\s*(.*)$`, "is");
  const lines = [...readSection(plan, VERIFY), ...readLines(plan).filter(({ text }) => text.startsWith(`${name}:`))];
  const fields = lines.flatMap((line) => {
    const value = pattern.exec(line.plain)?.[1];
    return value === undefined ? [] : [{ ...line, value }];
  });
  return fields.find(({ value }) => value !== "" && !PLACEHOLDER.test(value)) ?? fields[0];
}

function setField(plan: string, name: string, value: string): string {
  const line = findField(plan, name);
  const field = `${name}: ${value}`;
  return line ? replaceLine(plan, line.index, field) : appendToSection(plan, VERIFY, [field]);
}

/** The first line takes the place of the template's `<…>`. */
function fillSection(plan: string, section: string, [first, ...rest]: readonly string[]): string {
  if (first === undefined) return plan;
  const placeholder = readSection(plan, section).find(({ text }) => /^<filled .*>$/.test(text));
  if (!placeholder) return appendToSection(plan, section, [first, ...rest]);
  return appendToSection(replaceLine(plan, placeholder.index, first), section, rest);
}
