import type { CriterionVerdict } from "../../../formats/schemas/result.ts";
import type { ItemNews, PlanMemory, PlanNews } from "../../../formats/schemas/watch.ts";
import { digestOf } from "../../../support/hash.ts";
import { type Checklist, type ChecklistItem, countTicked, criterionIdOf } from "./checklist.ts";

const ADVANCED = /^\W*advanced\b[\s:.,*-]*/i;
const WORST_FIRST = ["fail", "unknown", "pass"] as const;

type ItemVerdict = Omit<CriterionVerdict, "criterion">;

/** A checklist that shares no item with the one that was judged is a new plan, which begins at `head`. */
export function followPlan(plan: PlanMemory | undefined, checklist: Checklist, head: string | null): PlanMemory {
  const isSame = plan && (plan.items.length === 0 || checklist.some((item) => recall(plan, item)));
  return isSame ? plan : { base: head, items: [] };
}

export function isWholePlanDue(plan: PlanMemory | undefined, checklist: Checklist): boolean {
  return plan !== undefined && looksDone(plan, checklist) && plan.closed !== digestOfItems(checklist);
}

/** The news is what changed since the last review, so that an item is not nagged about. Nothing here ticks a box. */
export function applyVerdicts(
  plan: PlanMemory,
  checklist: Checklist,
  verdicts: readonly CriterionVerdict[],
  { isWholePlan }: { isWholePlan: boolean },
): { plan: PlanMemory; news: PlanNews } {
  const judged = checklist.map((item, index) => ({ item, ...worstVerdict(verdicts, criterionIdOf(index)) }));
  const items = judged.flatMap(({ item, verdict, reason }) => {
    const standing = standingOf(item, { verdict, reason });
    const before = recall(plan, item);
    const isNewlyTicked = item.ticked && before?.ticked === false;
    const isNews =
      before?.verdict !== verdict || standing === "advanced" || (standing === "unsupported" && isNewlyTicked);
    return isNews ? [{ item: item.text, standing, reason: reason.replace(ADVANCED, "") }] : [];
  });
  const next = {
    ...plan,
    items: judged.map(({ item: { text, ticked }, verdict }) => ({ text, verdict, ticked })),
    closed: isWholePlan ? digestOfItems(checklist) : plan.closed,
  };
  // Done again after a relapse needs no second whole-plan review, but is worth saying.
  const complete =
    looksDone(next, checklist) && (isWholePlan || (!isWholePlanDue(next, checklist) && !looksDone(plan, checklist)));
  return { plan: next, news: { ticked: countTicked(checklist), total: checklist.length, items, complete } };
}

function standingOf({ ticked }: ChecklistItem, { verdict, reason }: ItemVerdict): ItemNews["standing"] {
  if (verdict === "pass") return "done";
  if (ticked) return "unsupported";
  return ADVANCED.test(reason) ? "advanced" : "open";
}

/** An item looks done only if every reviewer says so. */
function worstVerdict(verdicts: readonly CriterionVerdict[], id: string): ItemVerdict {
  const given = verdicts.filter(({ criterion }) => criterion === id);
  const [worst] = given.sort((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict));
  return worst ?? { verdict: "unknown", reason: "" };
}

function looksDone(plan: PlanMemory, checklist: Checklist): boolean {
  return checklist.length > 0 && checklist.every((item) => recall(plan, item)?.verdict === "pass");
}

function recall(plan: PlanMemory, item: ChecklistItem) {
  return plan.items.find(({ text }) => text === item.text);
}

function digestOfItems(checklist: Checklist): string {
  return digestOf(checklist.map(({ text }) => text).sort()).slice(0, 20);
}
