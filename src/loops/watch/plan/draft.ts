import path from "node:path";
import draftSchema from "../../../../schemas/jarvis-plan-draft.schema.json" with { type: "json" };
import { loadProject } from "../../../config/load-project.ts";
import { defineFormat } from "../../../formats/format.ts";
import type { PlanDraft } from "../../../formats/schemas/watch.ts";
import { Refusal } from "../../../support/errors.ts";
import { makePrivateFolder, removeTree } from "../../../support/files.ts";
import { sha256 } from "../../../support/hash.ts";
import { formatJson } from "../../../support/json.ts";
import { fenced } from "../../../support/safe-text.ts";
import { isBlank } from "../../../support/wording.ts";
import { readAnswer } from "../../shared/answer.ts";
import { callAgent } from "../../shared/call-agent.ts";
import { requireReviewers } from "../../shared/reviewers.ts";
import type { Session } from "../session.ts";
import { readStateFile } from "../state/folder.ts";
import { prepareStateFolder, writeStateFile } from "../state/write.ts";
import instruction from "../texts/draft.md?raw";

const draftFormat = defineFormat<PlanDraft>(draftSchema);

/** The draft that `keepDraft` put aside for this very text, or else a new one by the first reviewer. */
export async function draftPlan(session: Session, source: string): Promise<PlanDraft> {
  const { repo, settings, host } = session;
  if (isBlank(source))
    throw new Refusal("The plan's source is empty.", { hint: "Give a text that describes the work." });
  const kept = draftFormat.parse(readStateFile(keptFile(session, source)));
  if ("value" in kept) return kept.value;
  const agent = requireReviewers(await loadProject(repo), host, settings.reviewers).first;
  host.notify(`${agent.name} is drafting the plan.`);
  // The source may be a stranger's page, so the agent is held as a reviewer is, in an empty folder.
  const body = `## Source document\n\n${fenced(source)}\n`;
  const step = { access: "read", instruction, body, schema: draftFormat.schema } as const;
  const answer = readAnswer(await callAgent(repo, agent, step, host), draftFormat);
  if (answer.status !== "answered") {
    throw new Refusal(`${agent.name} could not draft the plan (${answer.status}): ${answer.reason}`, {
      hint: 'Try again, or write .jarvis/checklist.md yourself, with a "- [ ] item" line for each step.',
    });
  }
  if (answer.value.items.length > 0) return answer.value;
  throw new Refusal(`${agent.name} found no work to do in the source.`, {
    hint: "Check that it is the right document, and not a login page.",
  });
}

/** Saves a draft, so that a later `--yes` writes the one that the user read and not another. */
export function keepDraft(session: Session, source: string, draft: PlanDraft): void {
  prepareStateFolder(session.state);
  removeTree(session.state.drafts);
  makePrivateFolder(session.state.drafts);
  writeStateFile(keptFile(session, source), formatJson(draft));
}

function keptFile({ state }: Session, source: string): string {
  return path.join(state.drafts, `${sha256(source)}.json`);
}
