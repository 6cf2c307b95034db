#!/usr/bin/env bash
# Installs the package in each way that users do, outside the checkout, and uses each installation.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd -P)
work=$(cd "$(mktemp -d /tmp/spar-install-XXXXXX)" && pwd -P)
log=$work/log
trap 'code=$?; [ $code = 0 ] || tail -n 30 "$log" >&2; chmod -R u+w "$work"; rm -rf "$work"' EXIT
touch "$log"

fail() { echo "FAILED: $*" >&2 && exit 1; }
step() { echo "${SECONDS}s: $*"; }

# expect CODE PATTERN COMMAND...
expect() {
  local code=0
  "${@:3}" >"$log" 2>&1 </dev/null || code=$?
  [ "$code" = "$1" ] || fail "${*:3} exited $code, not $1"
  [ -z "$2" ] || grep -Eq -- "$2" "$log" || fail "${*:3} did not print: $2"
}

# npm keeps this machine's cache and registry. Everything else is thrown away.
npm_config_cache=$(npm config get cache)
npm_config_userconfig=$(npm config get userconfig)
npm_config_globalconfig=$(npm config get globalconfig)
export npm_config_cache npm_config_userconfig npm_config_globalconfig
export npm_config_prefer_offline=true npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false
npm_settings=()
for name in $(compgen -e | grep -Ei '^(npm_config_|(https?|no)_proxy$|node_extra_ca_certs$)' | grep -iv prefix); do
  npm_settings+=("$name=${!name}")
done

# The only folder on PATH, so that neither a model's CLI nor another spar can be found.
mkdir "$work/tools"
for tool in node npm npx git sh env cat grep sed ln; do ln -s "$(command -v $tool)" "$work/tools/$tool"; done
cp "$checkout/test/install/stand-in.mjs" "$checkout/test/fixtures/reviewer.mjs" "$work"

# Makes a home folder with a configuration, and a repository whose branch has a bug.
new_user() {
  home=$work/$1 run_as=()
  mkdir -p "$home/.config/jaekit" "$home/repo" && cd "$home/repo"
  printf '[user]\nname = Test\nemail = test@example.invalid\n' >"$home/.gitconfig"
  cat >"$home/.config/jaekit/spar.toml" <<TOML
[[reviewers]]
name = "a"
preset = "command"
required = true
argv = ["node", "$work/reviewer.mjs", "{prompt}", "{}"]

[[implementers]]
name = "b"
preset = "command"
argv = ["node", "$work/stand-in.mjs", "{prompt}"]
TOML
  as_user sh -ec 'git init -qb main; git commit -qm Start --allow-empty; git switch -qc feature
    echo "add = (a, b) => a - b; // BUG: add subtracts" >app.js; git add .; git commit -qm Add'
}

as_user() {
  ${run_as[@]+"${run_as[@]}"} env -i HOME="$home" PATH="$home/prefix/bin:$work/tools" GIT_CONFIG_NOSYSTEM=1 "$@"
}
as_user_npm() { as_user "${npm_settings[@]}" npm_config_prefix="$home/prefix" "$@"; }

# use [FOLDER/]: reviews with each executable.
use() {
  local bin=${1:-}
  expect 0 'add subtracts' as_user "${bin}spar" run
  expect 4 blocked as_user "${bin}spar" gate
  as_user sh -c 'echo "half = (a) => a * 2; // BUG: half doubles" >new.js'
  expect 0 'half doubles' as_user "${bin}jarvis" once
  rm new.js
  expect 4 'Budget|budget' as_user "${bin}jeffy" 1 --yes
  grep -q '^## Surface inventory' PLAN.md || fail "jeffy wrote no plan from its template"
  grep -qi audit "$home/prompts" || fail "jeffy gave its implementer no prompt"
  expect 0 'Wrote .*SKILL.md' as_user "${bin}spar" install codex
}

# Replaces files of the installed package, as unpacking a later version over it would.
add_to_skill() {
  local skill=$package/plugin/skills/spar-review-code-or-plan/SKILL.md
  { cat "$skill" && echo "$1"; } >"$skill.new" && mv "$skill.new" "$skill"
  (cd "$package" && npm pkg set version="$2")
}

