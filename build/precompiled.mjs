/**
 * Stands in for src/formats/compile-schema.ts, so that no command loads ajv. validators.mjs attaches the validator.
 * @param {{ precompiled: import("ajv").ValidateFunction }} schema
 */
export function compileSchema(schema) {
  return schema.precompiled;
}
