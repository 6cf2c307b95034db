import type { Report } from "../../../formats/schemas/report.ts";

export interface PublishOptions {
  comment?: boolean;
  threads?: number;
}

/**
 * Shows a report on a forge. It is prepared before anything is written, so that a job's bad variables are refused first.
 * The gate is another step, so nothing that the forge answers fails this one.
 */
export type Publish = (report: Report) => Promise<void>;
