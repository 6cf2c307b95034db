import { findCriterionIds } from "../../formats/criterion-ids.ts";
import type { Finding } from "../../formats/schemas/findings.ts";
import type { CitedCriterion } from "../../formats/schemas/report.ts";
import type { DocumentRecord, Round } from "../../formats/schemas/round.ts";
import type { Repo } from "../../git/repository.ts";
import type { RecordedRound } from "../../ledger/series.ts";
import { isNamedFile } from "../../packet/documents.ts";
import { BUILT_IN_CRITERIA } from "../../packet/requirements.ts";
import { readAsReviewed } from "../../series/read-as-reviewed.ts";
import { unique } from "../../support/collections.ts";
import { findCriterionText } from "../criterion-text.ts";

/** The criteria that a round's findings link to. Shared rounds have no packet, so documents are found by their digests. */
export async function readCitedCriteria(repo: Repo, { round, findings }: RecordedRound): Promise<CitedCriterion[]> {
  const ids = unique(findings.flatMap(criterionIdsCitedBy));
  if (ids.length === 0) return [];
  const { readSpec } = await import("../../packet/spec/read-spec.ts");
  const found = await Promise.all(round.criteria.map((record) => readCriteria(repo, round, record)));
  const documents = found.flatMap((each) => (each ? { spec: readSpec(each.text), local: !each.isCommitted } : []));
  return ids.flatMap((id) =>
    documents
      .flatMap(({ spec, local }) => {
        const text = findCriterionText(spec, id);
        return text ? { id, text, local } : [];
      })
      .slice(0, 1),
  );
}

export function criterionIdsCitedBy({ link_kind, link }: Finding): string[] {
  return link_kind === "criterion" ? findCriterionIds(link) : [];
}

/** Another version of spar may have had other built-in criteria under the same ids. */
async function readCriteria(repo: Repo, round: Round, record: DocumentRecord) {
  if (isNamedFile(record)) return readAsReviewed(repo, round, record, "criteria");
  return record.sha256 === BUILT_IN_CRITERIA.sha256 ? { text: BUILT_IN_CRITERIA.text, isCommitted: true } : undefined;
}
