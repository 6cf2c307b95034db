import type { AgentFinding } from "../../../formats/schemas/jeffy.ts";
import { readCheckbox } from "../../../support/checkbox.ts";
import { sha256 } from "../../../support/hash.ts";
import { oneLine } from "../../../support/safe-text.ts";
import { isBlank, truncate } from "../../../support/wording.ts";
import { appendToSection, bullets, readLines, readSection, replaceLine } from "./markdown.ts";

export type TaskSeverity = AgentFinding["severity"];

export interface BacklogTask {
  id: string;
  severity: TaskSeverity;
  title: string;
  isBlocked: boolean;
  /** The whole line, which is what identifies a task: people reuse ids and leave them out. */
  line: string;
}

/** A task that is yet to be given an id. */
export interface NewTask extends AgentFinding {
  blockedBy?: string;
}

const SECTIONS = { High: "Now", Medium: "Next", Low: "Later" } as const;
const SEVERITIES = ["High", "Medium", "Low"] as const;
const MAX_REASON = 600;

/** Open and blocked tasks. One that a person ticked is finished. */
export function readTasks(backlog: string): BacklogTask[] {
  return taskLines(backlog).flatMap(({ text }) => parseTask(text) ?? []);
}

export function parseTask(line: string): BacklogTask | undefined {
  const item = readCheckbox(line);
  if (!item || item.mark === "x") return undefined;
  const [, id, labels = "", body = item.rest] =
    /^\**([A-Za-z][\w.-]*\d\w*)\**\s*(?:\(([^)]*)\))?\**\s*:\**\s*(.*)$/s.exec(item.rest) ?? [];
  const [stated = "", kind = ""] = labels.split(",").map((label) => label.trim().toLowerCase());
  const severity = SEVERITIES.find((each) => each.toLowerCase() === stated);
  const title = oneLine(body.split(/\s(?:Consequence|Acceptance|Blocked):/)[0] ?? "").replace(/\.$/, "");
  return {
    // From the title, so that a task keeps its id when it is blocked.
    id: id ?? `T${sha256(title).slice(0, 4)}`,
    severity: severity ? capSeverity(severity, kind, /\bConsequence:/.test(body)) : "High",
    title,
    isBlocked: item.mark === "b",
    line,
  };
}

function severityOf({ severity, class: kind, consequence }: NewTask): TaskSeverity {
  return capSeverity(severity, kind, !isBlank(consequence));
}

/** Leaves out what is filed already. `history` is any text with ids that must not be given out again. */
export function fileTasks(backlog: string, tasks: readonly NewTask[], history = ""): string {
  return tasks.reduce((text, task) => {
    const severity = severityOf(task);
    const line = formatTask(nextId(severity, `${text}\n${history}`), severity, task);
    const title = parseTask(line)?.title.toLowerCase();
    const isKnown = readTasks(text).some(
      (each) => each.title.toLowerCase() === title && SEVERITIES.indexOf(each.severity) <= SEVERITIES.indexOf(severity),
    );
    return isKnown ? text : appendToSection(text, SECTIONS[severity], [line]);
  }, backlog);
}

export function removeTask(backlog: string, task: BacklogTask): string {
  return rewriteTask(backlog, task, null);
}

export function blockTask(backlog: string, task: BacklogTask, reason: string): string {
  return rewriteTask(backlog, task, blocked(task.line, reason));
}

export function readProposals(backlog: string): string[] {
  return proposalLines(backlog).map(({ proposal }) => proposal);
}

export function removeProposal(backlog: string, proposal: string): string {
  const found = proposalLines(backlog).find((line) => line.proposal === proposal);
  return found ? replaceLine(backlog, found.index, null) : backlog;
}

export function addProposals(backlog: string, proposals: readonly string[] = []): string {
  const known = readProposals(backlog);
  const fresh = proposals.filter((proposal) => !known.includes(oneLine(proposal)));
  return appendToSection(backlog, "Proposed", bullets(fresh));
}

/** The `Converged:` and `Hunted:` lines, wherever they stand. */
export function readCloses(backlog: string): string[] {
  return readLines(backlog)
    .map(({ text }) => text)
    .filter((text) => /^(?:[-*+] +)?(?:Converged|Hunted):/.test(text));
}

function capSeverity(severity: TaskSeverity, kind: string, hasConsequence: boolean): TaskSeverity {
  if (kind === "test" || kind === "dev-tooling") return "Low";
  return (kind === "docs" || kind === "build-ci") && !hasConsequence ? "Low" : severity;
}

function taskLines(backlog: string) {
  return Object.values(SECTIONS).flatMap((section) => readSection(backlog, section));
}

function proposalLines(backlog: string) {
  return readSection(backlog, "Proposed").flatMap(({ index, text }) => {
    const proposal = readCheckbox(text)?.rest ?? /^[-*+] +(\S.*)/s.exec(text)?.[1];
    return proposal === undefined ? [] : [{ index, proposal }];
  });
}

function rewriteTask(backlog: string, task: BacklogTask, line: string | null): string {
  const found = taskLines(backlog).find(({ text }) => text === task.line);
  return found ? replaceLine(backlog, found.index, line) : backlog;
}

/** Ids stand at the start of tasks, and in the headings of the journal. */
function nextId(severity: TaskSeverity, used: string): string {
  const letter = severity.charAt(0);
  const id = new RegExp(`^(?:.{1,4}\\[.?\\] *\\**|## iter .*\\| )${letter}(\\d{1,6})\\b`, "gm");
  const last = [...used.matchAll(id)].reduce((highest, [, number]) => Math.max(highest, Number(number)), 0);
  return `${letter}${last + 1}`;
}

function formatTask(id: string, severity: TaskSeverity, task: NewTask): string {
  const dimension = oneLine(task.dimension.replace(/[(),]/g, " ")) || "correctness";
  const consequence = isBlank(task.consequence) ? "" : ` Consequence: ${sentence(task.consequence ?? "")}`;
  // A High that its class makes a Low must not look like a nit in the report.
  const title = task.severity === "High" && severity !== "High" ? `${task.title} (reported as High)` : task.title;
  const text = `${sentence(title)}${consequence} Acceptance: ${oneLine(task.acceptance)}`;
  const line = `- [ ] ${id} (${severity}, ${task.class}, ${dimension}): ${text}`;
  return task.blockedBy === undefined ? line : blocked(line, task.blockedBy);
}

function blocked(line: string, reason: string): string {
  return `${withFullStop(line.replace(/\[.*?\]/, "[b]"))} Blocked: ${sentence(truncate(oneLine(reason), MAX_REASON))}`;
}

function sentence(text: string): string {
  return withFullStop(oneLine(text));
}

function withFullStop(text: string): string {
  return /[.?!…]$/.test(text) ? text : `${text}.`;
}
