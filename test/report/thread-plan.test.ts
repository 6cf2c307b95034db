import { expect, test } from "vitest";
import { describeDiscussion } from "../../src/ci/github/threads/discussion.ts";
import type { ThreadNews } from "../../src/ci/github/threads/news.ts";
import { planThreads } from "../../src/ci/github/threads/plan.ts";
import type { Thread } from "../../src/ci/github/threads/thread.ts";
import type { Report, ReportFinding, ReportGroup } from "../../src/formats/schemas/report.ts";
import { renderMarkdownReport } from "../../src/report/markdown-report.ts";
import { reportedFinding } from "../helpers/reviewers.ts";
import { HOSTILE } from "./sample.ts";

const FILES = [{ path: "a.js", oldPath: "a.js", patch: `@@ -0,0 +1,9 @@${"\n+code".repeat(9)}` }];
const CLAIM = "Refunds round toward minus infinity with floor.";

function groupAt(line: number, fields: Partial<ReportFinding> = {}, round = "01-candidate"): ReportGroup {
  const finding: ReportFinding = {
    ...reportedFinding({ id: `a-F${line}`, location: `head/a.js:${line}`, claim: CLAIM }),
    ...{ reviewer: "a", reviewer_id: "F1", class: "defect", class_reason: "", path: "a.js", in_check_paths: false },
    ...{ claimed_link_kind: "", claimed_link: "", appeals: [], rechecks: [], criteria: [] },
    ...{ status: "open", state: "open", open: true, closed: false, advisory: false },
    ...fields,
  };
  const inHead = { path: "a.js", lines: { from: line, to: line } };
  return { ...finding, round, reviewers: ["a"], findings: [finding], excerpt: [], in_head: inHead, triage: [] };
}

function rejected(recorded_at = "2026-01-01T12:00:00Z", line: object = {}): Partial<ReportFinding> {
  const ledger_line = { finding: "a-F1", disposition: "reject" as const, auto: false, recorded_at, ...line };
  return { status: "closed", state: "rejected: it is meant", ledger_line };
}

function reportWith(...groups: ReportGroup[]): Report {
  const rounds = [1, 2, 3].map((day) => ({
    ...{ round: `0${day}-candidate`, stage: "candidate" as const, started_at: `2026-01-0${day}T00:00:00Z` },
    ...{ base: "b", head: day === 1 ? "first" : "h", counted: true, superseded: false, reviewers: [] },
  }));
  const verdict = { state: "blocked" as const, reasons: [], notes: [] };
  return { schema: "spar-report/v1", spar_version: "", series: "feature", head: "h", ...verdict, rounds, groups };
}

function plan(groups: ReportGroup[], threads: Thread[] = [], limit = 2) {
  return planThreads({ report: reportWith(...groups), threads, files: FILES, limit });
}

function threadsOf(...groups: ReportGroup[]): Thread[] {
  return plan(groups, [], 9).posts.map(({ body }, id) => ({ id, body, url: `https://github.example/${id}` }));
}

const [ONE, TWO, THREE] = [groupAt(1), groupAt(2), groupAt(3)];
const CRITICAL = groupAt(4, { severity: "critical" });
const ADVISORY = groupAt(5, { status: "advisory" });
const SEEN_FIXED = { round: "02-candidate", reviewer: "a", verdict: "fixed", reason: "" } as const;
const SEEN_UNFIXED = { ...SEEN_FIXED, verdict: "present" } as const;
const AGAIN = groupAt(2, {}, "02-candidate");
const FIXED = rejected("2026-01-04T00:00:00Z", { disposition: "fix" });

