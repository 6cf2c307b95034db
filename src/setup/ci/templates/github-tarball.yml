# Installs %tarball% as the base branch has it, so that a pull request cannot swap its own judge.
- name: Install spar
  env:
    FROM: %from%
  run: |
    %readTarball%
    (cd "$RUNNER_TEMP" && npm install --global --prefix spar --ignore-scripts --no-audit --no-fund ./spar.tgz)
    # A local action has to lie in the checkout, and no commit can put a file in .git.
    ln -sfn "$RUNNER_TEMP/spar/lib/node_modules/spar-review" .git/spar-action
- uses: ./.git/spar-action
