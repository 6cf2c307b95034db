import { findingReference } from "../../../formats/round-files.ts";
import type { QuoteSource } from "../../../formats/schemas/ledger.ts";
import type { Records } from "../../../ledger/sharing/records.ts";
import { describeDisposition } from "../../../ledger/wording.ts";
import { countOf } from "../../../support/wording.ts";

/** What the records hold from one comment, whatever has been decided since. Empty if nothing. */
export function describeRecorded({ rounds, extensions }: Records, url: string): string[] {
  const isFromComment = (line: { quote_source?: QuoteSource }) => line.quote_source?.url === url;
  return [
    ...rounds.flatMap(({ name, ledger, waivers }) => [
      ...ledger.filter(isFromComment).map(({ quote_source, ...line }) => {
        const ids = ledger
          .filter(({ of, recorded_at }) => of === line.finding && recorded_at === line.recorded_at)
          .map(({ finding }) => finding);
        const duplicates = ids.length > 0 ? ` (with ${ids.join(", ")} of its group)` : "";
        return `${findingReference(name, line.finding)}${duplicates} ${describeDisposition(line)}`;
      }),
      ...waivers.filter(isFromComment).map(({ reviewer }) => `${reviewer} waived in ${name}`),
    ]),
    ...extensions.filter(isFromComment).map(({ by, stage }) => `${countOf(by, `more ${stage} round`)} allowed`),
  ];
}