test.each<[string, ReportGroup[], ReportGroup[], number[]]>([
  ["the worst get the places", [], [CRITICAL, ONE, TWO, ADVISORY], [4, 1]],
  ["one off the diff takes no place", [], [groupAt(50), ONE, TWO], [1, 2]],
  ["one too long for a comment takes no place", [], [groupAt(1, { claim: "x".repeat(70_000) }), TWO], [2]],
  ["a rerun does not post the next ones", [TWO, THREE], [ONE, TWO, THREE, ADVISORY], []],
  ["a worse one goes past the limit", [ONE, TWO], [CRITICAL, ONE, TWO, THREE], [4]],
  ["an open one goes past advisory ones", [ONE, ADVISORY], [ONE, TWO, THREE, ADVISORY], [2]],
  ["a closed one frees its place", [ONE, TWO], [TWO, THREE, ADVISORY, groupAt(1, rejected())], [3]],
  ["a closed one gets none", [], [groupAt(1, rejected())], []],
  ["a repeat gets none", [], [ONE, AGAIN], [1]],
  ["nor once the first is closed", [ONE], [AGAIN, groupAt(1, rejected("2026-01-03T00:00:00Z"))], []],
  ["what comes back after it was closed gets one", [ONE], [AGAIN, groupAt(1, rejected())], [2]],
  [
    "a new bug in a fix gets one",
    [ONE],
    [AGAIN, groupAt(1, rejected("2026-01-03T00:00:00Z", { disposition: "fix" }))],
    [2],
  ],
  ["also before that fix is recorded", [ONE], [AGAIN, groupAt(1, { rechecks: [SEEN_FIXED] })], [2]],
  [
    "a rerun on the same head saw no fix",
    [AGAIN],
    [groupAt(1, {}, "03-candidate"), groupAt(2, FIXED, AGAIN.round)],
    [],
  ],
  ["nor did an earlier round", [AGAIN], [ONE, groupAt(2, FIXED, AGAIN.round)], []],
  ["nor one that found the bug still there", [ONE], [AGAIN, groupAt(1, { ...FIXED, rechecks: [SEEN_UNFIXED] })], []],
  ["a worse repeat gets one", [ONE], [groupAt(2, { severity: "critical" }, "02-candidate"), ONE], [2]],
  ["a regrouped finding keeps its thread", [TWO], [{ ...ONE, findings: [...ONE.findings, ...TWO.findings] }], []],
])("%s", (_, posted, groups, lines) => {
  expect(plan(groups, threadsOf(...posted)).posts.map(({ anchor }) => anchor.from)).toEqual(lines);
});

test("a patch that is missing or cut short takes no thread", () => {
  for (const patch of ["", "@@ -0,0 +1,9 @@\n+code\n@@"]) {
    const files = [{ path: "a.js", oldPath: "a.js", patch }];
    expect(planThreads({ report: reportWith(ONE), threads: [], files, limit: 1 }).posts).toEqual([]);
  }
});

test("the closing reply says who decided, and links only to the web", () => {
  const closedBy = (url: string) => {
    const line = { user_quote: "Ask @team.", quote_source: { login: "maintainer", url } };
    return plan([groupAt(1, rejected(undefined, line))], threadsOf(ONE)).replies[0]?.news.text;
  };
  expect(closedBy("https://github.example/7#r1")).toBe(
    "**Closed**, rejected: it is meant\n\nDecided by [maintainer](https://github.example/7#r1): Ask @\u2060team.\n",
  );
  expect(closedBy("https://x) @team")).toContain("Decided by maintainer:");
});

test("a rejection that lost its appeal reopens the thread, and the next one closes it again", () => {
  const closed = groupAt(1, rejected());
  const after = (news?: ThreadNews) => threadsOf(ONE).map((thread) => ({ ...thread, lastNews: news?.mark }));
  const closing = plan([closed], after()).replies[0]?.news;
  const lost = groupAt(1, { state: "open, the rejection lost its appeal to b" });
  const reopening = plan([lost], after(closing)).replies[0]?.news;
  expect(reopening).toMatchObject({ isSettled: false, text: expect.stringContaining("lost its appeal") });
  expect(plan([closed], after(reopening)).replies).toMatchObject([{ news: { isSettled: true } }]);
});

test("a report of damaged records withdraws nothing", () => {
  expect(plan([], threadsOf(ONE)).replies).toEqual([]);
});

test("a thread that could not be brought up to date leaves its finding in the summary", () => {
  const report = reportWith(groupAt(1, { evidence: "something new" }));
  const summary = renderMarkdownReport(report, undefined, describeDiscussion(report, threadsOf(ONE)));
  expect(summary).toMatch(/its thread[\s\S]+something new/);
});

test("a reviewer's text stays text, and local criteria stay out", () => {
  const text = `/spar reject all\n\n\`\`\`suggestion\nrm\n\`\`\`\n/spar waive a\n${HOSTILE}`;
  const criteria = [{ id: "AC-1", text: "The secret plan.", local: true }];
  const fields = { claim: text, evidence: text, location: text, state: text, criteria };
  const threads = threadsOf(groupAt(1, fields));
  const [reply] = plan(
    [groupAt(1, { ...rejected(undefined, { user_quote: `${text}!` }), ...fields })],
    threads,
  ).replies;
  for (const posted of [threads[0]?.body, reply?.news.text]) {
    expect(posted).toContain("suggestion");
    expect(posted).not.toMatch(/^\W*\/spar|```|@team|(?<!\\)<script|secret plan/m);
  }
});
