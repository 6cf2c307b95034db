import { Refusal } from "../../support/errors.ts";
import { readFileIfExists } from "../../support/files.ts";
import type { Environment } from "../../support/host.ts";
import { asNumber, asObject, isPlainObject, type JsonObject, parseJson } from "../../support/json.ts";
import { jobVariables } from "../variables.ts";
import type { GitHub } from "./api.ts";

export interface GitHubRepository extends GitHub {
  /** `owner/name`. */
  repository: string;
}

export interface PullRequest extends GitHubRepository {
  number: number;
}

/** The pull request that a workflow runs for, from the runner's variables. Undefined for another kind of event. */
export function findPullRequest(env: Environment): PullRequest | undefined {
  const event = readEvent(env);
  const issue = asObject(event.issue);
  const number = asNumber(asObject(event.pull_request).number ?? (issue.pull_request && issue.number));
  return number > 0 ? { ...findGitHubRepository(env), number } : undefined;
}

export function readEvent(env: Environment): JsonObject {
  const event = parseJson(readFileIfExists(runnerVariables(env).text("GITHUB_EVENT_PATH"))?.toString() ?? "");
  if (isPlainObject(event)) return event;
  throw new Refusal("GITHUB_EVENT_PATH does not name a JSON file.", { hint: "Leave it as the runner sets it." });
}

export function findGitHubRepository(env: Environment): GitHubRepository {
  const variables = runnerVariables(env);
  return {
    apiUrl: variables.apiUrl("GITHUB_API_URL"),
    repository: variables.text("GITHUB_REPOSITORY", /^[\w.-]+\/[\w.-]+$/),
    token: variables.token("GITHUB_TOKEN"),
  };
}

function runnerVariables(env: Environment) {
  const hint = "Run it in GitHub Actions, and give the step the job's token as GITHUB_TOKEN.";
  return jobVariables(env, "A call to GitHub", hint);
}
