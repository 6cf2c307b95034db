import type { Mode } from "../../../formats/schemas/jeffy.ts";
import huntBacklog from "../texts/backlog-hunt.md?raw";
import improvementBacklog from "../texts/backlog-improvement.md?raw";
import journal from "../texts/journal.md?raw";
import huntPlan from "../texts/plan-hunt.md?raw";
import improvementPlan from "../texts/plan-improvement.md?raw";
import { BACKLOG, JOURNAL, PLAN } from "./paths.ts";

export const TEMPLATES: Record<Mode, Record<string, string>> = {
  Improvement: { [PLAN]: improvementPlan, [BACKLOG]: improvementBacklog, [JOURNAL]: journal },
  "High-hunt": { [PLAN]: huntPlan, [BACKLOG]: huntBacklog, [JOURNAL]: journal },
};
