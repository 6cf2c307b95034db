import criteriaSchema from "../../../../schemas/persist-criteria.schema.json" with { type: "json" };
import { defineFormat } from "../../../formats/format.ts";
import type { CriteriaAnswer } from "../../../formats/schemas/persist.ts";
import { hasUncommittedWork, screenSnapshot } from "../../../git/withheld/screen.ts";
import { fenced } from "../../../support/safe-text.ts";
import { ask } from "../agents.ts";
import { numberCriteria } from "../criteria.ts";
import { newJob } from "../jobs.ts";
import { askForRepair, commitLeftovers } from "../keep-work.ts";
import type { PersistEnding, PersistRun } from "../run.ts";
import draftText from "../texts/draft.md?raw";

const criteriaFormat = defineFormat<CriteriaAnswer>(criteriaSchema);

export async function draftCriteria(run: PersistRun): Promise<PersistEnding | undefined> {
  const { state, repo, listener } = run;
  listener.announce("Drawing criteria from the goal.", "detail");
  const body = `## The goal\n\n${fenced([state.goal, ...state.guidance].join("\n\n"))}\n`;
  // An interrupted trial of the verify command may have left files.
  const readFiles = async () => (await hasUncommittedWork(repo)) && (await screenSnapshot(repo, "worktree")).tree;
  const before = await readFiles();
  const answer = await ask(run, { instruction: draftText, body }, criteriaFormat);
  if ((await readFiles()) !== before)
    return askForRepair("Files changed while the agent was only to read. Commit or undo that.");
  if (answer.status === "unavailable") return undefined;
  if (answer.status !== "answered" || answer.value.criteria.length === 0) {
    const why = "reason" in answer ? answer.reason : "its list was empty";
    return { kind: "no-implementer", details: [`It drew no criteria from the goal: ${why}`] };
  }
  state.criteria = numberCriteria(answer.value.criteria.map((text) => text.replace(/^\s*AC-\d+[:.]\s*(?=\S)/, "")));
  state.verify ??= answer.value.verify_command.trim();
  return undefined;
}

/** Has the user accept the criteria and the verify command. From here on they are read from the state alone. */
export async function acceptTerms({ state, listener }: PersistRun): Promise<PersistEnding | undefined> {
  const terms = await listener.accept({ criteria: state.criteria, verify: state.verify ?? "" });
  if (!terms) return { kind: "criteria" };
  const phase = state.options.jobs > 1 ? "split" : "implement";
  const jobs = terms.criteria.map(({ id }) => ({ ...newJob("criterion", id), phase }));
  if (terms.verify !== state.verify || !state.verify_trial)
    Object.assign(state, { verify_trial: "due", check: undefined });
  Object.assign(state, { ...terms, accepted: true, jobs });
  return undefined;
}

/** A fresh criteria document gets a commit of its own, and is frozen from there. */
export async function commitCriteria(run: PersistRun): Promise<PersistEnding | undefined> {
  const { state, listener } = run;
  const path = state.uncommitted_source;
  const problem = await commitLeftovers(run, "docs: add the acceptance criteria");
  if (problem) return problem;
  listener.announce(`${path} was not committed, so it has a commit of its own now.`);
  Object.assign(state, { source: { ...state.source, path }, uncommitted_source: undefined });
  return undefined;
}
