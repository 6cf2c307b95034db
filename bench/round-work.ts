import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { Round } from "../src/formats/schemas/round.ts";
import { removeTree } from "../src/support/files.ts";
import { binPath, execute, type Work } from "./measure.ts";
import type { BenchRepository } from "./repository.ts";

export const SPAR = [process.execPath, binPath("spar")];

/** A first `spar run` on the branch, which must end with every reviewer completed in the sandbox. */
export function firstRound(repository: BenchRepository): Work {
  const series = path.join(repository.cwd, "docs/reviews/feature");
  return {
    before: () => forgetSeries(repository),
    run() {
      execute([...SPAR, "run"], repository);
      const { reviewers }: Round = JSON.parse(fs.readFileSync(path.join(series, "01-candidate/round.json"), "utf8"));
      const astray = Object.values(reviewers).find(
        ({ status, sandbox }) => status !== "completed" || sandbox !== "bubblewrap",
      );
      if (astray)
        throw new Error(`This benchmark needs reviewers that complete under bubblewrap: ${JSON.stringify(astray)}`);
    },
  };
}

/** Removes the branch's series, and the backup that would bring it back. */
export function forgetSeries({ cwd }: BenchRepository): void {
  for (const folder of ["docs/reviews/feature", ".git/spar/series/feature"]) removeTree(path.join(cwd, folder));
}

/** The peak resident memory of spar's own process, in MB. */
export function peakMemory(args: readonly string[], repository: BenchRepository, exitCode = 0): number {
  const file = path.join(repository.folder, "peak-memory");
  const preload = fileURLToPath(new URL("report-memory.cjs", import.meta.url));
  const env = { ...repository.env, PEAK_MEMORY_FILE: file };
  execute([process.execPath, "--require", preload, binPath("spar"), ...args], { ...repository, env }, exitCode);
  return Number(fs.readFileSync(file, "utf8"));
}
