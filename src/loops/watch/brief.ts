import type { ProjectConfig } from "../../config/project-config.ts";
import type { Trigger } from "../../formats/schemas/watch.ts";
import { parseReference } from "../../ledger/reference.ts";
import type { Brief } from "../../packet/brief.ts";
import { buildDiff } from "../../packet/diff.ts";
import { type Document, generatedDocument, projectDocuments } from "../../packet/documents.ts";
import { describeLeftOutGuidance, findGuidance } from "../../packet/guidance.ts";
import { unique, uniqueBy } from "../../support/collections.ts";
import { fenced } from "../../support/safe-text.ts";
import { withoutCredentials } from "../../support/secrets.ts";
import { truncate } from "../../support/wording.ts";
import type { WatchedChange } from "./changes.ts";
import { type ChangeSize, gatherGuidance, readNotes } from "./guidance.ts";
import { type Checklist, criterionIdOf } from "./plan/checklist.ts";
import { withOwnRuleFiles } from "./rule-files.ts";
import type { Session } from "./session.ts";
import { readLog } from "./state/log.ts";
import criteria from "./texts/criteria.md?raw";
import navigator from "./texts/navigator.md?raw";
import verdicts from "./texts/verdicts.md?raw";
import { claimsOf } from "./worth-saying.ts";

const MAX_CONTEXT_CHARACTERS = 100_000;
const MAX_EARLIER_CLAIMS = 20;

// Only a claim with no new word counts as a repeat, and a model left to itself rewords every time.
const KEEP_WORDING =
  "If you find a defect that is among the earlier remarks, report it with that claim word for word. Give any other defect its own words.";

const OCCASIONS: Record<Trigger | "once", string> = {
  edit: "The person paused after editing. The diff is what is new since the last review.",
  risk: "The person edited a path that they marked as risky, where one line matters. The diff is what is new since the last review.",
  commit: "The person committed. The diff is what was committed.",
  plan: "Every item of the checklist looks done. The diff is the work on the whole plan: look for what falls between the items.",
  once: "The person asked for a review. The diff is their uncommitted work.",
};

export interface ReviewRequest {
  trigger: Trigger | "once";
  change: WatchedChange;
  /** Empty outside plan mode. */
  checklist: Checklist;
}

/** `session.repo` holds the subject's commits. */
export async function buildBrief(
  session: Session,
  { trigger, change, checklist }: ReviewRequest,
  changes: readonly ChangeSize[],
  project: ProjectConfig,
): Promise<Brief> {
  const found = await findGuidance(
    await withOwnRuleFiles(session, change.head.tree),
    changes.map(({ path }) => path),
    project.policy,
  );
  if (found.leftOut.length > 0) session.host.notify(describeLeftOutGuidance(found.leftOut));
  const { focus, conventions, persona } = await gatherGuidance(session, changes, found.rules);
  const plan =
    checklist.length > 0
      ? [...(await readNotes(session, [session.state.plan])), await checklistDocument(checklist)]
      : [];
  const projectRules = [...conventions, ...projectDocuments(session.repo.root, project.rules)];
  const occasion = `Trigger: ${trigger}. ${OCCASIONS[trigger]}`;
  const order = describeOrder({
    "The plan and its checklist": plan,
    "The person's focus notes": focus,
    "The project's conventions": projectRules,
    "What the person wants watched and skipped": persona,
  });
  const rules = uniqueBy([...focus, ...projectRules, ...persona], ({ name }) => name);
  const earlier = earlierRemarks(session, changes);
  return {
    stage: "candidate",
    lessons: await Promise.all(found.lessons.map(withoutCredentials)),
    base: change.base,
    head: change.head,
    criteria: [...plan, generatedDocument("jarvis-criteria.md", criteria)],
    rules: await Promise.all(rules.map(async (rule) => ({ ...rule, text: await withoutCredentials(rule.text) }))),
    instructions: [
      occasion,
      navigator,
      ...order,
      ...(plan.length > 0 ? [verdicts] : []),
      ...(earlier.length > 0 ? [KEEP_WORDING] : []),
    ],
    evidence: [...(await restOfTheWork(session, change, project)), ...earlier],
    verdictsOn: checklist.map((_, index) => criterionIdOf(index)),
  };
}

async function checklistDocument(checklist: Checklist): Promise<Document> {
  const lines = checklist.map(
    ({ text, ticked }, index) => `- [${ticked ? "x" : " "}] ${criterionIdOf(index)} ${text}\n`,
  );
  return generatedDocument("checklist.md", await withoutCredentials(lines.join("")));
}

function describeOrder(ranks: Record<string, readonly Document[]>): string[] {
  const lines = Object.entries(ranks)
    .filter(([, documents]) => documents.length > 0)
    .map(([what, documents], index) => `${index + 1}. ${what}: ${documents.map(({ name }) => name).join(", ")}`);
  // The project chooses the names, so they are fenced.
  return lines.length > 0 ? ["Weigh the documents in this order, strongest first.", fenced(lines.join("\n"))] : [];
}

function earlierRemarks({ state }: Session, changes: readonly ChangeSize[]) {
  const paths = new Set(changes.map(({ path }) => path));
  const spoken = readLog(state).filter(
    ({ withheld, location }) => !withheld && parseReference(location, "location").some(({ path }) => paths.has(path)),
  );
  const claims = unique(spoken.flatMap(claimsOf)).slice(-MAX_EARLIER_CLAIMS);
  const name = "The earlier remarks on these files, which may no longer hold";
  return claims.length > 0 ? [{ name, text: claims.join("\n") }] : [];
}

async function restOfTheWork({ repo }: Session, { committed, base }: WatchedChange, { policy }: ProjectConfig) {
  if (!committed || committed.tree === base.tree) return [];
  const { text } = await buildDiff(repo, { base: committed.tree, head: base.tree }, policy);
  const name = "The rest of the uncommitted change, which base/ already holds. It is context, and not under review";
  return [{ name, text: truncate(text, MAX_CONTEXT_CHARACTERS) }];
}
