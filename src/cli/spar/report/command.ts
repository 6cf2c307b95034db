import type { Report } from "../../../formats/schemas/report.ts";
import { renderAnnotations } from "../../../report/annotations.ts";
import { defaultPagePath, readVerdict, writeReport } from "../../../report/assemble/files.ts";
import { readReport } from "../../../report/assemble/read-report.ts";
import { locateReportTarget } from "../../../report/assemble/target.ts";
import { toCodeQuality } from "../../../report/code-quality.ts";
import { renderMarkdownReport } from "../../../report/markdown-report.ts";
import { toRdjson } from "../../../report/rdjson.ts";
import { toSarif } from "../../../report/sarif.ts";
import { isOneOf } from "../../../support/collections.ts";
import { UsageError } from "../../../support/errors.ts";
import { displayPath } from "../../../support/files.ts";
import { formatJson } from "../../../support/json.ts";
import { gitLabMarkdown } from "../../../support/safe-text.ts";
import { defineCommand } from "../../command.ts";
import type { Context } from "../../context.ts";
import { choice, flag, positional, REPO_OPTION, text } from "../../options.ts";
import type { Output } from "../../terminal.ts";
import { prepareGitHub } from "./github.ts";
import { prepareGitLab } from "./gitlab.ts";
import { openPage } from "./open-page.ts";
import type { Publish, PublishOptions } from "./publish.ts";
import { parseThreadLimit } from "./threads.ts";

const FORMATS = ["html", "md", "json", "sarif", "rdjson", "codequality", "github", "gitlab"] as const;
type ReportFormat = (typeof FORMATS)[number];

/** Only a CI job asks for these. */
const CI_FORMATS: readonly ReportFormat[] = ["codequality", "github", "gitlab"];

/** The flags that belong to some formats only, and imply the first of them. */
const FLAG_FORMATS = [
  ["open", ["html"]],
  ["comment", ["github", "gitlab"]],
] as const;

/** A document, with the method of `Output` that prints it safely. */
type Rendered = { text: string; method: "raw" | "text" } | { data: unknown };

const RENDERERS: Record<ReportFormat, (report: Report) => Rendered | Promise<Rendered>> = {
  html: async (report) => ({ text: (await import("../../../report/html/page.ts")).renderPage(report), method: "raw" }),
  md: (report) => ({ text: renderMarkdownReport(report), method: "text" }),
  json: (report) => ({ data: report }),
  sarif: (report) => ({ data: toSarif(report) }),
  rdjson: (report) => ({ data: toRdjson(report) }),
  codequality: (report) => ({ data: toCodeQuality(report) }),
  github: (report) => ({ text: renderAnnotations(report), method: "raw" }),
  gitlab: (report) => ({ text: gitLabMarkdown(renderMarkdownReport(report)), method: "text" }),
};

const PUBLISHERS: Partial<Record<ReportFormat, (options: PublishOptions, context: Context) => Publish>> = {
  github: prepareGitHub,
  gitlab: prepareGitLab,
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
      comment: flag("github, gitlab: also keep one comment on the pull or merge request up to date"),
      threads: text(
        "github, with --comment: give this many findings a thread on their lines, and any worse one that comes later",
      ),
      "expect-head": text("The commit that has to be reviewed; by default HEAD"),
      base: text("The branch that the change goes into; by default the default branch"),
      verdict: text('A file from "spar verify --json", whose state and reasons are shown too'),
      repo: REPO_OPTION,
    }),
  async run(args, context) {
    const { host } = context;
    const format = chooseFormat(args);
    const threads = parseThreadLimit(args, format);
    const publish = PUBLISHERS[format]?.({ ...args, threads }, context);
    const target = await locateReportTarget({ ...args, mayBeMissing: CI_FORMATS.includes(format) }, host);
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
    await publish?.(report);
  },
});

function chooseFormat(args: { format?: ReportFormat; out?: string; open?: boolean; comment?: boolean }): ReportFormat {
  const given = FLAG_FORMATS.filter(([name]) => args[name]);
  const byEnding = FORMATS.find((format) => args.out?.toLowerCase().endsWith(`.${format}`));
  const format = args.format ?? given[0]?.[1][0] ?? byEnding ?? "md";
  for (const [name, needed] of given) {
    if (!isOneOf(needed, format))
      throw new UsageError(`--${name} does not go with the format ${format}.`, {
        hint: `It needs --format ${needed.join(" or ")}.`,
      });
  }
  return format;
}

function print(stdout: Output, rendered: Rendered): void {
  if ("data" in rendered) stdout.json(rendered.data);
  else stdout[rendered.method](rendered.text);
}
