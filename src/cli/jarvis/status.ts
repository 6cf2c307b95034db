import { describeSpendingInFull } from "../../loops/shared/spending.ts";
import { spentToday } from "../../loops/watch/daily-budget.ts";
import { countTicked, nextOpenItem, readChecklist } from "../../loops/watch/plan/checklist.ts";
import { epochSeconds } from "../../loops/watch/session.ts";
import { findStateFolder, readStateFile } from "../../loops/watch/state/folder.ts";
import { formatStatusLine, readStatus } from "../../loops/watch/state/status.ts";
import { oneLine } from "../../support/safe-text.ts";
import { defineCommand } from "../command.ts";
import { REPO_OPTION } from "../options.ts";
import { openSession } from "./open-session.ts";

export const statusCommand = defineCommand({
  usage: "status",
  summary: "Show whether jarvis is watching, its settings, and the next open item of the plan",
  options: (parser) => parser.options({ repo: REPO_OPTION }),
  async run(args, context) {
    const { stdout } = context;
    const session = await openSession(args, context);
    const { state, settings, host } = session;
    if (findStateFolder(state.root)) stdout.line(formatStatusLine(readStatus(state), epochSeconds()));
    else stdout.line("jarvis has not watched here yet. Start it with: jarvis watch");
    stdout.line(`Settings: ${oneLine(readStateFile(state.args)) || "the defaults"}`);
    const spent = spentToday(session);
    if (spent.calls > 0) stdout.line(`Spent today: ${describeSpendingInFull(spent, settings.limits)}`);
    const checklist = await readChecklist(state, host);
    if (checklist.length === 0) return;
    const next = nextOpenItem(checklist);
    const unreviewed = settings.reviewsPlan ? "" : ", not reviewed (plan=off)";
    stdout.line(`Plan: ${countTicked(checklist)} of ${checklist.length} ticked${unreviewed}`);
    if (next) stdout.line(`Next: ${oneLine(next.text)}`);
  },
});
