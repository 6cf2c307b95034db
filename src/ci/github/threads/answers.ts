import type { Report, ReportGroup } from "../../../formats/schemas/report.ts";
import { section } from "../../../support/markdown.ts";
import { codeSpan, markdownText } from "../../../support/safe-text.ts";
import { countOf } from "../../../support/wording.ts";
import { usageOf } from "../commands/grammar.ts";

/** The commands that close a group, as Markdown. In its own thread they need not name it. */
export function renderAnswers(group: ReportGroup, { isInThread = false } = {}): string {
  const verbs =
    group.class === "requirement-question" ? (["answer", "defer"] as const) : (["reject", "defer"] as const);
  return verbs
    .map((verb) => codeSpan(usageOf(verb, isInThread).replace("FINDING", () => nameFinding(group))))
    .join(" or ");
}

export function nameFinding({ round, findings: [lead] }: ReportGroup): string {
  return `${round}/${lead?.id}`;
}

/** The commands that are about no finding, where they would help. */
export function renderDecisions({ waivable = [], rounds_lacking: lacking }: Report): string {
  const waivers = waivable.map(
    ({ round, reviewer }) =>
      `- To go on without ${markdownText(`${reviewer} in ${round}`)}, comment ${codeSpan(`/spar waive ${reviewer} REASON`)}.`,
  );
  const extension = lacking
    ? [`- To allow ${countOf(lacking, "more round")}, comment ${codeSpan(`/spar extend ${lacking} REASON`)}.`]
    : [];
  return section("For a maintainer to decide", [...waivers, ...extension].join("\n"));
}
