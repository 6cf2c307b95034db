import type { Spec } from "../packet/spec/read-spec.ts";
import { truncate } from "../support/wording.ts";

const MAX_LENGTH = 600;

/** What a document says that a criterion is: the passage that has its id, or else the only one that names it. */
export function findCriterionText({ criteria, mentions }: Spec, id: string): string | undefined {
  const text = criteria.find((each) => each.id === id && !each.isNumbered)?.text ?? mentions.get(id);
  return text ? truncate(text, MAX_LENGTH) : undefined;
}
