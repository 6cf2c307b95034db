import auditSchema from "../../../schemas/jeffy-audit.schema.json" with { type: "json" };
import sweepSchema from "../../../schemas/jeffy-sweep.schema.json" with { type: "json" };
import taskSchema from "../../../schemas/jeffy-task.schema.json" with { type: "json" };
import { defineFormat } from "../../formats/format.ts";
import type { AuditAnswer, SweepAnswer, TaskAnswer } from "../../formats/schemas/jeffy.ts";

/** What the agent has to answer to each kind of step. */
export const ANSWER_FORMATS = {
  audit: defineFormat<AuditAnswer>(auditSchema),
  sweep: defineFormat<SweepAnswer>(sweepSchema),
  task: defineFormat<TaskAnswer>(taskSchema),
};
