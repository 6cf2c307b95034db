// The package has no install script, because npm 11 breaks global git installs of packages that do.
// So the first run bundles the sources: into dist/, or into the user's cache if the package is read-only.
const fs = require("node:fs");
const path = require("node:path");
const stampOf = require("./stamp.cjs");

const WORTH_CACHING_BYTES = 100_000;

const root = path.dirname(__dirname);

/** @param {string} entry The name of a file in src/cli/entries/, without its extension. */
module.exports = function launch(entry) {
  const dist = path.join(root, "dist");
  const bundled = currentBundle(dist, entry) ?? findOrMakeBundle(isWritable(dist) ? dist : cacheFolder(), entry);
  if (fs.statSync(bundled).size < WORTH_CACHING_BYTES) require(bundled);
  else require("./run-cached.cjs")(bundled);
};

/**
 * Undefined if it is missing, or if its sources have been replaced since, as by `git pull` in a clone.
 * An edit in place goes unnoticed, so developers run `npm run bundle`.
 * @param {string} folder
 * @param {string} entry
 */
function currentBundle(folder, entry) {
  const bundled = path.join(folder, `${entry}.cjs`);
  try {
    const { folders, stamp } = JSON.parse(fs.readFileSync(`${bundled}.stamp`, "utf8"));
    return stamp === stampOf(folders) && fs.existsSync(bundled) ? bundled : undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {string} folder
 * @param {string} entry
 */
function findOrMakeBundle(folder, entry) {
  if (!currentBundle(folder, entry)) bundle(folder);
  return path.join(folder, `${entry}.cjs`);
}

/** @param {string} folder */
function bundle(folder) {
  const script = path.join(root, "build/bundle.mjs");
  const { status } = require("node:child_process").spawnSync(process.execPath, [script, folder], {
    stdio: ["ignore", "ignore", "inherit"],
  });
  if (status === 0) return;
  console.error(`Could not prepare spar in ${folder}. Reinstall it, or run "npm ci" if this is a clone.`);
  process.exit(70);
}

/** One folder per installation. The cache outlives a reinstall of the same version, which the change time tells. */
function cacheFolder() {
  const cache = process.env.XDG_CACHE_HOME || path.join(require("node:os").homedir(), ".cache");
  const installation = `${root} ${fs.statSync(path.join(root, "package.json")).ctimeMs}`;
  const id = require("node:crypto").createHash("sha256").update(installation).digest("hex").slice(0, 16);
  return path.join(cache, "spar-review", id);
}

/** @param {string} folder */
function isWritable(folder) {
  try {
    fs.accessSync(fs.existsSync(folder) ? folder : path.dirname(folder), fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
