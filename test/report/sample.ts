import type { Report } from "../../src/formats/schemas/report.ts";
import type { ReportedFinding } from "../../src/formats/schemas/result.ts";
import { type ReportTerms, readReport } from "../../src/report/assemble/read-report.ts";
import { locateReportTarget } from "../../src/report/assemble/target.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { makeProject, type Project } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";

export const HOSTILE =
  '<script>document.title="ran"</script><img src=x onerror="document.title=`ran`"> @team ```\n::error::x ##[error]y \u001b[2J 100%';

export function numbered(count: number, changes: Record<number, string> = {}): string {
  return Array.from({ length: count }, (_, index) => `${changes[index + 1] ?? `line ${index + 1}`}\n`).join("");
}

const ROUNDING = { location: "head/tax.js:5", claim: "Refunds round toward minus infinity with floor." };

const FINDINGS: Record<string, Partial<ReportedFinding>[]> = {
  a: [
    { location: "head/tax.js:30-31", claim: "The rate table misses Norway." },
    ROUNDING,
    { location: "somewhere in the checkout", claim: HOSTILE },
    { location: "head/새 폴더/a,b.js:1", claim: "Should gifts be exempt?", proposed_class: "requirement-question" },
    { location: "base/gone.js:1", claim: "Its comment was helpful.", proposed_class: "note" },
  ],
  b: [{ ...ROUNDING, claim: "Floor makes refunds round toward minus infinity." }],
};

/** One round with a group of two, a defect outside the diff, one with no readable location, a question and a note. */
export async function makeReviewedProject(): Promise<Project> {
  const project = makeProject({
    base: { "tax.js": numbered(40, { 5: "return Math.round(amount);" }), "gone.js": "// why\n" },
    change: { "tax.js": numbered(40, { 5: "return Math.floor(amount);" }), "gone.js": null, "새 폴더/a,b.js": HOSTILE },
    reviewers: Object.entries(FINDINGS).map(([name, findings]) => reviewer(name, { findings })),
  });
  await runRound({}, project.host);
  return project;
}

export async function reportOf({ host }: Project, target?: string, terms: ReportTerms = {}): Promise<Report> {
  return readReport(await locateReportTarget({ target }, host), terms);
}
