import { findMergeRequest } from "../../../ci/gitlab/merge-request.ts";
import { postNote } from "../../../ci/gitlab/note.ts";
import { ForgeError } from "../../../ci/http/forge-error.ts";
import type { Context } from "../../context.ts";
import type { Publish, PublishOptions } from "./publish.ts";

export function prepareGitLab(options: PublishOptions, { host }: Context): Publish {
  const request = options.comment ? findMergeRequest(host.env) : undefined;
  return async (report) => {
    if (!request) return;
    if ("whyNot" in request) return host.notify(`${request.whyNot}, so no note is posted.`);
    try {
      const outcome = await postNote(request, report, host);
      const what = outcome === "outdated" ? "left to the pipeline for its present head" : outcome;
      host.notify(`The note on merge request ${request.number} is ${what}.`);
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      const advice =
        error.kind === "temporary" || error.kind === "other"
          ? "An earlier note may be out of date."
          : 'SPAR_GITLAB_TOKEN needs the scope "api" and at least the role Reporter in the project that is merged into.';
      host.notify(`No note was posted. ${error.message}\n${advice}`);
    }
  };
}
