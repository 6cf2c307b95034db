# Obeys "/spar reject", "defer", "answer", "waive" and "extend" from people who may write to the repository.
# It checks out no pull request and holds no model key. Keep it that way, because its token can push.
name: spar comments

on:
  issue_comment: # in the conversation
    types: [created]
  pull_request_review_comment: # in a finding's thread
    types: [created]

permissions:
  contents: write # to push the records to refs/spar/
  pull-requests: write # to answer the comment
  actions: write # to run the check again

# There is no concurrency group, because GitHub would drop all but the last of the commands that wait in one.
jobs:
  respond:
    # This only saves starting a runner. spar itself decides what is a command, and who may give one.
    if: >-
      (github.event.issue.pull_request || github.event.pull_request)
      && github.event.comment.user.type != 'Bot'
      && contains(github.event.comment.body, '/spar')
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/setup-node@v6 # spar runs on Node
        with:
          node-version: 22
      - uses: actions/checkout@v6
        with:
          # Without this, a comment in a thread would check out the pull request.
          ref: refs/heads/${{ github.event.repository.default_branch }}
          fetch-depth: 0 # to find the merge base, and the rules of the base branch
      %useSpar%
        with:
          mode: respond # record the decision, push it, and answer
          workflow: spar.yml # the check to run again
