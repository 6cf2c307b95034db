import { asArray, asObject, asText } from "../../support/json.ts";
import { planFile, readExisting } from "./files.ts";
import { fillTemplate } from "./fill-template.ts";
import type { ForgeSetup, SetupChoices } from "./forge-setup.ts";
import { npmAddressOf } from "./source/git-source.ts";
import type { SparSource } from "./source/source.ts";
import { readTarballScript, TARBALL } from "./source/tarball.ts";
import jobTemplate from "./templates/gitlab-job.yml.txt?raw";

const JOB_FILE = ".gitlab/spar.yml";
const PIPELINE_FILE = ".gitlab-ci.yml";
const DEFAULT_STAGE = "test";

const INCLUDE = `include:\n  - local: ${JOB_FILE} # the job that checks the review\n`;
const ADDITION = `# If the file has an "include" already, add the entry to that list.
# GitLab judges a merge request by its merge request pipeline alone, so have your other jobs run in that too.
${INCLUDE}`;
// Whether rules let a pipeline through can depend on any variable, so a person has to judge them.
const ADMIT_MERGE_REQUESTS = `Check that workflow:rules in ${PIPELINE_FILE} allows merge request pipelines, or merge requests will pass unchecked. This rule does, if it comes first: - if: $CI_PIPELINE_SOURCE == "merge_request_event"`;

export async function setUpGitLab({ root, source }: SetupChoices): Promise<ForgeSetup> {
  const { include, stages, workflow } = await readPipeline(root);
  const isIncluded = [include].flat().some((entry) => isJobFile(asText(entry) || asText(asObject(entry).local)));
  const job = fillTemplate(jobTemplate, { stage: JSON.stringify(chooseStage(stages)), ...installation(source) });
  return {
    files: [planFile(root, JOB_FILE, job), planFile(root, PIPELINE_FILE, INCLUDE, isIncluded ? "" : ADDITION)],
    jobFile: JOB_FILE,
    firstSteps: asObject(workflow).rules ? [ADMIT_MERGE_REQUESTS] : [],
    secrets: [
      "For a note on each merge request, put a project access token (role Reporter, scope api) in the CI/CD variable SPAR_GITLAB_TOKEN, masked and not protected. The check works without it.",
    ],
    lastSteps: [
      'Open a merge request, and merge it once you have seen that its pipeline has the job "spar". If it has not, allow merge request pipelines in workflow:rules: GitLab does not miss a job that never runs.',
      'Under Settings > Merge requests, turn on "Pipelines must succeed".',
      `Name owners for /${PIPELINE_FILE}, /.gitlab/ and /.jaekit/ in CODEOWNERS and require their approval, because a merge request can edit its own check.`,
    ],
  };
}

/** What can be read of it. GitLab's own tags and a leading `spec` document are no reason to give up. */
async function readPipeline(root: string) {
  const { parseAllDocuments } = await import("yaml");
  const document = parseAllDocuments(readExisting(root, PIPELINE_FILE) ?? "").at(-1);
  try {
    return asObject(document?.toJS());
  } catch {
    // An alias without its anchor.
    return {};
  }
}

function isJobFile(file: string): boolean {
  return file.replace(/^\.?\//, "") === JOB_FILE;
}

/** A job in a stage that the pipeline lacks makes all of it invalid, and one in .pre or .post cannot run alone. */
function chooseStage(stages: unknown): string {
  const names = asArray(stages).flat().map(asText);
  const usable = names.filter((name) => !["", ".pre", ".post"].includes(name));
  return usable.includes(DEFAULT_STAGE) ? DEFAULT_STAGE : (usable[0] ?? DEFAULT_STAGE);
}

function installation(source: SparSource): { fetchSpar: string; package: string } {
  if (source.kind === "git") return { fetchSpar: "", package: npmAddressOf(source) };
  const script = readTarballScript({ jobFile: JOB_FILE, folder: "$scratch", warning: "Warning: " });
  const fetchSpar = `# It is ${TARBALL} as the target branch has it, so that a merge request cannot swap its own judge.
- |
  FROM="$base"
  %script%
`;
  return { fetchSpar: fillTemplate(fetchSpar, { script }), package: "./spar.tgz" };
}
