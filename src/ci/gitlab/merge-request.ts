import type { Environment } from "../../support/host.ts";
import { isBlank } from "../../support/wording.ts";
import type { Api } from "../http/call-api.ts";
import { jobVariables } from "../variables.ts";

export interface MergeRequest {
  api: Api;
  /** The project that is merged into, which in a fork's pipeline is not the job's own. */
  projectId: string;
  number: string;
}

/** The merge request that a pipeline runs for, from the job's variables, or why no note can be posted. */
export function findMergeRequest(env: Environment): MergeRequest | { whyNot: string } {
  if (isBlank(env.CI_MERGE_REQUEST_IID)) return { whyNot: "This pipeline is for no merge request" };
  if (isBlank(env.SPAR_GITLAB_TOKEN)) return { whyNot: "SPAR_GITLAB_TOKEN is not set" };
  const hint = 'Run it in GitLab CI, with an access token of the scope "api" as SPAR_GITLAB_TOKEN.';
  const variables = jobVariables(env, "--comment", hint);
  return {
    api: { name: "GitLab", url: variables.apiUrl("CI_API_V4_URL"), token: variables.token("SPAR_GITLAB_TOKEN") },
    projectId: variables.text("CI_MERGE_REQUEST_PROJECT_ID", /^\d+$/),
    number: variables.text("CI_MERGE_REQUEST_IID", /^\d+$/),
  };
}
