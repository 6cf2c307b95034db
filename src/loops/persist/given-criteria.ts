import type { Criterion } from "../../formats/schemas/persist.ts";
import { readSpec, type Spec } from "../../packet/spec/read-spec.ts";
import { groupBy } from "../../support/collections.ts";
import { Refusal } from "../../support/errors.ts";
import { countOf, isBlank, quote } from "../../support/wording.ts";
import { newCriterion } from "./criteria.ts";

/** The criteria of the --criteria document, and warnings about all that might have been meant as one and is none. */
export function criteriaOf(file: string, text: string): { criteria: Criterion[]; warnings: string[] } {
  const spec = readSpec(text);
  const criteria = spec.criteria.map(({ id, text }) => newCriterion(id, text));
  const stray = [...spec.mentions.keys()].filter((id) => !criteria.some((criterion) => criterion.id === id));
  const warnings = [
    stray.length > 0 && `${quote(file)} mentions ${stray.join(", ")}, but no criterion has that id, so it is left out.`,
    spec.leftOut.length > 0 && `Not taken as criteria from ${quote(file)}: ${describeLeftOut(spec)}.`,
  ].filter((warning) => warning !== false);
  const blank = criteria.find((criterion) => isBlank(criterion.text));
  if (criteria.length > 0 && !blank) return { criteria, warnings };
  const lack =
    spec.leftOut.length > 0 ? `no criteria, only ${describeLeftOut(spec)}` : "no AC-n items and no list items";
  throw new Refusal(`${quote(file)} ${blank ? `does not say what ${blank.id} is` : `has ${lack}`}.`, {
    hint: 'Write one criterion to a line, as in "- AC-1: An empty cart costs 0."',
  });
}

function describeLeftOut({ leftOut }: Spec): string {
  return [...groupBy(leftOut, ({ section }) => section)]
    .map(([section, items]) => `${countOf(items.length, "item")} ${section ? `under ${quote(section)}` : "at the top"}`)
    .join(", ");
}
