# Fails a merge request until it has been reviewed and its findings are closed.
# Authors review on their own machines and run "spar push". This job checks their records, and needs no model key.
spar:
  stage: %stage% # it has to be one of the pipeline's stages
  needs: [] # but it waits for no other job
  image: node:22 # spar needs Node and git
  inherit:
    default: [tags] # your runners, without the scripts, caches and services of your other jobs
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" # only these pipelines know the target branch
  variables:
    GIT_DEPTH: "0" # the whole history, to find the merge base
  before_script:
    # In a fork, the target branch, its rules and the records would all be the fork's own.
    - |
      if [ "$CI_PROJECT_ID" != "$CI_MERGE_REQUEST_PROJECT_ID" ]; then
        echo "This pipeline runs in a fork, whose rules and records say nothing about the parent project."
        echo "A maintainer reviews the change as the series pr-$CI_MERGE_REQUEST_IID, and runs the pipeline in the parent project."
        exit 65
      fi
    # The rules come from the target branch, so that a merge request cannot loosen them.
    - base="refs/remotes/origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - git fetch --quiet origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:$base"
    # spar is installed from outside the checkout, so that the merge request's .npmrc has no say.
    - scratch=$(mktemp -d)
    %fetchSpar%
    - (cd "$scratch" && npm install --global --ignore-scripts --no-audit --no-fund %package%)
  script:
    # The commit that was reviewed, also where the pipeline runs on a trial merge.
    - head="${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
    # The records are named after the branch. A fork's branch could have any name, so it goes by its number.
    - series="refs/heads/$CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"
    - '[ "$CI_MERGE_REQUEST_SOURCE_PROJECT_ID" = "$CI_MERGE_REQUEST_PROJECT_ID" ] || series="refs/heads/pr-$CI_MERGE_REQUEST_IID"'
    - spar pull "$series"
    # The verdict is kept until the reports are written. They cannot change it.
    - verify() { spar verify --series "$series" --base "$base" --head "$head" "$@"; }
    - report() { spar report "$series" --base "$base" --expect-head "$head" --verdict "$scratch/verdict.json" "$@"; }
    - code=0; verify --json >"$scratch/verdict.json" || code=$?
    # The findings for the Code Quality widget, in place of any file of that name in the merge request.
    - rm -rf gl-code-quality-report.json
    - report --format codequality --out gl-code-quality-report.json || echo "The Code Quality report was not written."
    # One note that is kept up to date, if the variable SPAR_GITLAB_TOKEN holds an access token.
    - report --format gitlab --comment || echo "The note was not posted."
    # Once more, for whoever reads the log. 0 is complete, 3 degraded and 4 blocked.
    - verify || true
    - exit "$code"
  artifacts:
    when: always # the findings matter most when the job fails
    reports:
      codequality: gl-code-quality-report.json
