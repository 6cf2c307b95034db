import type { Stats } from "../../formats/schemas/stats.ts";
import { openRepository } from "../../git/repository.ts";
import type { Host } from "../../support/host.ts";
import { joinCopies } from "./copies.ts";
import { readLocalCopies } from "./local-copies.ts";
import { readPushedCopies } from "./pushed-copies.ts";
import { tallySeries } from "./tally.ts";

interface StatsRequest {
  since?: Date;
  remote?: string;
  repo?: string;
}

/** The figures of every series that this clone or its remote has. It takes no lock, and changes no series and no ref. */
export async function readStats({ since, remote, repo: folder }: StatsRequest, host: Host): Promise<Stats> {
  const repo = await openRepository(host, folder);
  const local = readLocalCopies(repo, host);
  const pushed = await readPushedCopies(repo, remote, host);
  const series = await joinCopies([...local.copies, ...pushed.copies], { root: repo.root, home: host.home });
  const carriedHeads = local.copies.flatMap(({ carriedHead }) => carriedHead ?? []);
  return {
    schema: "spar-stats/v1",
    since: since?.toISOString() ?? null,
    remote: pushed.remote,
    ...tallySeries(series, since, carriedHeads),
    left_out: [...local.leftOut, ...pushed.leftOut],
  };
}
