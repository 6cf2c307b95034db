import { Ajv, type ValidateFunction } from "ajv";

const ajv = new Ajv({ allowUnionTypes: true });

/** The validator of a schema from schemas/, compiled on first use. In a bundle, build/precompiled.mjs takes this file's place. */
export function compileSchema(schema: object): ValidateFunction {
  return ajv.compile(schema);
}
