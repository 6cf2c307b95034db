import resultSchema from "../../../schemas/result.schema.json" with { type: "json" };
import { asObject, isPlainObject, type JsonObject } from "../../support/json.ts";

export interface ResultExtras {
  hasStandpoint: boolean;
  /** Criterion ids that each need a verdict. */
  verdictsOn: readonly string[];
  /** The earlier defects, as `ROUND/ID`, that the reviewer is asked about. */
  rechecksOn?: readonly string[];
}

/** The schema that one reviewer is handed. */
export function schemaForReviewer({ hasStandpoint, verdictsOn, rechecksOn = [] }: ResultExtras): JsonObject {
  const { standpoint_report, criteria_verdicts, rechecks, ...always } = resultSchema.properties;
  const properties = {
    ...always,
    ...(hasStandpoint && { standpoint_report: standpoint_report.anyOf[0] }),
    ...(verdictsOn.length > 0 && { criteria_verdicts }),
    ...(rechecksOn.length > 0 && { rechecks }),
  };
  return strictSchema({ type: "object", properties });
}

/** What strict vendors accept: every key required, no other keys, and no `$schema` or patterns. */
export function strictSchema({ $schema, title, pattern, ...schema }: JsonObject): JsonObject {
  if (isPlainObject(schema.items)) return { ...schema, items: strictSchema(schema.items) };
  if (!isPlainObject(schema.properties)) return schema;
  const properties = Object.entries(schema.properties).map(([key, value]) => [key, strictSchema(asObject(value))]);
  return {
    ...schema,
    additionalProperties: false,
    required: Object.keys(schema.properties),
    properties: Object.fromEntries(properties),
  };
}
