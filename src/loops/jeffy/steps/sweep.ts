import type { SweepAnswer } from "../../../formats/schemas/jeffy.ts";
import { sweepMark } from "../inventory.ts";
import type { JeffyRun } from "../run.ts";
import { fileTasks } from "../state/backlog.ts";
import { markRow, readPlan } from "../state/plan.ts";
import type { CheckedTurn, StepResult } from "./result.ts";

/** Marks the swept rows and files the findings. Rows that the agent was not asked to sweep stay as they are. */
export function settleSweep({ project }: JeffyRun, checked: CheckedTurn, answer: SweepAnswer): StepResult {
  const { turn, texts, product, history } = checked;
  const reports = readPlan(texts.plan).rows.flatMap((row) => {
    const report = answer.rows.find(({ name }) => name.trim() === row.name);
    return report && turn.subjects.includes(row.name) ? [{ ...report, row }] : [];
  });
  const plan = reports.reduce((text, { row, result, evidence }) => {
    const mark = result === "swept" ? sweepMark(project, row, product, turn.head) : undefined;
    return markRow(text, row.name, evidence, mark);
  }, texts.plan);
  const outcomes = reports.map(({ row, result }) => `${row.name} ${result}`).join(", ") || "No row was swept";
  return {
    texts: { plan, backlog: fileTasks(texts.backlog, answer.findings, history) },
    entry: { item: "SWEEP", status: reports.length > 0 ? "done" : "blocked", task: `${outcomes}. ${answer.summary}` },
    facts: { kind: "sweep", rows_swept: reports.length },
  };
}
