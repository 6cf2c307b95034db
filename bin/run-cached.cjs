// Compiling the bundle takes longer than most commands do, so V8's compiled code is kept from one run to the next.
// There is one cache per command, because V8 keeps only the functions that a run has called.
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const USAGE_ERROR = 64;

/** @param {string} file A CommonJS bundle, in ASCII. */
module.exports = function runCached(file) {
  const command = /^[a-z-]{1,20}$/.exec(process.argv[2] ?? "")?.[0] ?? "other";
  const descriptor = fs.openSync(file, "r");
  // V8 checks its own version and flags, but not whether the source has changed.
  const cacheName = `${path.basename(file)}.${fs.fstatSync(descriptor).mtimeMs}.${command}`;
  const cacheFile = path.join(path.dirname(file), "compiled", cacheName);
  const source = `(function (require, __filename) {${fs.readFileSync(descriptor, "latin1")}\n})`;
  fs.closeSync(descriptor);
  const cachedData = attempt(() => fs.readFileSync(cacheFile));
  const script = new vm.Script(source, { filename: file, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    process.once("exit", (code) => code === USAGE_ERROR || attempt(() => save(cacheFile, script.createCachedData())));
  }
  script.runInThisContext()(require, file);
};

/**
 * @param {string} file
 * @param {Buffer} data
 */
function save(file, data) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.${process.pid}`, data);
  fs.renameSync(`${file}.${process.pid}`, file);
}

/**
 * Without the cache, a command is only slower.
 * @template T
 * @param {() => T} operation
 */
function attempt(operation) {
  try {
    return operation();
  } catch {
    return undefined;
  }
}
