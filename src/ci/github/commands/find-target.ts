import { findingReference } from "../../../formats/round-files.ts";
import type { Report, ReportFinding, ReportGroup } from "../../../formats/schemas/report.ts";
import { Refusal } from "../../../support/errors.ts";
import { quote } from "../../../support/wording.ts";
import { createGroupFinder } from "../threads/thread.ts";

export interface CommandTarget {
  group: ReportGroup;
  finding: ReportFinding;
}

/** The findings that a word can mean. It is only ever compared with names, and never becomes a path. */
function findNamed({ groups }: Report, word: string): CommandTarget[] {
  return groups.flatMap((group) =>
    group.findings
      .filter(({ id }) => [id, findingReference(group.round, id)].some((name) => isSameName(name, word)))
      .map((finding) => ({ group, finding })),
  );
}

/** A phone may have changed the case. */
export function isSameName(name: string, word: string): boolean {
  return name.toLowerCase() === word.toLowerCase();
}

/** The finding that a command names, or else the one that leads the group of its thread. */
export function findTarget(
  report: Report,
  { verb, finding: word }: { verb: string; finding?: string },
  threadMark?: string,
): CommandTarget {
  // A thread offers commands for its finding's repeats in other rounds, which it names in full.
  if (threadMark === undefined || word?.includes("/")) return requireOne(findNamed(report, word ?? ""), word ?? "");
  const group = createGroupFinder(report)({ body: threadMark });
  const named = word === undefined ? undefined : findNamed(report, word).map(({ finding }) => finding);
  const members = group?.findings.filter((finding) => named?.includes(finding) ?? true) ?? [];
  const finding = members.find((each) => verb === "answer" && each.class === "requirement-question") ?? members[0];
  if (group && finding) return { group, finding };
  const hint = "Name the finding with its round, as ROUND/ID.";
  if (!group) throw new Refusal("This thread's finding is not in this pull request's records.", { hint });
  throw new Refusal(`This thread is not about ${word}.`, {
    hint: `${hint} If you did not mean that as an id, put another word before it.`,
  });
}

function requireOne(targets: readonly CommandTarget[], word: string): CommandTarget {
  const [target, ...others] = targets;
  if (!target) {
    throw new Refusal(`This pull request has no finding ${quote(word)}.`, {
      hint: "Put its id from spar's report first, or reply in its thread without an id.",
    });
  }
  if (others.length === 0) return target;
  throw new Refusal(`${quote(word)} can mean several findings.`, {
    hint: `Name one of: ${targets.map(({ group, finding }) => findingReference(group.round, finding.id)).join(", ")}`,
  });
}