step "pack the working tree, with a stale bundle in it"
mkdir "$work/source" && cd "$checkout"
git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$work/source"
cd "$work/source"
git init -qb main && git add . && git -c user.name=Test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm Source
mkdir dist && echo 'throw "stale"' >dist/spar.cjs
expect 0 '' npm pack --pack-destination "$work"
tarball=$(echo "$work"/spar-review-*.tgz) address=git+file://$work/source
needed='^package/(package\.json|README\.md|LICENSE|action\.yml|\.claude-plugin/marketplace\.json|(bin|build|examples|plugin|schemas|src)/.+)$'
tar -tf "$tarball" >"$work/packed"
! grep -Ev "$needed" "$work/packed" || fail "users do not need the files above"
! grep -E '\.(test|bench|d)\.m?ts$|/node_modules/|^package/src/formats/schemas/' "$work/packed" ||
  fail "users do not need the files above"
echo "  $(wc -l <"$work/packed") files, $(wc -c <"$tarball") bytes"

step "npm install -g TARBALL"
new_user tarball
expect 0 '' as_user_npm npm install --global "$tarball"
use
[ ! -e "$home/.local/share/spar-review/bin" ] || fail "spar linked executables that are on PATH"
prefix=$home/prefix package=$home/prefix/lib/node_modules/spar-review

step "spar init --ci with only the tarball, and the installing step of its workflow"
expect 65 '--source' as_user spar init --ci github
expect 0 'Wrote .jaekit/spar-review.tgz' as_user spar init --ci github --source "$tarball"
as_user sh -ec 'git add .github .jaekit; git commit -qm CI'
mkdir "$work/runner"
install_step=$(cd "$package" && node -p 'require("yaml").parse(fs.readFileSync(0, "utf8")).jobs.spar.steps.at(-2).run' \
  <"$home/repo/.github/workflows/spar.yml")
expect 0 '' as_user_npm FROM=HEAD RUNNER_TEMP="$work/runner" sh -ec "$install_step"
[ -f .git/spar-action/action.yml ] && [ -d .git/spar-action/node_modules ] || fail "the workflow would find no Action"
expect 0 '^[0-9]+\.' as_user node .git/spar-action/bin/spar.cjs --version

step "an upgrade, by npm and then in place, never runs the bundle before it"
(cd "$work/source" && npm pkg set version=99.0.0 && expect 0 '' npm pack --pack-destination "$home")
expect 0 '' as_user_npm npm install --global "$home/spar-review-99.0.0.tgz"
expect 0 '^99\.0\.0$' as_user spar --version
add_to_skill 'A newer line.' 99.0.1
expect 0 'from another version' as_user spar install codex

step "a read-only package with a stale bundle, as a user who is not root"
new_user read-only
add_to_skill 'A later line.' 99.0.2
chmod -R a+rX "$work" && chmod -R a-w "$prefix"
if [ "$(id -u)" = 0 ]; then
  # Root's node may lie where others cannot reach it.
  mkdir -p "$home/prefix/bin" && cp "$(command -v node)" "$home/prefix/bin"
  chown -R 65534:65534 "$home"
  run_as=(setpriv --reuid=65534 --regid=65534 --clear-groups)
fi
use "$prefix/bin/"
expect 0 'may be merged' as_user env TMPDIR="$home" "$prefix/bin/spar" demo
ls "$home"/.cache/spar-review/*/spar.cjs >/dev/null || fail "the bundle is not in the user's cache"
grep -q 'A later line' "$home"/.agents/skills/spar-*/SKILL.md || fail "the stale bundle ran"
as_user "$(command -v mkdir)" "$home/.claude"
echo '{}' >"$home/.claude/settings.json" && chmod 444 "$home/.claude/settings.json"
expect 65 'settings.json" cannot be written' as_user "$prefix/bin/spar" install claude
[ ! -e "$home/.claude/skills" ] || fail "a refused install wrote skills"

step "npm install -g git+file://"
new_user git
expect 0 '' as_user_npm npm install --global "$address"
use

step "npx git+file://, and then the links that it leaves"
new_user npx
# npx installs into the cache, so it gets a folder of its own there and shares only the downloads.
mkdir "$home/npm" && ln -s "$npm_config_cache/_cacache" "$home/npm/_cacache"
npx=(as_user_npm npx --yes --cache "$home/npm" "$address")
expect 0 'add subtracts' "${npx[@]}" run --series docs/reviews/npx
expect 0 "npx's cache" "${npx[@]}" install claude
use "$home/.local/share/spar-review/bin/"

step "every installation works"
