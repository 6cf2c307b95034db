// Usage: node build/bundle.mjs [FOLDER]
// Bundles each file of src/cli/entries/ into FOLDER (default dist/), as CommonJS because that starts fastest.
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import stampOf from "../bin/stamp.cjs";
import { precompiledValidators } from "./validators.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const entries = path.join(root, "src/cli/entries");
const outdir = path.resolve(process.argv[2] ?? path.join(root, "dist"));

/**
 * esbuild copies a built-in module's properties for every file that imports its default. Through a shim, it does so once.
 * @type {import("esbuild").Plugin}
 */
const sharedBuiltins = {
  name: "shared-builtins",
  setup(bundler) {
    const filter = /^node:(fs|path|os)$/;
    bundler.onResolve({ filter }, ({ path, namespace, kind }) =>
      namespace === "file" && kind === "import-statement" ? { path, namespace: "builtin" } : { path, external: true },
    );
    bundler.onLoad({ filter, namespace: "builtin" }, ({ path }) => ({
      contents: `const builtin = require("${path}");
        export default builtin;
        ${Object.keys(process.getBuiltinModule(path) ?? {})
          .map((name) => `export const ${name} = /* @__PURE__ */ (() => builtin.${name})();`)
          .join("\n")}`,
    }));
  },
};

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: readdirSync(entries).map((name) => path.join(entries, name)),
  outdir,
  outExtension: { ".js": ".cjs" },
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  minifyWhitespace: true,
  minifySyntax: true,
  loader: { ".md": "text", ".css": "text", ".html": "text", ".toml": "text", ".txt": "text" },
  alias: { "string-width": "./build/string-width.mjs" },
  // bin/run-cached.cjs gives the bundle `require`, and no `import()`.
  supported: { "dynamic-import": false },
  legalComments: "eof",
  // bin/run-cached.cjs finds these in the package, wherever the bundle lies. The last two are large and seldom needed.
  external: ["@parcel/watcher", "@secretlint/secretlint-rule-preset-recommend", "undici"],
  // yargs reads import.meta.url, which CommonJS lacks.
  define: { "import.meta.url": "importMetaUrl" },
  banner: { js: '"use strict";const importMetaUrl=require("node:url").pathToFileURL(__filename).href;' },
  plugins: [precompiledValidators, sharedBuiltins],
  logLevel: "error",
  write: false,
  metafile: true,
});

rmSync(path.join(outdir, "compiled"), { recursive: true, force: true });
mkdirSync(outdir, { recursive: true });
for (const file of outputFiles) writeWhole(file.path, asAscii(file.text));
for (const [output, { entryPoint = "" }] of Object.entries(metafile.outputs)) {
  const folders = sourceFolders(inputsOf(entryPoint));
  writeWhole(path.join(outdir, `${path.basename(output)}.stamp`), JSON.stringify({ folders, stamp: stampOf(folders) }));
}

/**
 * esbuild leaves other characters in regular expressions. One of them makes the whole bundle three times slower to load.
 * @param {string} code
 */
function asAscii(code) {
  return code.replace(/[\x80-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * All that an entry imports. An output's own list leaves out files whose constants were inlined.
 * @param {string} entryPoint
 */
function inputsOf(entryPoint) {
  const inputs = new Set([entryPoint]);
  for (const input of inputs) for (const imported of metafile.inputs[input]?.imports ?? []) inputs.add(imported.path);
  return [...inputs];
}

/**
 * The launcher looks at these on every start, so they are few: a folder changes when git replaces a file in it.
 * @param {string[]} inputs As esbuild names them.
 */
function sourceFolders(inputs) {
  const sources = inputs.filter((file) => /^(src|plugin|schemas)\//.test(file));
  return [...new Set(["build", ...sources.map(path.dirname)])];
}

/**
 * Two first runs can bundle at once, so each file appears whole or not at all.
 * @param {string} file
 * @param {string | Uint8Array} content
 */
function writeWhole(file, content) {
  const partial = `${file}.${process.pid}.tmp`;
  writeFileSync(partial, content);
  renameSync(partial, file);
}
