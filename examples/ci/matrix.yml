# One job per reviewer, each with only its own key and a read-only token. Require the job "spar".
# Run "spar init --ci github" first, then put this in place of .github/workflows/spar.yml. For each OWNER/spar@REF,
# keep what that file had: its "uses" line, and with a tarball the step before it.
name: spar

on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
  merge_group:

permissions:
  contents: read

concurrency:
  group: spar-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: false

jobs:
  review:
    # A merge queue only verifies.
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        include:
          - { reviewer: claude, package: "@anthropic-ai/claude-code@2.1.358" }
          - { reviewer: codex, package: "@openai/codex@0.177.3" }
          - { reviewer: gemini, package: "@google/gemini-cli@0.72.0" }
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - name: Let the reviewers run in a sandbox
        run: |
          sudo apt-get update && sudo apt-get install --yes bubblewrap
          sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm install --global "$PACKAGE"
        env:
          PACKAGE: ${{ matrix.package }}
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
      - uses: OWNER/spar@REF
        with:
          mode: review
          reviewers: ${{ matrix.reviewer }}
          rounds: ${{ runner.temp }}/rounds
        env:
          ANTHROPIC_API_KEY: ${{ matrix.reviewer == 'claude' && secrets.ANTHROPIC_API_KEY || '' }}
          CODEX_API_KEY: ${{ matrix.reviewer == 'codex' && secrets.CODEX_API_KEY || '' }}
          GEMINI_API_KEY: ${{ matrix.reviewer == 'gemini' && secrets.GEMINI_API_KEY || '' }}
      - uses: actions/upload-artifact@v6
        with:
          name: spar-${{ matrix.reviewer }}
          path: ${{ runner.temp }}/rounds
          if-no-files-found: ignore
          overwrite: true

  spar:
    needs: review
    # GitHub counts a required job that was skipped as passed, so this one has to run whatever became of the others.
    if: always()
    runs-on: ubuntu-24.04
    permissions:
      contents: write # to push the records to refs/spar/, and to resolve a closed finding's thread
      pull-requests: write
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
          fetch-depth: 0
      - uses: actions/download-artifact@v7
        with:
          pattern: spar-*
          path: ${{ runner.temp }}/rounds
          merge-multiple: true
      - uses: OWNER/spar@REF
        with:
          mode: collect
          rounds: ${{ runner.temp }}/rounds
          require: claude,codex,gemini
