import { findPullRequest } from "../../../ci/github/pull-request.ts";
import type { Report } from "../../../formats/schemas/report.ts";
import { renderAnnotations } from "../../../report/annotations.ts";
import { defaultPagePath, readVerdict, writeReport } from "../../../report/assemble/files.ts";
import { readReport } from "../../../report/assemble/read-report.ts";
import { locateReportTarget } from "../../../report/assemble/target.ts";
import { renderMarkdownReport } from "../../../report/markdown-report.ts";
import { toRdjson } from "../../../report/rdjson.ts";
import { toSarif } from "../../../report/sarif.ts";
import { UsageError } from "../../../support/errors.ts";
import { displayPath } from "../../../support/files.ts";
import { formatJson } from "../../../support/json.ts";
import { defineCommand } from "../../command.ts";
import { choice, flag, positional, REPO_OPTION, text } from "../../options.ts";
import type { Output } from "../../terminal.ts";
import { appendStepSummary, comment } from "./github.ts";
import { openPage } from "./open-page.ts";
import { discuss, parseThreadLimit } from "./threads.ts";

const FORMATS = ["html", "md", "json", "sarif", "rdjson", "github"] as const;
type ReportFormat = (typeof FORMATS)[number];

/** The flags that belong to one format, and imply it. */
const FLAG_FORMATS = [
  ["open", "html"],
  ["comment", "github"],
] as const;

/** A document, with the method of `Output` that prints it safely. */
type Rendered = { text: string; method: "raw" | "text" } | { data: unknown };

const RENDERERS: Record<ReportFormat, (report: Report) => Rendered | Promise<Rendered>> = {
  html: async (report) => ({ text: (await import("../../../report/html/page.ts")).renderPage(report), method: "raw" }),
  md: (report) => ({ text: renderMarkdownReport(report), method: "text" }),
  json: (report) => ({ data: report }),
  sarif: (report) => ({ data: toSarif(report) }),
  rdjson: (report) => ({ data: toRdjson(report) }),
  github: (report) => ({ text: renderAnnotations(report), method: "raw" }),
};

export const reportCommand = defineCommand({
  usage: "report [target]",
  summary: "Show the gate and the findings as a page, as Markdown, or for other tools",
  examples: [
    ["spar report --open", "Read the branch's review in a browser"],
    ["spar report --out spar.sarif", "Write SARIF for code scanning"],
    ["spar report --format github --comment", "In GitHub Actions: annotations, step summary and a comment"],
  ],
  options: (parser) =>
    parser.positional("target", positional("A round or a series; by default the branch's series")).options({
      format: choice(FORMATS, "By default what --out ends in, else md"),
      out: text("Write to this file, not to standard output"),
      open: flag("html: open it in a browser"),
      comment: flag("github: also keep one comment on the pull request up to date"),
      threads: text("With --comment: also a thread on each finding's lines, for up to this many"),
      "expect-head": text("The commit that has to be reviewed; by default HEAD"),
      base: text("The branch that the change goes into; by default the default branch"),
      verdict: text('A file from "spar verify --json", whose state and reasons are shown too'),
      repo: REPO_OPTION,
    }),
  async run(args, context) {
    const { host } = context;
    const format = chooseFormat(args);
    const limit = parseThreadLimit(args);
    const pull = args.comment ? findPullRequest(host.env) : undefined;
    const target = await locateReportTarget({ ...args, mayBeMissing: format === "github" }, host);
    const verdict = args.verdict === undefined ? undefined : readVerdict(args.verdict, host);
    const report = await readReport(target, { base: args.base, expectHead: args["expect-head"], verdict });
    const rendered = await RENDERERS[format](report);
    const out = args.out ?? (args.open ? await defaultPagePath(target, host) : undefined);
    if (out === undefined) print(context.stdout, rendered);
    else {
      const file = writeReport(out, "data" in rendered ? formatJson(rendered.data) : rendered.text, host);
      host.notify(`Wrote ${displayPath(host.cwd, file)}.`);
      if (args.open) await openPage(file, host);
    }
    if (format === "github") appendStepSummary(report, host);
    if (args.comment) await comment(pull, report, context, await discuss(pull, report, limit, context));
  },
});

function chooseFormat(args: { format?: ReportFormat; out?: string; open?: boolean; comment?: boolean }): ReportFormat {
  const given = FLAG_FORMATS.filter(([name]) => args[name]);
  const byEnding = FORMATS.find((format) => args.out?.toLowerCase().endsWith(`.${format}`));
  const format = args.format ?? given[0]?.[1] ?? byEnding ?? "md";
  for (const [name, needed] of given) {
    if (needed !== format)
      throw new UsageError(`--${name} does not go with the format ${format}.`, {
        hint: `It needs --format ${needed}.`,
      });
  }
  return format;
}

function print(stdout: Output, rendered: Rendered): void {
  if ("data" in rendered) stdout.json(rendered.data);
  else stdout[rendered.method](rendered.text);
}
