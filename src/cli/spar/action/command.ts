import { readPull } from "../../../ci/action/read-pull.ts";
import { readEvent } from "../../../ci/github/pull-request.ts";
import { UsageError, UserError } from "../../../support/errors.ts";
import { filterEnvironment } from "../../../support/host.ts";
import { isPlainObject } from "../../../support/json.ts";
import { defineCommand } from "../../command.ts";
import { respondCommand } from "../respond.ts";
import { checkPull } from "./check-pull.ts";
import { checkQueue } from "./check-queue.ts";
import { readInputs } from "./inputs.ts";
import { type ActionJob, annotate, runWithToken } from "./job.ts";
import { describeRefusal } from "./verdict.ts";

/** The step of action.yml, and nothing for people to type. The event and the inputs pass through no shell. */
export const actionCommand = defineCommand({
  usage: "action",
  summary: false,
  options: (parser) => parser,
  async run(_, context) {
    const { host } = context;
    const env = filterEnvironment(host.env, (name) => name !== "SPAR_INPUT_TOKEN");
    try {
      return await runJob({ ...context, host: { ...host, env }, inputs: readInputs(host.env) });
    } catch (error) {
      if (error instanceof UserError) annotate("error", describeRefusal(error), context);
      throw error;
    }
  },
});

function runJob(job: ActionJob): Promise<number> {
  const { mode, workflow } = job.inputs;
  if (mode === "respond") return runWithToken(respondCommand, workflow ? [`--workflow=${workflow}`] : [], job);
  const { pull_request: pull, merge_group: group } = readEvent(job.host.env);
  if (isPlainObject(pull)) return checkPull(readPull(pull), job);
  if (isPlainObject(group)) return checkQueue(group, job);
  throw new UsageError("This action checks pull requests. Run it on the event pull_request or merge_group.", {
    hint: 'For a comment, set "mode: respond".',
  });
}
