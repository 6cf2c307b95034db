import type { RespondOutput } from "../../../formats/schemas/sharing.ts";
import { isOneOf } from "../../../support/collections.ts";
import { loadCredentialScanner } from "../../../support/credential-scanner.ts";
import { Refusal, UserError } from "../../../support/errors.ts";
import type { Host } from "../../../support/host.ts";
import { asObject } from "../../../support/json.ts";
import { joinBlocks } from "../../../support/markdown.ts";
import { markdownText } from "../../../support/safe-text.ts";
import { ForgeError } from "../../http/forge-error.ts";
import { callGitHub } from "../api.ts";
import { listAnswers, postAnswer } from "./answers.ts";
import { branchesOf } from "./branches.ts";
import { type Comment, readCommentEvent } from "./event.ts";
import { type FoundCommand, findCommand } from "./find-command.ts";
import { recordCommand } from "./record-command.ts";
import { type RerunRequest, rerunCheck } from "./rerun.ts";
import { describeFailure, describeRefusal, describeSuccess } from "./wording.ts";

type Result = Omit<RespondOutput, "answered">;

/** Carries out the command in the comment that a workflow runs for, and answers it. */
export async function respondToComment(request: RerunRequest, host: Host): Promise<RespondOutput> {
  const comment = readCommentEvent(host.env);
  if (typeof comment === "string") return ignore(comment);
  const found = await findCommand(comment.body);
  if (!found) return ignore("The comment holds no command.");
  const [earlier] = await listAnswers(comment, host).catch(refuseUnreadable);
  if (earlier?.isFinal) return ignore("The comment has been answered already.");

  const result = await settle(found, comment, request, host).catch((error): Result => {
    if (!(error instanceof UserError || error instanceof ForgeError)) throw error;
    return { outcome: "failed", messages: describeFailure(comment.login, error), finished: false };
  });
  const scanner = await loadCredentialScanner();
  const messages = result.messages.map((text) => scanner.mask(text.replaceAll(comment.pull.token, "***")));
  // An earlier job may have got further than this one, and its answer then still holds.
  const isSilent = result.outcome === "ignored" || (result.outcome === "failed" && earlier);
  if (isSilent) return { ...result, messages, answered: false };
  try {
    await postAnswer(comment, { text: joinBlocks(messages.map(markdownText)), isFinal: result.finished }, host);
    return { ...result, messages, answered: true };
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    const problem = `No answer was posted, for which the job needs "pull-requests: write". ${error.message}`;
    return { ...result, messages: [...messages, problem], answered: false, finished: false };
  }
}

async function settle(found: FoundCommand, comment: Comment, request: RerunRequest, host: Host): Promise<Result> {
  const { pull, login } = comment;
  const { data } = await callGitHub(
    pull,
    { method: "GET", path: `/repos/${pull.repository}/pulls/${pull.number}` },
    host,
  );
  const branches = branchesOf(asObject(data));
  const recording = await recordCommand(found, comment, branches, host);
  if (recording.outcome === "ignored") return ignore(recording.reason);
  if (recording.outcome === "refused")
    return { outcome: "refused", messages: describeRefusal(login, recording.refusal), finished: true };
  const rerun = await rerunCheck(pull, branches, request, host);
  const finished = !isOneOf(["busy", "forbidden", "failed"], rerun.outcome);
  return { outcome: "recorded", rerun: rerun.outcome, messages: describeSuccess(login, recording, rerun), finished };
}

function ignore(reason: string): RespondOutput {
  return { outcome: "ignored", messages: [reason], answered: false, finished: true };
}

/** Without the earlier answers, a command that was refused could be carried out after all. */
function refuseUnreadable(cause: unknown): never {
  if (!(cause instanceof ForgeError)) throw cause;
  throw new Refusal(`The pull request's comments cannot be read, so nothing was done. ${cause.message}`, {
    hint: 'Check that the job has "pull-requests: write", then run it again.',
    cause,
  });
}
