import path from "node:path";
import { ROUND_FILES } from "../formats/round-files.ts";
import type { LedgerLine } from "../formats/schemas/ledger.ts";
import { listSeenFixed } from "../gate/seen-fixed.ts";
import { openRepository } from "../git/repository.ts";
import { appendJsonLines } from "../ledger/json-lines.ts";
import { unique } from "../support/collections.ts";
import { Refusal } from "../support/errors.ts";
import type { Host } from "../support/host.ts";
import { timestamp } from "../support/time.ts";
import { gateViewOf } from "./gate.ts";
import { seriesRecords } from "./gate-case.ts";
import { repositoryOf } from "./locate-round.ts";
import { locateSeriesAnywhere } from "./locate-series.ts";
import { refreshSummary, updateSeries } from "./store.ts";

export interface ClosedAsFixed {
  round: string;
  line: LedgerLine;
}

/** Closes every defect that the last round's reviewers have all found fixed. */
export async function closeSeenFixed(
  request: { series?: string },
  host: Host,
): Promise<{ folder: string; closed: ClosedAsFixed[] }> {
  const place = await locateSeriesAnywhere(request.series, host);
  return updateSeries({ ...place, staysInRounds: true }, host, async (series) => {
    const newest = series.rounds.at(-1);
    const repo = await (newest ? repositoryOf(newest, host) : openRepository(host));
    const { gateCase, judgment } = await gateViewOf({ repo, series: place, records: seriesRecords(series) }, {});
    if (gateCase.policy.require_proof) {
      throw new Refusal("The project requires proved fixes, and a reviewer's word is no proof.", {
        hint: 'Close each finding with "fix --commit COMMIT --check COMMAND".',
      });
    }
    const seen = listSeenFixed(judgment);
    if (seen.length === 0) {
      throw new Refusal(
        "There is no unclosed defect that the last round's reviewers all call fixed, and that none has found present in the same code.",
        {
          hint: 'Commit the fixes and run "spar run". "spar summary" shows what the reviewers said.',
        },
      );
    }
    return () => {
      const closed = seen.map(({ recorded, line: seenLine }) => {
        const line = { ...seenLine, recorded_at: timestamp() };
        appendJsonLines(path.join(recorded.folder, ROUND_FILES.ledger), [line]);
        return { round: recorded.name, line };
      });
      for (const folder of unique(seen.map(({ recorded }) => recorded.folder))) refreshSummary(folder);
      return { folder: series.folder, closed };
    };
  });
}
