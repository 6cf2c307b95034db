import { UsageError } from "../../../support/errors.ts";
import { quote } from "../../../support/wording.ts";

const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

/** Takes only what means the same moment to everyone, so that a team gets one answer wherever it asks. */
export function parseSince(value: string): Date {
  const refuse = (problem: string): never => {
    throw new UsageError(`--since ${quote(value)} ${problem}.`, {
      hint: "Write the year, month and day, as in --since 2026-03-01, or a time with its zone, as in 2026-03-01T09:00+01:00.",
    });
  };
  if (/^\d\d?[/.-]\d\d?[/.-]\d{2,4}$/.test(value))
    refuse("is ambiguous: countries order the day and month differently");
  const [, day, time, zone] = ISO_DATE.exec(value) ?? refuse("is not a date in the form YYYY-MM-DD");
  if (time && !zone) refuse("is ambiguous: it names no time zone");
  const moment = new Date(value);
  // Date takes the 30th of February for a day in March.
  if (Number.isNaN(moment.getTime()) || !new Date(day ?? "").toISOString().startsWith(day ?? ""))
    refuse("does not exist");
  return moment;
}
