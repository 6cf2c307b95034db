name: checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      # For actionlint and Gitea.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - name: Allow the user namespaces that bubblewrap needs
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  # This job has not been run yet, so it cannot fail the workflow. Once it has passed, remove this comment,
  # continue-on-error and the note in its name. It leaves out the checks that are written for Linux (test:vendors,
  # test:forge and test:install), and those that give the same result everywhere.
  macos:
    name: macOS (not yet run)
    runs-on: macos-15
    continue-on-error: true
    timeout-minutes: 60
    env:
      NO_COLOR: "1"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      # For the tests that need a terminal.
      - run: brew install tmux
      - run: npm ci
      - run: npm run demo
      - run: npm test
