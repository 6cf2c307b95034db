import path from "node:path";
import validateDraft from "validator:jarvis-plan-draft";
import draftSchema from "../../../../schemas/jarvis-plan-draft.schema.json" with { type: "json" };
import { loadProject } from "../../../config/load-project.ts";
import { wantsSandbox } from "../../../engine/seats.ts";
import { defineFormat } from "../../../formats/format.ts";
import type { ReviewerConfig } from "../../../formats/schemas/config.ts";
import type { PlanDraft } from "../../../formats/schemas/watch.ts";
import type { AgentOutcome } from "../../../reviewers/outcome.ts";
import { runAgent } from "../../../reviewers/run-agent.ts";
import { probeSandbox } from "../../../reviewers/sandbox/probe.ts";
import type { AgentTask } from "../../../reviewers/vendor.ts";
import { Refusal } from "../../../support/errors.ts";
import { makePrivateFolder, removeTree } from "../../../support/files.ts";
import { sha256 } from "../../../support/hash.ts";
import { formatJson } from "../../../support/json.ts";
import { fenced } from "../../../support/safe-text.ts";
import { withTempFolder } from "../../../support/temp-folder.ts";
import { isBlank } from "../../../support/wording.ts";
import { readAnswer } from "../../shared/answer.ts";
import { chooseReviewers } from "../reviewers.ts";
import type { Session } from "../session.ts";
import { prepareStateFolder, writeStateFile } from "../state/claim.ts";
import { readStateFile } from "../state/folder.ts";
import instruction from "../texts/draft.md?raw";

const draftFormat = defineFormat<PlanDraft>(validateDraft);

type Place = Pick<Session, "repo" | "state" | "settings" | "host">;

/** The draft that `keepDraft` put aside for this very text, or else a new one by the first reviewer. */
export async function draftPlan(place: Place, source: string): Promise<PlanDraft> {
  const { repo, settings, host } = place;
  if (isBlank(source))
    throw new Refusal("The plan's source is empty.", { hint: "Give a text that describes the work." });
  const kept = draftFormat.parse(readStateFile(keptFile(place, source)));
  if ("value" in kept) return kept.value;
  const [agent] = chooseReviewers(await loadProject(repo), settings.reviewers, host).reviewers;
  host.notify(`${agent.name} is drafting the plan.`);
  const answer = readAnswer(await ask(agent, source, place), draftFormat);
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

/** So that a later `--yes` writes the draft that the user read, and not another one. */
export function keepDraft(place: Place, source: string, draft: PlanDraft): void {
  prepareStateFolder(place.state);
  removeTree(place.state.drafts);
  makePrivateFolder(place.state.drafts);
  writeStateFile(keptFile(place, source), formatJson(draft));
}

function keptFile({ state }: Place, source: string): string {
  return path.join(state.drafts, `${sha256(source)}.json`);
}

/** The agent works in an empty folder, as a reviewer would be held: the source may be a stranger's page. */
async function ask(agent: ReviewerConfig, source: string, { repo, host }: Place): Promise<AgentOutcome> {
  const support = wantsSandbox(agent) ? await probeSandbox(host.env) : { problem: "it is off" };
  if ("problem" in support && (agent.sandbox === "required" || agent.network === false)) {
    return { status: "unavailable", reason: `its configuration needs the OS sandbox, but ${support.problem}` };
  }
  const { $schema, ...schema } = draftSchema;
  return withTempFolder((temp) => {
    const task: AgentTask = {
      access: "read",
      instruction,
      body: `## Source document\n\n${fenced(source)}\n`,
      schema,
      model: agent.model,
      effort: agent.effort,
      timeoutSeconds: agent.timeout_seconds,
      cwd: path.join(temp, "empty"),
      folder: path.join(temp, "agent"),
      host,
    };
    makePrivateFolder(task.cwd);
    const sandbox = "bwrap" in support ? { ...support, privatePaths: [repo.root, repo.commonDir] } : undefined;
    return runAgent({ agent, task, sandbox }, host);
  });
}
