import { Refusal } from "../../support/errors.ts";
import { readFileIfExists } from "../../support/files.ts";
import type { Environment } from "../../support/host.ts";
import { asNumber, asObject, isPlainObject, parseJson } from "../../support/json.ts";
import { jobVariables } from "../variables.ts";
import type { GitHub } from "./api.ts";

export interface PullRequest extends GitHub {
  /** `owner/name`. */
  repository: string;
  number: number;
}

/** The pull request that a workflow runs for, from the runner's variables. Undefined for another kind of event. */
export function findPullRequest(env: Environment): PullRequest | undefined {
  const hint = "Run it in GitHub Actions, and give the step the job's token as GITHUB_TOKEN.";
  const variables = jobVariables(env, "--comment", hint);
  const event = parseJson(readFileIfExists(variables.text("GITHUB_EVENT_PATH"))?.toString() ?? "");
  if (!isPlainObject(event)) {
    throw new Refusal("GITHUB_EVENT_PATH does not name a JSON file.", { hint: "Leave it as the runner sets it." });
  }
  const issue = asObject(event.issue);
  const number = asNumber(asObject(event.pull_request).number ?? (issue.pull_request && issue.number));
  if (number <= 0) return undefined;
  return {
    apiUrl: variables.apiUrl("GITHUB_API_URL"),
    repository: variables.text("GITHUB_REPOSITORY", /^[\w.-]+\/[\w.-]+$/),
    token: variables.token("GITHUB_TOKEN"),
    number,
  };
}
