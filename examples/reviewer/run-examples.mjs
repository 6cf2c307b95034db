// A `command` reviewer that needs no model: it runs the examples in the criteria against head/.
// Usage: node run-examples.mjs PROMPT_FILE, in the workspace. README.md beside it explains each step.
import { readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { inspect, isDeepStrictEqual } from "node:util";

/** - **AC-2** Shipping MUST be free. In `src/shipping.mjs`: `shipping(50)` gives `0` */
const EXAMPLE = /^- \*\*(AC-\d+)\*\*(.*)`([^`]+)`: `(\w+)\((.*)\)` gives `(.*)`/gm;
const RUN_ANGLE = "requirement-counterexample";

/** @typedef {Record<"criterion" | "severity" | "scenario" | "file" | "name" | "args" | "expected", string>} Example */

// 1. Read the task. The packet names the head commit, the angles and the defects to check again, and holds the criteria.
const prompt = readFileSync(process.argv[2] ?? "", "utf8");
const isAppeal = sectionOf("# Appeal") !== "";
const head = /^- Head commit: (\w+)/m.exec(prompt)?.[1];
const angles = [...sectionOf("## Angles").matchAll(/^- `(.+?)`/gm)].map(([, angle]) => angle);
const earlierDefects = /^- Rechecks on: (.+)/m.exec(sectionOf("## How to report"))?.[1]?.split(", ") ?? [];
const examples = [...sectionOf("## Criteria").matchAll(EXAMPLE)].map(
  ([, criterion = "", words = "", file = "", name = "", args = "", expected = ""]) => {
    const severity = /\bSHOULD\b/.test(words) ? "minor" : "major";
    return { criterion, severity, scenario: `Call ${name}(${args}) of ${file}.`, file, name, args, expected };
  },
);

// 2. Check each earlier defect by running its example again. In an appeal, an example that passes means that the
// author is right. No example can tell whether a finding is a duplicate, which an appeal may ask too.
const rechecks = [];
const known = new Set();
for (const finding of earlierDefects) {
  const lines = sectionOf(`### ${finding}`).split("\n");
  const example = examples.find(
    ({ criterion, scenario }) =>
      lines.includes(`link: ${criterion}`) && lines.includes(`failure_scenario: ${scenario}`),
  );
  if (!example || (isAppeal && lines.includes("disposition: duplicate"))) {
    rechecks.push({ finding, verdict: "unknown", reason: "No example in the criteria covers it." });
    continue;
  }
  const actual = await failureOf(example, "head");
  const reason = `${example.name}(${example.args}) ${actual ?? `gives ${example.expected}`}.`;
  rechecks.push({ finding, verdict: actual ? "present" : isAppeal ? "mistaken" : "fixed", reason });
  if (lines.includes(`severity: ${example.severity}`)) known.add(example);
}

// 3. Look for new defects. Running the same example against base/ tells whether the change broke something that worked.
const findings = [];
for (const example of isAppeal ? [] : examples.filter((each) => !known.has(each))) {
  const actual = await failureOf(example, "head");
  if (actual === undefined) continue;
  const before = await failureOf(example, "base");
  findings.push({
    id: `F${findings.length + 1}`,
    proposed_class: "defect",
    severity: example.severity,
    angle: RUN_ANGLE,
    location: locationOf(example),
    claim: `${example.name}(${example.args}) ${actual}, but ${example.criterion} asks for ${example.expected}.`,
    failure_scenario: example.scenario,
    evidence: `The example was run against head/${example.file}.`,
    link_kind: "criterion",
    link: example.criterion,
    // An example that failed before as well may be just what the change was meant to mend, so "no" is never sure.
    introduced_by_change: before === actual ? "unknown" : "yes",
    regression: before === undefined ? "yes" : "no",
    check_impact: "none",
    confidence: "high",
    smallest_fix: "",
  });
}

// 4. Print one JSON object. With no example to run nothing was reviewed, and saying so keeps the gate shut.
const verdict = findings.length > 0 ? "blocking_findings" : "no_blocking_findings";
console.log(
  JSON.stringify({
    reviewed_head: head,
    verdict: examples.length > 0 ? verdict : "could_not_review",
    angles_checked: [{ angle: RUN_ANGLE, result: `ran ${examples.length} examples` }],
    angles_unchecked: angles
      .filter((angle) => angle !== RUN_ANGLE)
      .map((angle) => ({ angle, reason: "it takes a reader" })),
    findings,
    rechecks,
    limits: examples.length > 0 ? "Only the examples in the criteria were run." : "The criteria hold no example.",
  }),
);

/**
 * A section of the packet runs to the next heading of its level or above. What is inside a fenced block is no heading.
 * @param {string} heading With its marks, such as "## Criteria".
 */
function sectionOf(heading) {
  const parts = prompt.matchAll(new RegExp(`^(\`{3,})[^\\n]*\\n.*?^\\1$|^#{1,${heading.indexOf(" ")}} [^\\n]*`, "gms"));
  const headings = [...parts].filter(([, fence]) => !fence);
  const at = headings.findIndex(([text]) => text === heading);
  return at === -1 ? "" : prompt.slice(headings[at]?.index, headings[at + 1]?.index);
}

/**
 * What the call does instead of what is expected, or undefined if it does that.
 * @param {Example} example
 * @param {"head" | "base"} side
 */
async function failureOf({ file, name, args, expected }, side) {
  try {
    const module = await import(pathToFileURL(path.resolve(side, file)).href);
    const actual = await module[name](...JSON.parse(`[${args}]`));
    return isDeepStrictEqual(actual, JSON.parse(expected)) ? undefined : `gives ${inspect(actual)}`;
  } catch (error) {
    return `throws ${error instanceof Error ? error.name : inspect(error)}`;
  }
}

/** @param {Example} example */
function locationOf({ file, name }) {
  try {
    const lines = readFileSync(path.join("head", file), "utf8").split("\n");
    const at = lines.findIndex((line) => line.includes("export") && line.includes(name));
    return `head/${file}:${Math.max(at + 1, 1)}`;
  } catch {
    return "head/";
  }
}
