import { pushSeries } from "../../ci/push.ts";
import type { News } from "../../ledger/sharing/news.ts";
import { describeTally } from "../../ledger/sharing/news.ts";
import { oneLine } from "../../support/safe-text.ts";
import { defineCommand } from "../command.ts";
import type { Context } from "../context.ts";
import { flag, positional, SERIES_HELP } from "../options.ts";
import { confirm } from "../prompts.ts";
import { describeNews } from "./describe-news.ts";
import { EXCHANGE_OPTIONS } from "./sharing-options.ts";

export const pushCommand = defineCommand({
  usage: "push [series]",
  summary: "Share the series' records with everyone who can read the remote, CI included",
  examples: [
    ["spar push", "Send the current branch's records to refs/spar/<series>"],
    ["spar push --sign", "Also vouch for them with your SSH key"],
  ],
  options: (parser) =>
    parser
      .positional("series", positional(SERIES_HELP))
      .options({ sign: flag("Sign all records of the ref with the SSH key in user.signingkey"), ...EXCHANGE_OPTIONS }),
  async run(args, context) {
    const { stdout, host } = context;
    const vouch = args.sign ? (news: News) => askToVouch(news, context) : undefined;
    const pushed = await pushSeries({ ...args, vouch }, host);
    const [sent, received] = [pushed.sent, pushed.received].map(describeTally);
    if (args.json) stdout.json(pushed);
    else {
      stdout.line(sent ? `Sent ${sent} to ${pushed.ref}.` : `${pushed.ref} has every record already.`);
      if (received) stdout.line(`Received ${received}.`);
      if (args.sign) stdout.line("Its tip carries your signature.");
    }
    if (sent) host.notify("Pushing records starts no CI job. If the check has run already, run it again.");
  },
});

/** The list is never cut short: the one line that matters could be its last. */
async function askToVouch(news: News, { stderr, host, isInteractive }: Context): Promise<boolean> {
  const items = describeNews(news);
  if (items.length === 0) return true;
  stderr.line("Your signature will newly vouch for:");
  for (const item of items) stderr.line(`  - ${oneLine(item)}`);
  return !isInteractive || confirm("Sign and push?", host, false);
}
