import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Ajv } from "ajv";
import standalone from "ajv/dist/standalone/index.js";

/**
 * Compiles each imported schema while bundling. The sources work without this; it only saves start-up time.
 * @type {import("esbuild").Plugin}
 */
export const precompiledValidators = {
  name: "precompiled-validators",
  setup(bundler) {
    bundler.onResolve({ filter: /\/compile-schema\.ts$/ }, () => ({
      path: fileURLToPath(new URL("precompiled.mjs", import.meta.url)),
    }));
    bundler.onLoad({ filter: /\.schema\.json$/ }, ({ path }) => ({ contents: schemaModule(path) }));
  },
};

/**
 * A module that exports the schema, with its validator as a property that JSON leaves out.
 * @param {string} file
 */
function schemaModule(file) {
  const schema = JSON.parse(readFileSync(file, "utf8"));
  const ajv = new Ajv({ code: { source: true, esm: true }, allowUnionTypes: true });
  return `${standalone(ajv, ajv.compile(schema)).replace(/export default \w+;/, "")}
    const schema = JSON.parse(${JSON.stringify(JSON.stringify(schema))});
    export default Object.defineProperty(schema, "precompiled", { value: validate });`;
}
