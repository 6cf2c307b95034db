import { timestamp } from "../../../support/time.ts";
import { headOf, today } from "../checkpoint.ts";
import type { JeffyEnding } from "../endings.ts";
import { findLeftToUser } from "../rules/closing.ts";
import type { RunProgress } from "../rules/progress.ts";
import type { JeffyRun } from "../run.ts";
import { parseTask } from "../state/backlog.ts";
import { readWorkTexts } from "../state/files.ts";
import { appendToSection } from "../state/markdown.ts";
import { PLAN } from "../state/paths.ts";
import { recordStep } from "./record.ts";

/** Records a close that the rules have accepted. One that leaves something to the user earns only the next ratchet. */
export async function close(run: JeffyRun, progress: RunProgress, isRatchet: boolean): Promise<JeffyEnding> {
  const { mode, iterations, product, evaluator, lastConvergence } = progress;
  const isHunt = mode === "High-hunt";
  const reached = isHunt ? "hunted" : "converged";
  const left = findLeftToUser(progress);
  const isSettled = left.length === 0;
  const place = `${(await headOf(run.project)) ?? product} - ${today()}`;
  const highs = iterations.filter(({ closed = "" }) => parseTask(closed)?.severity === "High").length;
  const texts = readWorkTexts(run.project.root);
  const backlog = isHunt
    ? appendToSection(texts.backlog, "Hunted", [`Hunted: ${place} - ${highs} Highs closed`])
    : appendToSection(texts.backlog, "Converged", [`Converged: ${place}`]);
  const held = isRatchet
    ? "The product is unchanged since it last passed the closing checks."
    : "Every closing check holds.";
  const task = isSettled
    ? held
    : `It has not ${isHunt ? "finished the hunt" : "converged"}, because ${left.join("; ")}.`;
  const unevaluated = evaluator === "absent" || (isRatchet && lastConvergence?.unevaluated === true);
  await recordStep(run, {
    texts: isSettled ? { ...texts, backlog } : texts,
    entry: { item: isRatchet ? "RATCHET" : "WRAPUP", status: isSettled ? reached : "blocked", task },
    facts: { kind: "close", unevaluated: unevaluated || undefined },
    startedAt: timestamp(),
    product,
  });
  const detail = run.memory.verification ? undefined : `No tests were run, because ${PLAN} has no verify command.`;
  if (!isSettled) return { reason: "unsettled", detail: [task, detail].join(" ").trim(), isUnevaluated: unevaluated };
  return { reason: isRatchet ? "ratchet" : reached, detail, isUnevaluated: unevaluated };
}
