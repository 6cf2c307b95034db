#!/usr/bin/env bash
# Installs the pinned Gitea from conda-forge, and runs test/forge/ against it. Arguments go to vitest.
set -euo pipefail
cd "$(dirname "$0")/.."

version=1.25.5
prefix="$PWD/node_modules/.cache/gitea-$version"
if [ -z "${SPAR_TEST_GITEA:-}" ] && [ ! -x "$prefix/bin/gitea" ]; then
  command -v micromamba >/dev/null || { echo "Install micromamba, or name a gitea binary in SPAR_TEST_GITEA." >&2; exit 1; }
  micromamba create -y -q -p "$prefix" -c conda-forge "gitea=$version" >/dev/null
fi

export SPAR_TEST_GITEA="${SPAR_TEST_GITEA:-$prefix/bin/gitea}"
exec node node_modules/vitest/vitest.mjs run "$@"
