// Relative to the project. The Stop hook's quick entry imports this file, so it imports nothing.

export const PLAN = "PLAN.md";
export const BACKLOG = "BACKLOG.md";
export const JOURNAL = "JOURNAL.md";
export const ARCHIVE = "JOURNAL-archive.md";
const RECORDS = ".jeffy";
export const METRICS = `${RECORDS}/metrics`;
export const EVALUATIONS = `${RECORDS}/evaluator`;
export const SET_ASIDE = `${RECORDS}/set-aside`;
export const LOOP_STATE = ".claude/jeffy-loop.local.md";

export const STATE_DOCUMENTS = [PLAN, BACKLOG, JOURNAL, ARCHIVE];
export const RECORD_FOLDERS = [RECORDS, METRICS, EVALUATIONS, SET_ASIDE];

/** Everything else is product. */
export const STATE_PATHS = [...STATE_DOCUMENTS, RECORDS, LOOP_STATE];
