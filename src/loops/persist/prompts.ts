import type { Job, OpenFinding, PersistState } from "../../formats/schemas/persist.ts";
import type { Decision } from "../../formats/schemas/round.ts";
import { unique } from "../../support/collections.ts";
import { joinBlocks, section } from "../../support/markdown.ts";
import { fenced } from "../../support/safe-text.ts";
import { isRed } from "../shared/verify.ts";
import { wrapWords } from "../shared/wording.ts";
import { renderCriteria } from "./criteria.ts";
import { redCheck } from "./feedback.ts";
import { describeFinding } from "./findings.ts";
import { FAILURES_BEFORE_NEW_APPROACH } from "./next-step.ts";

// Older failures have been answered by the newer ones, and would only crowd the prompt.
const FAILURES_SHOWN = FAILURES_BEFORE_NEW_APPROACH + 1;

const NEW_APPROACH =
  "Three attempts in a row have failed. Take a different approach: work out what they have in common, and do not patch it once more.";

export interface JobContext {
  /** The open defects of the series. */
  defects: readonly OpenFinding[];
  decisions: readonly Decision[];
  /** The one part of the job that this implementer is to do. */
  part?: string;
}

/** All that a fresh implementer knows of the run. */
export function describeJob(state: PersistState, job: Job, { defects, decisions, part }: JobContext): string {
  const met = state.criteria.filter(({ met }) => met).map(({ id }) => id);
  const failures = job.failures.map(({ reasons }, index) => `### Attempt ${index + 1}\n\n${fence(reasons)}`);
  const approach = job.streak >= FAILURES_BEFORE_NEW_APPROACH ? [NEW_APPROACH] : [];
  const quotes = decisions.map((each) => `${each.settles}\nThe user: ${each.user_quote}`);
  const verify = state.verify ? `It has to pass when you finish.\n\n${fenced(state.verify, "sh")}` : "";
  const isRedAlready = isRed(state.check) && !job.failed_on;
  const start = isRedAlready
    ? `\n\nIt fails already, and making it pass is part of your task.\n\n${fence(redCheck(state))}`
    : "";
  return joinBlocks([
    section("Your task", [...taskOf(state, job), ...approach].join("\n\n")),
    section("Your part of it", part ? `Others do the rest. Do only this:\n\n${fenced(part)}` : ""),
    section("Guidance from the user", fence(state.guidance)),
    section("Decisions the user made", fence(quotes)),
    section("Why earlier attempts failed", failures.slice(-FAILURES_SHOWN).join("\n\n")),
    section("What verifiers objected to before this task", fence(state.dissent)),
    section("Open defects", job.kind === "deslop" ? "" : fence(unique(defects.map(describeFinding)))),
    section("The verify command", verify + start),
    section("All criteria", `Met so far: ${met.join(", ") || "none"}.\n\n${fenced(renderCriteria(state), "markdown")}`),
  ]);
}

/** The message for an attempt. It has the conventional form, which is the one that commit-msg hooks ask for most. */
export function commitMessage({ criteria }: PersistState, { kind, id, failures }: Job): string {
  const text = criteria.find((criterion) => criterion.id === id)?.text;
  const subject = {
    criterion: failures.length > 0 ? `fix: rework ${id}` : `feat: implement ${id}`,
    defects: "fix: repair the defects found in review",
    verify: "fix: make the verify command pass",
    deslop: "refactor: remove needless code",
  }[kind];
  return text ? `${subject}\n\n${wrapWords(text, 72).join("\n")}\n` : subject;
}

function taskOf({ criteria, deslop }: PersistState, job: Job): string[] {
  return {
    criterion: [`Meet ${job.id}:`, fenced(criteria.find(({ id }) => id === job.id)?.text ?? "")],
    defects: [
      "Fix the open defects below. If you find that one is mistaken, leave the code as it is, and answer that you are blocked and why.",
    ],
    verify: ["Make the verify command pass again."],
    deslop: ["Remove these items and nothing else. Behaviour must not change.", fence(deslop?.items ?? [])],
  }[job.kind];
}

function fence(texts: readonly string[]): string {
  return texts.map((text) => fenced(text)).join("\n\n");
}
