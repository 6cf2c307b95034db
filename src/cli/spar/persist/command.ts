import type { PersistReport } from "../../../formats/schemas/persist.ts";
import type { PersistListener, Terms } from "../../../loops/persist/run.ts";
import { notifyingOnce } from "../../../loops/shared/notify-once.ts";
import { withActivity } from "../../activity.ts";
import { defineCommand } from "../../command.ts";
import { EXIT_CODES } from "../../exit-codes.ts";
import { withProgress } from "../../progress.ts";
import { askText } from "../../prompts.ts";
import { styled } from "../../terminal.ts";
import { PERSIST_OPTIONS, persistRequestFrom } from "./options.ts";
import { printReport } from "./print-report.ts";
import { settleTerms } from "./terms.ts";

const TONES = { warning: "yellow", detail: "dim" } as const;

const EXIT_CODE_OF: Record<PersistReport["outcome"], number> = {
  done: EXIT_CODES.ok,
  "done-degraded": EXIT_CODES.degraded,
  stopped: EXIT_CODES.unfinished,
  "needs-user": EXIT_CODES.needsUser,
};

export const persistCommand = defineCommand({
  usage: "persist [goal]",
  summary: "Have an agent implement a goal until independent reviewers agree that it is done",
  examples: [
    ['spar persist "Add a CSV export"', "Draw criteria from a goal, and work until they are met"],
    ['spar persist --criteria SPEC.md --verify "npm test" --yes', "Work through your own criteria, unattended"],
    ['spar persist --resume --guidance "Use the existing parser"', "Go on after a question, a stop or a kill"],
  ],
  options: (parser) =>
    parser.positional("goal", { type: "string", describe: "What is to be built" }).options(PERSIST_OPTIONS),
  async run(args, context) {
    const { stderr } = context;
    const host = notifyingOnce(context.host);
    const request = persistRequestFrom(args);
    const lacksGoal = !request.resume && request.goal === undefined && request.criteria === undefined;
    if (lacksGoal && context.isInteractive) request.goal = await askText("What is to be built?", host);
    const { persistAnywhere } = await import("../../../loops/persist/isolated.ts");
    const announce: PersistListener["announce"] = (text, tone) => stderr.line(tone ? styled(TONES[tone], text) : text);
    const accept = (proposal: Terms) => settleTerms(proposal, args.yes === true, context);
    const report = await withProgress(stderr, (onReviewEvent) =>
      withActivity(stderr, (onActivity) =>
        persistAnywhere(request, host, { announce, accept, onActivity, onReviewEvent }),
      ),
    );
    if (args.json) context.stdout.json(report);
    else printReport(report, context);
    if (!args.json && report.isolation) {
      const { describeIsolation } = await import("../../../loops/shared/isolation.ts");
      for (const line of describeIsolation(report.isolation.branch, report.isolation.worktree))
        context.stdout.line(line);
    }
    return EXIT_CODE_OF[report.outcome];
  },
});
