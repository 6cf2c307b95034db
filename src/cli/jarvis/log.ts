import type { LoggedRemark } from "../../formats/schemas/watch.ts";
import { openRepository } from "../../git/repository.ts";
import { stateFolderOf } from "../../loops/watch/state/folder.ts";
import { readLog } from "../../loops/watch/state/log.ts";
import { groupBy } from "../../support/collections.ts";
import { oneLine } from "../../support/safe-text.ts";
import { countOf } from "../../support/wording.ts";
import { defineCommand } from "../command.ts";
import { flag, JSON_OPTION, parseCount, REPO_OPTION, text } from "../options.ts";
import { type Output, styled } from "../terminal.ts";
import { remarkLines, textWidth } from "./print.ts";

const USUAL_LIMIT = 20;
const WITHHELD = { threshold: "withheld: below the threshold", repeat: "withheld: said before" };

export const logCommand = defineCommand({
  usage: "log",
  summary: "Show past remarks, and those that were withheld",
  examples: [["jarvis log --withheld", "Read what jarvis kept to itself"]],
  options: (parser) =>
    parser.options({
      withheld: flag("Only the remarks that were not spoken"),
      limit: text(`How many of the newest to show (default ${USUAL_LIMIT})`),
      json: JSON_OPTION,
      repo: REPO_OPTION,
    }),
  async run(args, { host, stdout }) {
    const limit = args.limit === undefined ? USUAL_LIMIT : parseCount(args.limit, "--limit");
    const log = readLog(stateFolderOf((await openRepository(host, args.repo)).root));
    const wanted = args.withheld ? log.filter(({ withheld }) => withheld) : log;
    const shown = wanted.slice(-limit);
    if (args.json) return void stdout.json(shown);
    if (shown.length === 0)
      return void stdout.line(`jarvis has ${args.withheld ? "withheld" : "made"} no remarks here.`);
    for (const review of groupBy(shown, ({ time, change }) => `${time} ${change}`).values())
      printReview(stdout, review);
    if (wanted.length > shown.length) {
      const older = countOf(wanted.length - shown.length, "older remark");
      stdout.line(styled("dim", `${older} not shown. To see all, add: --limit ${wanted.length}`));
    }
  },
});

function printReview(output: Output, remarks: [LoggedRemark, ...LoggedRemark[]]): void {
  const [{ time, change }] = remarks;
  output.line(styled("cyan", `${localTime(new Date(time))}  ${oneLine(change)}`));
  for (const remark of remarks) {
    const aside = remark.withheld && WITHHELD[remark.withheld];
    for (const line of remarkLines(remark, textWidth(output), aside)) output.line("  ", ...line);
  }
  output.line("");
}

/** Such as `2026-03-14 10:40`, which is how Sweden writes it. */
function localTime(time: Date): string {
  return time.toLocaleString("sv-SE", { dateStyle: "short", timeStyle: "short" });
}
