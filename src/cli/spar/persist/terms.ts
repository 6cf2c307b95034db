import type { Criterion } from "../../../formats/schemas/persist.ts";
import { numberCriteria } from "../../../loops/persist/criteria.ts";
import type { Terms } from "../../../loops/persist/run.ts";
import type { Host } from "../../../support/host.ts";
import { oneLine } from "../../../support/safe-text.ts";
import { isBlank, truncate } from "../../../support/wording.ts";
import type { Context } from "../../context.ts";
import { askChoice, askText } from "../../prompts.ts";
import { type Output, styled } from "../../terminal.ts";

const ACTIONS = {
  accept: "Accept, and start",
  edit: "Edit or remove a criterion",
  add: "Add a criterion",
  verify: "Change the verify command",
  stop: "Not now",
};

/** The proposal as the user changes and accepts it. Undefined if they leave, or cannot be asked. */
export async function settleTerms(proposal: Terms, hasAgreed: boolean, context: Context): Promise<Terms | undefined> {
  const { host, stderr } = context;
  if (!hasAgreed && !context.isInteractive) return undefined;
  let { criteria, verify } = proposal;
  for (;;) {
    printTerms(stderr, { criteria, verify });
    const action = hasAgreed ? "accept" : await askChoice("These are frozen once you accept them.", ACTIONS, host);
    if (action === undefined || action === "stop") return undefined;
    if (action === "accept") return { criteria, verify };
    if (action === "edit") criteria = await editOne(criteria, host);
    if (action === "add") criteria = await addOne(criteria, host);
    if (action === "verify")
      verify = (await askText("The verify command, or nothing for none", host, verify))?.trim() ?? verify;
  }
}

export function printTerms(output: Output, { criteria, verify }: Terms): void {
  for (const { id, text } of criteria) output.line("  ", styled("bold", id), `  ${text}`);
  output.line(verify ? `Verify command: ${verify}` : styled("yellow", "No verify command: the work will be untested."));
}

async function editOne(criteria: Criterion[], host: Host): Promise<Criterion[]> {
  const labels = Object.fromEntries(criteria.map(({ id, text }) => [id, `${id}  ${truncate(text, 70)}`]));
  const id = await askChoice("Which one?", labels, host);
  const chosen = criteria.find((each) => each.id === id);
  const text = chosen && (await askText(`${id}, or nothing to remove it`, host, chosen.text));
  if (text === undefined) return criteria;
  if (!isBlank(text)) return criteria.map((each) => (each === chosen ? { ...each, text: oneLine(text) } : each));
  if (criteria.length > 1) return criteria.filter((each) => each !== chosen);
  host.notify("The last criterion cannot be removed.");
  return criteria;
}

async function addOne(criteria: Criterion[], host: Host): Promise<Criterion[]> {
  const text = (await askText("The new criterion", host)) ?? "";
  return isBlank(text) ? criteria : [...criteria, ...numberCriteria([text], criteria)];
}
