#!/usr/bin/env bash
# Installs the pinned vendor CLIs, and runs test/vendors/ against the mock model.
# Arguments go to vitest, so `npm run test:vendors -- claude` runs the files with that in their name.
set -euo pipefail
cd "$(dirname "$0")/.."

clis=test/vendors/clis
if ! cmp -s "$clis/package-lock.json" "$clis/node_modules/.installed-lock.json"; then
  npm ci --prefix "$clis" --no-audit --no-fund
  cp "$clis/package-lock.json" "$clis/node_modules/.installed-lock.json"
fi

export SPAR_TEST_VENDORS=1
vitest=(node node_modules/vitest/vitest.mjs run --maxWorkers=2 "$@")

# Where the system allows it, the CLIs get a network with nothing on it but the mock.
unshare=(unshare --net)
[ "$(id -u)" = 0 ] || unshare+=(--map-root-user)
loopback='PATH=$PATH:/usr/sbin:/sbin ip link set lo up'
if "${unshare[@]}" sh -c "$loopback" 2>/dev/null; then
  exec "${unshare[@]}" sh -c "$loopback"' && exec "$@"' sh "${vitest[@]}"
fi
echo "No network namespace is available, so only their settings keep the CLIs on the mock." >&2
exec "${vitest[@]}"
