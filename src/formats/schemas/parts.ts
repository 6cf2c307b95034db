// The schemas are the source of both the types and schemas/*.json (`npm run schemas`). The product imports only
// their types. Records allow unknown keys, which readers keep; what people and reviewers write does not.
import { type TProperties, type TSchema, Type } from "@sinclair/typebox";
import { REVIEWER_NAME } from "../round-files.ts";

export const { Array: List, Literal, Object: Fields, Optional, Record: Dictionary } = Type;

export const Flag = Type.Boolean();
export const Text = Type.String();
export const NonBlankText = Type.String({ pattern: "\\S" });
export const Texts = List(Text);
export const Count = Type.Integer({ minimum: 0 });
export const PositiveCount = Type.Integer({ minimum: 1 });
export const Amount = Type.Number({ minimum: 0 });
/** Checked on reading, because these ids reach git's command line. */
export const ObjectId = Type.String({ pattern: "^([0-9a-f]{40}|[0-9a-f]{64})$" });
export const Timestamp = Type.String({ pattern: "^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d" });
export const ReviewerName = Type.String({ pattern: REVIEWER_NAME.source });

export function OneOf<const Values extends readonly string[]>(values: Values) {
  return Type.Unsafe<Values[number]>({ type: "string", enum: values });
}

/** Like `OneOf`, but later versions may add values, so a reader accepts any. */
export function Extensible(values: readonly string[]) {
  return Type.String({ examples: values });
}

export function Nullable<Schema extends TSchema>(schema: Schema) {
  return Type.Union([schema, Type.Null()]);
}

export function ExactFields<Properties extends TProperties>(properties: Properties, title?: string) {
  return Fields(properties, { additionalProperties: false, title });
}
