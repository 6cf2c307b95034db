import path from "node:path";
import { MAX_ANSWER_BYTES } from "../../reviewers/result/find-json.ts";
import { awaitsAppeal, recordAppealAnswer } from "../../series/appeal/native.ts";
import { locateRound } from "../../series/locate-round.ts";
import { recordAnswer } from "../../series/record.ts";
import { UsageError } from "../../support/errors.ts";
import { decodeText, readUserFile } from "../../support/text-file.ts";
import { MEGABYTE, quote } from "../../support/wording.ts";
import { defineCommand } from "../command.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { requiredPositional, text } from "../options.ts";
import { appealExitCode, printAppeals } from "./appeal.ts";
import { printRound } from "./run/command.ts";
import { printWhatNext } from "./what-next.ts";

const MAX_TRANSCRIPT_BYTES = 48 * MEGABYTE;

export const recordCommand = defineCommand({
  usage: "record <round> <reviewer>",
  summary: "Record the answer of a native reviewer, to a round or to an appeal",
  examples: [["spar record 01-candidate native --result answer.json", "Record a subagent's answer"]],
  options: (parser) =>
    parser
      .positional("round", requiredPositional("The round's name or folder"))
      .positional("reviewer", requiredPositional("The native reviewer's name"))
      .options({
        result: text("A file with the answer, or - for standard input"),
        transcript: text("Claude Code's transcript of the subagent"),
        model: text("The model that answered"),
        agent: text("The host agent, for the record"),
      }),
  async run({ round, reviewer, result, transcript, model, agent }, context) {
    const file = result ?? transcript;
    if (file === undefined || (result !== undefined && transcript !== undefined)) {
      throw new UsageError("Give either --result or --transcript.", { hint: "See: spar record --help" });
    }
    const from = result === undefined ? "transcript" : "result";
    const limits = {
      label: `The ${from} ${quote(file)}`,
      maxBytes: from === "result" ? MAX_ANSWER_BYTES : MAX_TRANSCRIPT_BYTES,
    };
    const bytes =
      file === "-"
        ? await context.readStdin(limits.maxBytes)
        : readUserFile(path.resolve(context.host.cwd, file), limits);
    const request = { round, reviewer, from, text: decodeText(bytes, limits.label), model, agent } as const;
    const asked = await locateRound(round, context.host);
    if (awaitsAppeal(asked, reviewer)) {
      const output = await recordAppealAnswer(asked, request, context.host);
      printAppeals(output, context);
      await printWhatNext(context, { series: path.dirname(asked.folder) });
      return appealExitCode(output);
    }
    const recorded = await recordAnswer(request, context.host);
    printRound(recorded, context);
    if (!recorded.round.scratch) await printWhatNext(context, { series: path.dirname(recorded.folder) });
    const hasReview = Object.values(recorded.round.reviewers).some(
      ({ status }) => status === "completed" || status === "pending",
    );
    return hasReview ? EXIT_CODES.ok : EXIT_CODES.nobodyCompleted;
  },
});
