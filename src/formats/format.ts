import type { ErrorObject } from "ajv";
import type { JsonObject } from "../support/json.ts";
import { parseJson } from "../support/json.ts";
import { compileSchema } from "./compile-schema.ts";

export type KeyPath = readonly (string | number)[];

interface FormatProblem {
  /** The key at fault, from the top of the document. */
  keyPath: KeyPath;
  /** A phrase that names the key, such as `findings[0].claim is missing`. */
  message: string;
}

type Checked<T> = { value: T } | { problem: FormatProblem };

export interface Format<T> {
  schema: JsonObject;
  check(data: unknown): Checked<T>;
  /** Takes undefined for a file that does not exist. */
  parse(json: string | undefined): Checked<T>;
}

/** Pairs a schema from schemas/ with the type that was derived from the same definition. */
export function defineFormat<T>(schema: JsonObject): Format<T> {
  function check(data: unknown): Checked<T> {
    const validate = compileSchema(schema);
    return validate(data) ? { value: data as T } : { problem: explain(validate.errors?.[0]) };
  }
  return {
    schema,
    check,
    parse(json) {
      const data = parseJson(json ?? "");
      const message = json === undefined ? "it is missing" : "it is not valid JSON";
      return data === undefined ? { problem: { keyPath: [], message } } : check(data);
    },
  };
}

export function formatKeyPath(keyPath: KeyPath): string {
  const parts = keyPath.map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`));
  return parts.join("").replace(/^\./, "") || "the top level";
}

function explain(error: ErrorObject | undefined): FormatProblem {
  const { instancePath = "", params = {} } = error ?? {};
  const namedKey: string | undefined = params.missingProperty ?? params.additionalProperty;
  const parents = instancePath.split("/").slice(1);
  const keyPath = [...parents.map((key) => (/^\d+$/.test(key) ? Number(key) : key)), ...(namedKey ? [namedKey] : [])];
  return { keyPath, message: `${formatKeyPath(keyPath)} ${describeFault(error)}` };
}

function describeFault(error: ErrorObject | undefined): string {
  switch (error?.keyword) {
    case "required":
      return "is missing";
    case "additionalProperties":
      return "is not a known key";
    case "enum":
      return `must be one of: ${error.params.allowedValues.join(", ")}`;
    case "const":
      return `must be ${error.params.allowedValue}`;
    case "minItems":
      return "must not be empty";
    case "type":
      return `must be ${/^[aeiou]/.test(error.params.type) ? "an" : "a"} ${error.params.type}`;
    case "pattern":
      return error.params.pattern === "\\S" ? "must not be blank" : "is malformed";
    default:
      return error?.message ?? "is not valid";
  }
}
