import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { Stats } from "../src/formats/schemas/stats.ts";
import { readSeries } from "../src/ledger/read-series.ts";
import { withoutPlaces } from "../src/ledger/sharing/machine-paths.ts";
import { type Records, recordsOf } from "../src/ledger/sharing/records.ts";
import { refFilesOf } from "../src/ledger/sharing/ref-format.ts";
import { removeTree } from "../src/support/files.ts";
import { reportedFinding } from "../test/helpers/reviewers.ts";
import type { Figure } from "./figure.ts";
import { binPath, execute, ratio, timeInTurns, type Work } from "./measure.ts";
import { type BenchRepository, generatedPath, instantReviewers, withRepository } from "./repository.ts";
import { forgetSeries, SPAR } from "./round-work.ts";

export default function measureStats(): Promise<Figure[]> {
  return withRepository(50, (few) =>
    withRepository(50, (many) => {
      const works = { small: statsOver(few, 100), large: statsOver(many, 1000) };
      const { small, large } = timeInTurns(5, works);
      const [before, after] = [countProcesses(few, works.small), countProcesses(many, works.large)];
      return [
        ratio("1,000 series, against 100", large, small, { atMost: 12 }),
        {
          name: "more processes for 1,000 series than for 100",
          value: after - before,
          unit: "",
          target: { atMost: 0 },
          detail: `${after} against ${before}`,
        },
      ];
    }),
  );
}

/** A third of the series is only local, a third only on the remote, and a third in both. Each run has to fetch. */
function statsOver(repository: BenchRepository, count: number): Work {
  const { cwd, env, folder, git } = repository;
  const model = reviewOnce(repository);
  const remote = path.join(folder, "remote.git");
  const commits = Array.from({ length: count }, (_, index) => {
    const name = `change-${index}`;
    const records = startedAt(model, new Date(Date.UTC(2026, 0, 1, index)).toISOString());
    if (index % 3 !== 0)
      for (const place of ["docs/reviews", ".git/spar/series"]) writeSeries(path.join(cwd, place, name), records);
    return index % 3 === 1 ? "" : commitOf(name, records);
  });
  git("init", "--quiet", "--bare", remote);
  git("remote", "add", "origin", remote);
  execute(["git", "fast-import", "--quiet"], { cwd: remote, env, input: commits.join("") });
  const [objects, unfetched] = [path.join(cwd, ".git/objects"), path.join(folder, "objects")];
  fs.cpSync(objects, unfetched, { recursive: true });
  return {
    before() {
      removeTree(objects);
      fs.cpSync(unfetched, objects, { recursive: true });
    },
    run() {
      const stats: Stats = JSON.parse(execute([...SPAR, "stats", "--json"], repository));
      if (stats.changes.blocked !== count || stats.calls !== 3 * count) throw new Error(JSON.stringify(stats));
    },
  };
}

/** A real round of three reviewers, each with two defects. */
function reviewOnce(repository: BenchRepository): Records {
  const file = path.join(repository.folder, "findings.json");
  const findings = [0, 1].map((index) =>
    reportedFinding({ id: `F${index}`, location: `head/${generatedPath(index)}:1` }),
  );
  fs.writeFileSync(file, JSON.stringify(findings));
  repository.configure({ reviewers: instantReviewers(3, file) });
  execute([...SPAR, "run"], repository);
  const records = recordsOf(readSeries(path.join(repository.cwd, "docs/reviews/feature")));
  forgetSeries(repository);
  return records;
}

function startedAt(records: Records, time: string): Records {
  const times = { started_at: time, finished_at: time };
  return { ...records, rounds: records.rounds.map((each) => ({ ...each, round: { ...each.round, ...times } })) };
}

function writeSeries(folder: string, records: Records): void {
  for (const [name, text] of refFilesOf(records)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
}

/** In the language of `git fast-import`. */
function commitOf(name: string, records: Records): string {
  const rounds = records.rounds.map((each) => ({ ...each, round: withoutPlaces(each.round) }));
  const files = [...refFilesOf({ ...records, rounds })].map(
    ([file, text]) => `M 100644 inline ${file}\ndata ${Buffer.byteLength(text)}\n${text}\n`,
  );
  return `commit refs/spar/${name}\ncommitter Bench <bench@example.invalid> 1767225600 +0000\ndata 0\n${files.join("")}`;
}

function countProcesses(repository: BenchRepository, work: Work): number {
  const log = path.join(repository.folder, "spawns");
  const preload = fileURLToPath(new URL("report-spawns.cjs", import.meta.url));
  const env = { ...repository.env, SPAWN_LOG_FILE: log };
  work.before?.();
  execute([process.execPath, "--require", preload, binPath("spar"), "stats"], { ...repository, env });
  return fs.statSync(log).size;
}
