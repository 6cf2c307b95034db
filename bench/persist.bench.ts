import fs from "node:fs";
import path from "node:path";
import type { PersistReport } from "../src/formats/schemas/persist.ts";
import type { Figure } from "./figure.ts";
import { execute, ratio, timeInTurns, type Work } from "./measure.ts";
import { type BenchRepository, generatedPath, instantReviewers, withRepository } from "./repository.ts";
import { firstRound, forgetSeries, SPAR } from "./round-work.ts";

const CRITERIA = 5;

export default async function persist(): Promise<Figure[]> {
  const figures = [];
  for (const files of [50, 2000]) figures.push(await withRepository(files, (repository) => measure(repository, files)));
  return figures;
}

/** Start-up, the final round and the report are shared out among the criteria, not left out. */
function measure(repository: BenchRepository, files: number): Figure {
  const implementer = { preset: "command", argv: ["/bin/sh", "-c", `echo "// more" >> ${generatedPath(1)}`] };
  repository.configure({ reviewers: instantReviewers(3), implementers: [implementer] });
  const { loop, round } = timeInTurns(5, { loop: wholeLoop(repository), round: firstRound(repository) });
  return ratio(`persist per criterion against spar run, ${files} files`, loop / CRITERIA, round, { atMost: 1.5 });
}

function wholeLoop(repository: BenchRepository): Work {
  const spec = path.join(repository.folder, "SPEC.md");
  fs.writeFileSync(spec, Array.from({ length: CRITERIA }, (_, index) => `- Part ${index + 1} works.\n`).join(""));
  return {
    before: () => forgetSeries(repository),
    run() {
      const args = ["persist", "--criteria", spec, "--verify", "true", "--yes", "--json"];
      const { criteria }: PersistReport = JSON.parse(execute([...SPAR, ...args], repository));
      if (criteria.filter(({ met }) => met).length !== CRITERIA) throw new Error("Not every criterion was met.");
    },
  };
}
