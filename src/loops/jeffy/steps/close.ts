import { timestamp } from "../../../support/time.ts";
import { headOf, today } from "../checkpoint.ts";
import type { JeffyEnding } from "../endings.ts";
import type { RunProgress } from "../rules/progress.ts";
import type { JeffyRun } from "../run.ts";
import { parseTask } from "../state/backlog.ts";
import { readWorkTexts } from "../state/files.ts";
import { appendToSection } from "../state/markdown.ts";
import { PLAN } from "../state/paths.ts";
import { recordStep } from "./record.ts";

/** Records a close that the rules have accepted. */
export async function close(run: JeffyRun, progress: RunProgress, isRatchet: boolean): Promise<JeffyEnding> {
  const { mode, iterations, product, evaluator, lastConvergence } = progress;
  const isHunt = mode === "High-hunt";
  const status = isHunt ? "hunted" : "converged";
  const place = `${(await headOf(run.project)) ?? product} - ${today()}`;
  const highs = iterations.filter(({ closed = "" }) => parseTask(closed)?.severity === "High").length;
  const texts = readWorkTexts(run.project.root);
  const backlog = isHunt
    ? appendToSection(texts.backlog, "Hunted", [`Hunted: ${place} - ${highs} Highs closed`])
    : appendToSection(texts.backlog, "Converged", [`Converged: ${place}`]);
  const task = isRatchet ? "The product is unchanged since it last converged." : "Every closing check holds.";
  const unevaluated = evaluator === "absent" || (isRatchet && lastConvergence?.unevaluated === true);
  await recordStep(run, {
    texts: { ...texts, backlog },
    entry: { item: isRatchet ? "RATCHET" : "WRAPUP", status, task },
    facts: { kind: "close", unevaluated: unevaluated || undefined },
    startedAt: timestamp(),
    product,
  });
  const detail = run.memory.verification ? undefined : `No tests were run, because ${PLAN} has no verify command.`;
  return { reason: isRatchet ? "ratchet" : status, detail, isUnevaluated: unevaluated };
}
