import fs from "node:fs";
import spentSchema from "../../../schemas/jarvis-spent.schema.json" with { type: "json" };
import { defineFormat } from "../../formats/format.ts";
import type { Spending } from "../../formats/schemas/budget.ts";
import type { DailySpending } from "../../formats/schemas/watch.ts";
import { formatJson } from "../../support/json.ts";
import { NOTHING_SPENT, openMeter } from "../shared/budget.ts";
import type { Session } from "./session.ts";
import type { Baseline } from "./state/baseline.ts";
import { LIMIT_REACHED } from "./state/baseline.ts";
import { readStateFile } from "./state/folder.ts";
import { prepareStateFolder, writeStateFile } from "./state/write.ts";

const spentFormat = defineFormat<DailySpending>(spentSchema);

/** The same session, whose calls count toward the day. The file is read for each, as `once` may run beside a watcher. */
export function withDailyBudget(session: Session): Session {
  const { state, settings, host, now } = session;
  const meter = openMeter({
    limits: settings.limits,
    read: () => spentToday(session),
    write(spent) {
      // Where jarvis has never watched, `once` leaves nothing behind unless a limit needs it.
      if (!hasDailyLimit(session) && !fs.existsSync(state.folder)) return;
      prepareStateFolder(state);
      writeStateFile(state.spent, formatJson({ day: dayOf(now()), spent }));
    },
    hintOn: (limit) => `That is the daily limit. It starts anew at midnight, or you can raise daily-${limit}.`,
  });
  return { ...session, host: { ...host, meter } };
}

export function spentToday({ state, now }: Session): Spending {
  const checked = spentFormat.parse(readStateFile(state.spent));
  return "value" in checked && checked.value.day === dayOf(now()) ? checked.value.spent : NOTHING_SPENT;
}

export function hasDailyLimit({ settings }: Session): boolean {
  return Object.keys(settings.limits).length > 0;
}

export function isAtLimit({ now }: Session, { failed, retry }: Baseline): boolean {
  return failed === LIMIT_REACHED && retry > now();
}

/** In epoch seconds. Days are those of the user's own clock. */
export function nextMidnight(now: number): number {
  return new Date(now * 1000).setHours(24, 0, 0, 0) / 1000;
}

function dayOf(now: number): string {
  const date = new Date(now * 1000);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
