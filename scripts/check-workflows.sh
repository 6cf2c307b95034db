#!/usr/bin/env bash
# Runs actionlint on each kind of workflow that "spar init --ci" writes, on the example, on action.yml, and on the project's own workflows.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."

if ! command -v actionlint >/dev/null; then
  prefix="$PWD/node_modules/.cache/actionlint"
  if [ ! -x "$prefix/bin/actionlint" ]; then
    command -v micromamba >/dev/null || { echo "Install actionlint, or micromamba to fetch it with." >&2; exit 1; }
    micromamba create -y -q -p "$prefix" -c conda-forge actionlint >/dev/null
  fi
  PATH="$prefix/bin:$PATH"
fi

root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
node build/bundle.mjs
tarball=$work/$(npm pack --silent --pack-destination "$work")

# lint NAME FLAG...: a repository with what "spar init --ci github FLAG..." writes, and the examples.
lint() (
  git init --quiet "$work/$1" && cd "$work/$1"
  node "$root/bin/spar.cjs" init --ci github "${@:2}" >/dev/null
  cp "$root"/examples/ci/*.yml .github/workflows
  # actionlint checks an action, and the inputs that a workflow gives it, only if it lies in the workflow's repository.
  mkdir .git/spar-action && cp "$root/action.yml" .git/spar-action
  for workflow in .github/workflows/*.yml; do
    sed -E 's|uses: OWNER/spar@[^ ]+|uses: ./.git/spar-action|' "$workflow" >edited && mv edited "$workflow"
    grep -q 'uses: ./.git/spar-action' "$workflow"
  done
  actionlint
)
lint verify --source OWNER/spar@v1
lint review --source OWNER/spar@v1 --reviewers claude,codex,gemini
lint verify-tarball --source "$tarball"
lint review-tarball --source "$tarball" --reviewers claude

own=(.github/workflows/*.yml .github/workflows/*.yaml)
[ ${#own[@]} -eq 0 ] || actionlint "${own[@]}"
echo "actionlint found nothing."
