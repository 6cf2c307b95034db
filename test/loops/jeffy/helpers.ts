import fs from "node:fs";
import { fileURLToPath } from "node:url";
import type { ReviewerEntry } from "../../../src/formats/schemas/config-files.ts";
import type { AgentFinding, AuditAnswer, SweepAnswer, TaskAnswer } from "../../../src/formats/schemas/jeffy.ts";
import { drive } from "../../../src/loops/jeffy/drive.ts";
import { type LaunchRequest, launch } from "../../../src/loops/jeffy/launch/launch.ts";
import { withPausedRun } from "../../../src/loops/jeffy/pause.ts";
import { openProject } from "../../../src/loops/jeffy/project.ts";
import { findImplementers } from "../../../src/loops/shared/implementer.ts";
import { shellLine } from "../../../src/support/safe-text.ts";
import type { Finished } from "../../helpers/executable.ts";
import { type Files, makeProject, type Project } from "../../helpers/project.ts";
import { reviewer } from "../../helpers/reviewers.ts";

/** One start of implementer.sh. */
export interface Move {
  write?: Record<string, string>;
  shell?: string;
  answer?: AuditAnswer | SweepAnswer | TaskAnswer | string;
}

export const REQUEST: LaunchRequest = {
  mode: "Improvement",
  budget: 10,
  focus: "",
  maxSeconds: 0,
  maxIterationSeconds: 0,
  maxContextGrowth: 0,
  isHookDriven: false,
};

/** `negate` has a planted bug that the tests miss. */
const CALCULATOR = {
  "calc.sh": "add() { echo $(($1 + $2)); }\nnegate() { echo $1; }\n",
  "greet.sh": "echo Helo\n",
  "test.sh": '. ./calc.sh\n[ "$(add 1 2)" = 3 ] || { echo "FAIL: add 1 2"; exit 1; }\n',
};
export const NEGATE_FIXED = { "calc.sh": "add() { echo $(($1 + $2)); }\nnegate() { echo $((-$1)); }\n" };
export const ADD_BROKEN = { "calc.sh": "add() { echo 0; }\n" };

export function finding(severity: AgentFinding["severity"], title: string): AgentFinding {
  return { severity, class: "runtime", dimension: "correctness", title, acceptance: "the known answer comes out" };
}

export const LOST_SIGN = finding("High", "negate keeps the sign");

export function audit(findings: AgentFinding[] = [], more: Partial<AuditAnswer> = {}): Move & { answer: AuditAnswer } {
  const inventory = [{ name: "calc", paths: ["calc.sh"] }];
  const answer = { summary: "Read and ran it all.", complete: true, findings, inventory, verify_command: "sh test.sh" };
  return { answer: { ...answer, envelope: ["Whole numbers only."], ...more } };
}

export function sweep(...names: string[]): Move {
  const rows = names.map((name) => ({ name, result: "swept" as const, evidence: "4 known answers" }));
  return { answer: { summary: "All as expected.", rows, findings: [] } };
}

export function fix(write: Record<string, string>, outcome: TaskAnswer["outcome"] = "fixed"): Move {
  return { write, answer: { summary: "The check passes now.", outcome } };
}

export function makeCalculator(files: Files = {}): Project {
  const project = makeProject({ base: { ...CALCULATOR, ...files }, change: null });
  // Or every checkpoint would start one more git.
  fs.appendFileSync(project.path(".git/config"), "[maintenance]\nauto = false\n");
  return project;
}

/** Configures the implementer for the next run. */
export function script(project: Project, moves: readonly Move[], reviewers: ReviewerEntry[] = [reviewer("a")]): void {
  const folder = project.outside("implementer");
  fs.rmSync(folder, { recursive: true, force: true });
  project.write(Object.fromEntries(moves.map((move, at) => [`${folder}/move-${at}.sh`, shellScriptOf(move)])));
  const argv = ["/bin/sh", fileURLToPath(new URL("implementer.sh", import.meta.url)), "{prompt}", folder];
  project.configure({ reviewers, implementers: [{ preset: "command", argv }] });
}

function shellScriptOf({ write = {}, shell = "", answer = "" }: Move): string {
  const print = (text: string) => shellLine(["printf", "%s", text]);
  const writes = Object.entries(write).map(([file, content]) => `${print(content)} > ${shellLine([file])}`);
  return [...writes, shell, print(typeof answer === "string" ? answer : JSON.stringify(answer))].join("\n");
}

/** What the implementer was given since it was scripted. */
export function prompts(project: Project): string[] {
  const folder = project.outside("implementer");
  return fs
    .readdirSync(folder)
    .filter((name) => name.startsWith("prompt-"))
    .map((_, start) => project.read(`${folder}/prompt-${start}.md`));
}

/** A whole run of the default driver, in the test's own process. */
export async function runLoop(project: Project, request: Partial<LaunchRequest> = {}, cwd = project.root) {
  const host = { ...project.host, cwd };
  const opened = await openProject(host);
  const run = await launch(opened, withPausedRun(opened, { ...REQUEST, ...request }), host);
  const report = await drive(run, findImplementers(host)[0]);
  return { ...report, reason: report.ending.reason, text: report.lines.join("\n") };
}

export function jeffy(project: Project, ...args: string[]): Promise<Finished> {
  return project.start(args, { executable: "jeffy" }).finished;
}

/** `<item> <status>` of each entry. */
export function journalled(project: Project, file = "JOURNAL.md"): string[] {
  return [...project.read(file).matchAll(/^## iter .* \| (\S+) \| (\w+)\r?$/gm)].map(
    ([, item, status]) => `${item} ${status}`,
  );
}

export function checkpoints(project: Project): string[] {
  return project.git("log", "--reverse", "--format=%s", "--grep=^jeffy:").split("\n");
}

export const HOOK_SETTINGS = JSON.stringify({
  hooks: { Stop: [{ hooks: [{ type: "command", command: "jeffy hook stop", timeout: 1800 }] }] },
});
