import { planFile } from "./files.ts";
import { fillTemplate } from "./fill-template.ts";
import type { ForgeSetup, SetupChoices } from "./forge-setup.ts";
import type { CiReviewer } from "./reviewers.ts";
import { actionOf } from "./source/git-source.ts";
import type { SparSource } from "./source/source.ts";
import { readTarballScript, TARBALL } from "./source/tarball.ts";
import checkTemplate from "./templates/github-check.yml.txt?raw";
import commentsTemplate from "./templates/github-comments.yml.txt?raw";
import reviewersTemplate from "./templates/github-reviewers.yml.txt?raw";
import tarballTemplate from "./templates/github-tarball.yml.txt?raw";

const CHECK_FILE = ".github/workflows/spar.yml";
const COMMENTS_FILE = ".github/workflows/spar-comments.yml";

// By name, because an event's base.sha can be older than the branch's copy.
const BASE_BRANCH = expression(
  "github.event.merge_group.base_sha || format('refs/remotes/origin/{0}', github.event.pull_request.base.ref)",
);

const VERIFYING = {
  contents: "contents: read # to fetch the records. Resolving a closed finding's thread needs contents: write",
  installReviewers: "",
  mode: 'mode: verify # authors run "spar run" and "spar push", so this job needs no model key',
  keys: "",
};

export function setUpGitHub({ root, source, reviewers }: SetupChoices): ForgeSetup {
  const check = fillTemplate(checkTemplate, {
    ...(reviewers.length > 0 ? reviewing(reviewers) : VERIFYING),
    useSpar: useSpar(source, BASE_BRANCH),
  });
  const comments = fillTemplate(commentsTemplate, { useSpar: useSpar(source, "HEAD") });
  const secrets = reviewers.map(({ secret }) => secret).join(", ");
  return {
    files: [planFile(root, CHECK_FILE, check), planFile(root, COMMENTS_FILE, comments)],
    jobFile: CHECK_FILE,
    firstSteps: [],
    secrets: secrets ? [`Under Settings > Secrets and variables > Actions, add the secrets: ${secrets}.`] : [],
    lastSteps: [
      "Open a pull request and merge it. Commands in comments work from then on.",
      'In the rules of the default branch, require the status check "spar".',
      "Name owners for /.github/ and /.jaekit/ in CODEOWNERS and require their review, because a pull request can edit its own check.",
    ],
  };
}

function reviewing(reviewers: readonly CiReviewer[]): typeof VERIFYING {
  const packages = reviewers.map(({ npmPackage }) => npmPackage).join(" ");
  return {
    contents: "contents: write # to push the records to refs/spar/, and to resolve a closed finding's thread",
    installReviewers: fillTemplate(reviewersTemplate, { packages }),
    mode: [
      "mode: review # review what is new, with the pull request's title and text as its purpose, then verify",
      `reviewers: ${reviewers.map(({ name }) => name).join(",")} # each gets the code, and has to finish`,
    ].join("\n"),
    keys: [
      "env: # forks and Dependabot get none of these secrets, so a maintainer reviews their changes",
      ...reviewers.map(({ secret }) => `  ${secret}: ${expression(`secrets.${secret}`)}`),
    ].join("\n"),
  };
}

/** The steps up to the Action's `uses`. `from` is the revision whose tarball is trusted. */
function useSpar(source: SparSource, from: string): string {
  if (source.kind === "git") return `- uses: ${actionOf(source)} # change this in both workflows to upgrade spar`;
  const readTarball = readTarballScript({ jobFile: CHECK_FILE, folder: "$RUNNER_TEMP", warning: "::warning::" });
  return fillTemplate(tarballTemplate, { tarball: TARBALL, from, readTarball });
}

function expression(text: string): string {
  return `\${{ ${text} }}`;
}
