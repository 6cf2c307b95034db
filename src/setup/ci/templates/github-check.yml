# Fails a pull request until it has been reviewed and its findings are closed. Require the status check "spar".
name: spar

on:
  pull_request:
    # "edited" includes a change of the base branch, after which the change has to be judged again.
    types: [opened, synchronize, reopened, edited]
  # A merge queue waits for the required checks of its own commit.
  merge_group:

permissions:
  %contents%
  pull-requests: write # to keep the summary comment and the threads

# One run at a time, so that nothing is reviewed or posted twice. A run that has begun is never cancelled,
# and one that waits gives way only to a later run for the same pull request.
concurrency:
  group: spar-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: false

jobs:
  # Give this job no condition: GitHub counts a required job that was skipped as passed.
  spar:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/setup-node@v6 # spar runs on Node
        with:
          node-version: 22
      %installReviewers%
      - uses: actions/checkout@v6
        with:
          # The commit that was reviewed, not GitHub's trial merge.
          ref: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
          fetch-depth: 0 # to find the merge base, and the rules of the base branch
      %useSpar%
        with:
          %mode%
          threads: 10 # the worst findings get a thread on their lines, and the rest go in the summary
        %keys%
