# The reviewers run in a sandbox, which needs the user namespaces that Ubuntu restricts.
- name: Set up the sandbox
  run: |
    sudo apt-get update && sudo apt-get install --yes bubblewrap
    sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
# The versions that spar was tested with. This comes before the checkout, so a pull request's .npmrc has no say.
- name: Install the reviewers
  run: npm install --global %packages%
