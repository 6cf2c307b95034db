import path from "node:path";
import type { Disposition } from "../formats/vocabulary.ts";
import { findRuling, lostAppeals } from "../ledger/appeals.ts";
import { isDemoted } from "../ledger/classes.ts";
import { isRejection } from "../ledger/disposition-rules.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { compareSeverity, severityOf } from "../ledger/severity.ts";
import { fixKind } from "../ledger/wording.ts";
import { unlessEmpty } from "../support/collections.ts";
import type { Judgment } from "./gate-case.ts";

/** The gate file's lists of findings. Every reported defect that does not block is in one, unless it was fixed. */
export function listFindings({ rounds, lostFixes }: Judgment) {
  const all = rounds
    .flatMap((round) =>
      round.states.map((state) => ({
        ...state,
        round,
        entry: { ...nameRound(round), id: state.id, class: state.class },
      })),
    )
    .sort(compareSeverity);
  const open = all
    .filter(({ isOpen }) => isOpen)
    .map(({ entry: { series, ...entry }, severity }) => ({ ...entry, severity }));
  const closedBy = (...dispositions: Disposition[]) =>
    all.flatMap(({ line, ...rest }) =>
      rest.isClosed && line && !line.auto && dispositions.includes(line.disposition) ? { ...rest, line } : [],
    );
  const fixed = closedBy("fix");
  const countFixes = (kind: string) => fixed.filter(({ line }) => fixKind(line) === kind).length;
  const defects = open.filter((entry) => entry.class === "defect").length;
  const demoted = all.filter((finding) => isDemoted(finding) && finding.line?.disposition !== "fix");
  const lost = fixed.filter(({ line }) => lostFixes.includes(line.commit ?? ""));
  return {
    open: { defect: defects, "requirement-question": open.length - defects },
    open_findings: open,
    advisory_findings: unlessEmpty(
      all.flatMap(({ entry, advisory: reason, location, claim, ...rest }) =>
        reason ? { ...entry, severity: severityOf(rest), reason, location, claim } : [],
      ),
    ),
    auto_deferred: all.filter(({ line }) => line?.auto).length,
    deferred_findings: closedBy("defer").map(({ entry, line }) => ({
      ...entry,
      to: line.to ?? "",
      quote_source: line.quote_source,
    })),
    unhandled_findings: all.filter(({ line }) => !line).map(({ entry }) => entry),
    rejected_findings: closedBy("reject", "duplicate")
      .filter((finding) => isRejection(finding, finding.line, finding.round.findings))
      .map(({ entry, line, claim, appeals }) => {
        const of = line.disposition === "duplicate" ? line.of : undefined;
        const evidence = of
          ? `closed as a duplicate of ${of}, which is not in its group. It claims: ${claim}`
          : (line.evidence ?? "");
        return {
          ...entry,
          evidence,
          user_quote: line.user_quote,
          quote_source: line.quote_source,
          duplicate_of: of,
          appeal: findRuling(appeals, line),
          lost_appeals: lostAppeals(appeals).length || undefined,
        };
      }),
    demoted_findings: unlessEmpty(
      demoted.map(({ entry, class_reason, location, claim }) => ({ ...entry, reason: class_reason, location, claim })),
    ),
    fixes: {
      proved: countFixes("proved"),
      attested: countFixes("attested"),
      rechecked: countFixes("rechecked") || undefined,
    },
    lost_fixes: unlessEmpty(lost.map(({ entry, line }) => ({ ...entry, commit: line.commit ?? "" }))),
  };
}

export function nameRound({ folder, name }: RecordedRound): { series: string; round: string } {
  return { series: path.basename(path.dirname(folder)), round: name };
}
