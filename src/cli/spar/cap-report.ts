import { renderCapReport } from "../../report/cap-report.ts";
import { readCapReport } from "../../series/cap-report.ts";
import { defineCommand } from "../command.ts";
import { choice, positional, REPO_OPTION, SERIES_HELP } from "../options.ts";

export const capReportCommand = defineCommand({
  usage: "cap-report [series]",
  summary: "Show why the code rounds have not converged",
  examples: [["spar cap-report", "Read this before asking for more rounds"]],
  options: (parser) =>
    parser
      .positional("series", positional(SERIES_HELP))
      .options({ format: choice(["md", "json"], "By default md"), repo: REPO_OPTION }),
  async run(args, { host, stdout }) {
    const report = await readCapReport(args, host);
    if (args.format === "json") stdout.json(report);
    else stdout.text(renderCapReport(report));
  },
});
