import { Refusal } from "../../support/errors.ts";
import { readFileIfExists } from "../../support/files.ts";
import type { Environment } from "../../support/host.ts";
import { asNumber, asObject, isPlainObject, type JsonObject, parseJson } from "../../support/json.ts";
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
  const event = parseJson(readFileIfExists(variable(env, "GITHUB_EVENT_PATH", /./))?.toString() ?? "");
  if (isPlainObject(event)) return event;
  throw new Refusal("GITHUB_EVENT_PATH does not name a JSON file.", { hint: "Leave it as the runner sets it." });
}

export function findGitHubRepository(env: Environment): GitHubRepository {
  return {
    apiUrl: variable(env, "GITHUB_API_URL", /^https?:\/\/\S+$/).replace(/\/+$/, ""),
    repository: variable(env, "GITHUB_REPOSITORY", /^[\w.-]+\/[\w.-]+$/),
    token: variable(env, "GITHUB_TOKEN", /^[!-~]+$/),
  };
}

/** The refusal never shows the value, which may be a secret. */
function variable(env: Environment, name: string, shape: RegExp): string {
  const value = env[name]?.trim() ?? "";
  if (shape.test(value)) return value;
  throw new Refusal(`A call to GitHub needs ${name}, which is ${value === "" ? "not set" : "malformed"}.`, {
    hint: "Run it in GitHub Actions, and give the step the job's token as GITHUB_TOKEN.",
  });
}
