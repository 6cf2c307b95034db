name: spar review gate
description: Fails a pull request until independent AI reviewers have reviewed it and its findings are closed
branding:
  icon: check-circle
  color: green

inputs:
  mode:
    description: verify checks pushed records, review also runs reviewers, collect joins the jobs of a matrix, respond obeys /spar comments
    default: verify
  reviewers:
    description: "review: the reviewers to run, separated by commas"
  rounds:
    description: "review: leave the round in this folder, and neither push nor verify. collect: read the rounds from it"
  require:
    description: Reviewers that must have completed, separated by commas. collect needs it, and lets /spar waive excuse one
  min-reviewers:
    description: How many required reviewers must have completed
  allow-degraded:
    description: Pass if reviewers are missing, as long as one has completed
    default: "false"
  allowed-signers:
    description: A file of SSH keys on the base branch, one of which must have signed the records
  comment:
    description: Keep one comment on the pull request up to date
    default: "true"
  threads:
    description: How many findings get a review thread on their lines. A worse one that comes later gets one too. 0 turns threads off
    default: "10"
  workflow:
    description: "respond: the file name of the workflow whose check is run again"
    default: spar.yml
  token:
    description: The token for GitHub's API
    default: ${{ github.token }}

outputs:
  state:
    description: complete, degraded or blocked. Empty if nothing was verified
    value: ${{ steps.spar.outputs.state }}

runs:
  using: composite
  steps:
    - name: Install spar
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        [ -d node_modules ] || npm ci --omit=dev --ignore-scripts --no-audit --no-fund
    - name: Run spar
      id: spar
      shell: bash
      run: node "$GITHUB_ACTION_PATH/bin/spar.cjs" action
      env:
        SPAR_INPUT_MODE: ${{ inputs.mode }}
        SPAR_INPUT_REVIEWERS: ${{ inputs.reviewers }}
        SPAR_INPUT_ROUNDS: ${{ inputs.rounds }}
        SPAR_INPUT_REQUIRE: ${{ inputs.require }}
        SPAR_INPUT_MIN_REVIEWERS: ${{ inputs.min-reviewers }}
        SPAR_INPUT_ALLOW_DEGRADED: ${{ inputs.allow-degraded }}
        SPAR_INPUT_ALLOWED_SIGNERS: ${{ inputs.allowed-signers }}
        SPAR_INPUT_COMMENT: ${{ inputs.comment }}
        SPAR_INPUT_THREADS: ${{ inputs.threads }}
        SPAR_INPUT_WORKFLOW: ${{ inputs.workflow }}
        SPAR_INPUT_TOKEN: ${{ inputs.token }}
