import { draftPlan, keepDraft } from "../../loops/watch/plan/draft.ts";
import { hasPlan, renderPlan, writePlan } from "../../loops/watch/plan/files.ts";
import { MAX_SOURCE_BYTES, readSource } from "../../loops/watch/plan/source.ts";
import type { Session } from "../../loops/watch/session.ts";
import { UsageError } from "../../support/errors.ts";
import { decodeText } from "../../support/text-file.ts";
import { defineCommand } from "../command.ts";
import type { Context } from "../context.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { flag, positional, REPO_OPTION } from "../options.ts";
import { askText, confirm } from "../prompts.ts";
import { openSession } from "./open-session.ts";

const STDIN = "-";

export const APPROVE_OPTION = flag("Write a drafted plan without asking");

export const planCommand = defineCommand({
  usage: "plan [source]",
  summary: "Draft a plan and a checklist, which later reviews follow",
  examples: [["jarvis plan docs/spec.md", "Draft from a file, and ask before writing"]],
  options: (parser) =>
    parser
      .positional("source", positional("A file or URL; by default standard input"))
      .options({ yes: APPROVE_OPTION, repo: REPO_OPTION }),
  async run(args, context) {
    const session = await openSession(args, context);
    const source =
      args.source ||
      (context.isInteractive ? await askText("Which file or URL describes the work?", context.host) : STDIN);
    if (!source) throw new UsageError("No source was named.", { hint: "Run: jarvis plan FILE, or pipe the text in." });
    return (await makePlan(session, source, args, context)) ? EXIT_CODES.ok : EXIT_CODES.needsUser;
  },
});

/** Shows a draft, and writes it if the user approves. Returns whether they did. */
export async function makePlan(
  session: Session,
  source: string,
  { yes }: { yes?: boolean },
  context: Context,
): Promise<boolean> {
  const { stdout, stderr, host } = context;
  const text =
    source === STDIN
      ? decodeText(await context.readStdin(MAX_SOURCE_BYTES), "Standard input")
      : await readSource(source, host);
  const draft = await draftPlan(session, text);
  const texts = renderPlan(draft);
  stdout.text(`${texts.plan}\n${texts.checklist}\n`);
  const replaces = hasPlan(session.state);
  const isAsked = !yes && context.isInteractive && source !== STDIN;
  const question = replaces ? "Replace the present plan with this?" : "Follow this plan?";
  if (yes || (isAsked && (await confirm(question, host)))) {
    writePlan(session.state, texts);
    const backups = replaces ? ", and kept the old ones as .bak" : "";
    stderr.line(`Wrote .jarvis/plan.md and .jarvis/checklist.md${backups}. Edit them freely; the ticking is yours.`);
    return true;
  }
  if (!isAsked) keepDraft(session, text, draft);
  stderr.line(`The plan is not written.${isAsked ? "" : " To approve this draft, run the same command with --yes."}`);
  return false;
}
