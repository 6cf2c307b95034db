import { existsSync, readFileSync } from "node:fs";
import { groupAtThreshold, groupFindings } from "../src/ledger/grouping/group-findings.ts";
import type { Groupable } from "../src/ledger/grouping/profiles.ts";
import { sum, unique } from "../src/support/collections.ts";
import type { Figure } from "./figure.ts";

type Labelled = Groupable & { bugs: number[] };
interface Change {
  project: string;
  findings: Labelled[];
}
/** Counts of labelled pairs from different reviewers. */
interface Score {
  correct: number;
  grouped: number;
  duplicates: number;
}

const DATA = new URL("../../shared/data/duplicate-findings/changes.jsonl", import.meta.url);
const THRESHOLDS = Array.from({ length: 23 }, (_, step) => 0.08 + step / 100);
const SUBSETS_PER_CHANGE = 100;

export default async function measureGrouping(): Promise<Figure[]> {
  const speed = measureSpeed();
  if (existsSync(DATA)) return [...measureAccuracy(readChanges()), ...speed];
  console.log("  The accuracy figures are skipped: ../shared/data/duplicate-findings is absent.");
  return speed;
}

function measureAccuracy(changes: Change[]): Figure[] {
  return [
    ...describeScore("all reviewers", scoreChanges(changes, groupFindings)),
    ...describeScore("projects left out", scoreLeftOut(changes)),
    ...describeScore("3 random reviewers", scoreChanges(sampleReviewers(changes, 3), groupFindings)),
    ...describeScore("2 random reviewers", scoreChanges(sampleReviewers(changes, 2), groupFindings)),
  ];
}

function readChanges(): Change[] {
  return readFileSync(DATA, "utf8")
    .trim()
    .split("\n")
    .map((line) => {
      const change: { source: string; findings: { reviewer: string; text: string; bugs: number[] }[] } =
        JSON.parse(line);
      // A fork is named after its project, with a suffix.
      const project = change.source.match(/([^/-]+)[^/]*\/pull\//)?.[1] ?? change.source;
      const findings = change.findings.map(({ reviewer, text, bugs }, index) => {
        return { id: `${index}`, reviewer, path: "", claim: text, detail: "", bugs };
      });
      return { project, findings };
    });
}

function sampleReviewers(changes: Change[], count: number): Change[] {
  const random = seedRandom();
  return changes.flatMap(({ project, findings }) =>
    Array.from({ length: SUBSETS_PER_CHANGE }, () => {
      const pool = unique(findings.map(({ reviewer }) => reviewer));
      const chosen = Array.from({ length: count }, () => pool.splice(random(pool.length), 1)[0]);
      return { project, findings: findings.filter(({ reviewer }) => chosen.includes(reviewer)) };
    }),
  );
}

/** Scores each project at the threshold that suits the other projects best. */
function scoreLeftOut(changes: Change[]): Score {
  const scoreAt = (some: Change[], threshold: number) => scoreChanges(some, (all) => groupAtThreshold(all, threshold));
  return addScores(
    unique(changes.map(({ project }) => project)).map((leftOut) => {
      const others = changes.filter(({ project }) => project !== leftOut);
      const margins = THRESHOLDS.map((threshold) => measureMargin(scoreAt(others, threshold)));
      const best = THRESHOLDS[margins.indexOf(Math.max(...margins))] ?? 0;
      return scoreAt(
        changes.filter(({ project }) => project === leftOut),
        best,
      );
    }),
  );
}

/** The unused share of whichever error allowance is nearer to running out. */
function measureMargin({ correct, grouped, duplicates }: Score): number {
  return Math.min((correct / grouped - 0.96) / 0.04, (correct / duplicates - 0.8) / 0.2);
}

function scoreChanges(changes: Change[], group: typeof groupFindings): Score {
  return addScores(
    changes.flatMap(({ findings }) => {
      const groups = group(findings);
      return findings.flatMap((a, i) =>
        findings.slice(0, i).flatMap((b, j) => {
          if (a.reviewer === b.reviewer || a.bugs.length === 0 || b.bugs.length === 0) return [];
          const grouped = Number(groups[i] === groups[j]);
          const duplicates = Number(a.bugs.some((bug) => b.bugs.includes(bug)));
          return { correct: grouped * duplicates, grouped, duplicates };
        }),
      );
    }),
  );
}

function addScores(scores: Score[]): Score {
  const total = (count: keyof Score) => sum(scores.map((score) => score[count]));
  return { correct: total("correct"), grouped: total("grouped"), duplicates: total("duplicates") };
}

function describeScore(scope: string, { correct, grouped, duplicates }: Score): Figure[] {
  const share = (name: string, whole: number, atLeast: number): Figure => ({
    name: `${name}, ${scope}`,
    value: (100 * correct) / whole,
    unit: "%",
    target: { atLeast },
    detail: `${correct} of ${whole} pairs`,
  });
  return [share("precision", grouped, 96), share("recall", duplicates, 80)];
}

function measureSpeed(): Figure[] {
  const alike = timeGrouping(makeFindings(2000, { files: 1, vocabulary: 30 }));
  const small = timeGrouping(makeFindings(600, { files: 30, vocabulary: 3000 }));
  const large = timeGrouping(makeFindings(6000, { files: 300, vocabulary: 3000 }));
  return [
    { name: "2,000 similar findings in one file", value: alike, unit: "s", target: { atMost: 1 } },
    {
      name: "time for ten times the findings",
      value: large / small,
      unit: "x",
      target: { atMost: 12 },
      detail: `600 in ${small.toFixed(3)}s, 6,000 in ${large.toFixed(3)}s`,
    },
  ];
}

/** Three reviewers word each bug, and each replaces about a third of its words. */
function makeFindings(count: number, { files, vocabulary }: { files: number; vocabulary: number }): Groupable[] {
  const random = seedRandom();
  // Drawing twice favours the first words, as prose does.
  const pickWord = () => [...`${random(random(vocabulary) + 1)}`].map((digit) => "bcdfghjkmp"[Number(digit)]).join("o");
  const bugs = Array.from({ length: Math.ceil(count / 3) }, () => ({
    path: `src/file-${random(files)}.ts`,
    line: 1 + random(500),
    words: Array.from({ length: 30 }, pickWord),
  }));
  const findings = ["a", "b", "c"].flatMap((reviewer) =>
    bugs.map(({ path, line, words }, index) => {
      const own = words.map((word) => (random(3) === 0 ? pickWord() : word));
      const [claim, detail] = [own.slice(0, 12).join(" "), own.slice(12).join(" ")];
      return { id: `${reviewer}${index}`, reviewer, path, lines: { from: line, to: line }, claim, detail };
    }),
  );
  return findings.slice(0, count);
}

/** The median of several runs, in seconds of processor time, which other work on the machine disturbs least. */
function timeGrouping(findings: Groupable[]): number {
  const seconds = Array.from({ length: 7 }, () => {
    const start = process.cpuUsage();
    groupFindings(findings);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1e6;
  });
  return seconds.sort((a, b) => a - b)[3] ?? 0;
}

/** Repeatable whole numbers below a limit. */
function seedRandom(): (limit: number) => number {
  let state = 1;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}
