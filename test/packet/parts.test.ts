import { expect, test } from "vitest";
import { mergeAnswers } from "../../src/engine/parts/merge-answers.ts";
import { prepareReview } from "../../src/engine/prepare-review.ts";
import type { Recheck } from "../../src/formats/schemas/result.ts";
import type { PartRecord } from "../../src/formats/schemas/round.ts";
import { resolveCommit } from "../../src/git/commits.ts";
import { openRepository } from "../../src/git/repository.ts";
import { cutPatch } from "../../src/packet/parts/cut-patch.ts";
import { groupRelated } from "../../src/packet/parts/related-files.ts";
import { splitPacket } from "../../src/packet/parts/split-packet.ts";
import { makeLanes } from "../../src/support/lanes.ts";
import { type Files, makeProject } from "../helpers/project.ts";

const POLICY = { angles: ["design" as const], caps: { plan: 1, plan_delta: 1, code: 3 }, check_paths: [], rules: [] };

function lines(name: string, count: number): string {
  return Array.from({ length: count }, (_, index) => `${name} é ${index + 1}\n`).join("");
}

async function prepare(change: Files, base?: Files) {
  const repo = await openRepository(makeProject({ base, change }).host);
  const commit = (name: string) => resolveCommit(repo, name, name, "");
  const brief = { stage: "candidate" as const, base: await commit("main"), head: await commit("HEAD"), criteria: [] };
  return prepareReview(repo, brief, POLICY);
}

test("a test goes with the nearest source of its name, and a folder's files go together", () => {
  const paths = ["a/util.ts", "b/Cart.java", "b/util.ts", "b/x_test.go", "b/x.go", "t/CartTest.java"];
  const files = [...paths, "test/b/util.test.ts", "test/test_alone.py", "a/latest.ts"].map((path) => ({ path }));
  expect(groupRelated(files).map((folder) => folder.map((set) => set.map(({ path }) => path).join(" ")))).toEqual([
    ["a/latest.ts", "a/util.ts"],
    ["b/Cart.java t/CartTest.java", "b/util.ts test/b/util.test.ts", "b/x_test.go b/x.go"],
    ["test/test_alone.py"],
  ]);
});

test("at any limit, each part fits and has the documents, and each changed line is in exactly one", async () => {
  const modules = Array.from({ length: 40 }, (_, n) => [`src/${n % 7}/m${n}.js`, lines(`m${n}`, 1 + ((n * 97) % 400))]);
  const review = await prepare(
    {
      ...Object.fromEntries(modules),
      "huge.txt": lines("new", 6000),
      "fences.md": `${"`".repeat(1500)}\n`,
      "odd: name.txt": Buffer.from("caf\xe9\n", "latin1"),
      "yarn.lock": "locked\n",
      "gone.txt": null,
    },
    { "huge.txt": lines("old", 2000), "gone.txt": lines("gone", 50) },
  );
  const changed = (text: string) => text.match(/^[+-]\w+ é \d+$/gm) ?? [];
  for (const limit of [20_000, 33_333, 70_000, 150_000]) {
    const texts = splitPacket(review, limit)?.map(({ text }) => text) ?? [];
    expect(texts.flatMap(changed).sort()).toEqual(changed(review.packet).sort());
    for (const [index, text] of texts.entries()) {
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(limit);
      expect(text).toContain(`This is part ${index + 1} of ${texts.length}.`);
      expect(text).toContain(review.brief.criteria[0]?.text);
      expect(text.match(/^Part \d+: /gm)).toHaveLength(texts.length - 1);
    }
    for (const once of ["yarn.lock (lock-file)", "odd: name.txt: each"])
      expect(texts.filter((text) => text.includes(once))).toHaveLength(1);
  }
  const digests = (purpose?: string) =>
    splitPacket({ ...review, brief: { ...review.brief, purpose } }, 33_333)?.map(({ digest }) => digest);
  expect(digests("Why it is so. ".repeat(50))).toEqual(digests());
  expect(splitPacket(review, 5000)).toBeUndefined();
});

test("folders that fit stay whole, with their tests", async () => {
  const names = ["a/one.js", "a/two.js", "b/three.js", "b/four.js", "test/one.test.js", "test/four.test.js"];
  const review = await prepare(Object.fromEntries(names.map((name) => [name, lines("x", 1000)])));
  const parts = splitPacket(review, 60_000);
  expect(parts?.map(({ paths }) => paths.join(" "))).toEqual([
    "a/one.js test/one.test.js a/two.js",
    "b/four.js test/four.test.js b/three.js",
  ]);
  expect(parts?.[0]?.text).toContain("Part 2: b/four.js, test/four.test.js, b/three.js\n");
});

test("a piece of a file says where it goes on, and a long line loses no character", () => {
  const header = "diff --git a/f b/f\n--- a/f\n+++ b/f\n";
  const pieces = cutPatch(`${header}@@ -11,60 +21,60 @@\n${" same\n-old\n+new\n".repeat(30)}`, 215);
  expect(pieces[1]?.startsWith(`${header}@@ -31 +41 @@ continued\n same\n`)).toBe(true);

  const cut = cutPatch(`${header}@@ -0,0 +1 @@\n+${"😀".repeat(1000)}\n`, 400);
  expect(cut.flatMap((piece) => piece.match(/😀/gu) ?? [])).toHaveLength(1000);
  expect(Math.max(...cut.map((piece) => Buffer.byteLength(piece)))).toBeLessThan(450);
});

function answered(answers: Partial<PartRecord>[]): PartRecord[] {
  return answers.map((answer, index) => ({ part: index + 1, sha256: "", files: 1, status: "completed", ...answer }));
}

test.each<[own: Recheck["verdict"], other: Recheck["verdict"], merged: string]>([
  ["fixed", "unknown", "fixed"],
  ["unknown", "fixed", "unknown"],
  ["fixed", "present", "present"],
  ["unknown", "present", "present"],
  ["fixed", "mistaken", "mistaken"],
  ["unknown", "unknown", "unknown"],
])("the defect's own part says %s and another %s, which makes %s", (own, other, merged) => {
  const parts = answered([own, other].map((verdict) => ({ rechecks: [{ finding: "01/a-F1", verdict, reason: "" }] })));
  expect(mergeAnswers(parts, (_, { part }) => part === 1).rechecks).toMatchObject([{ verdict: merged }]);
});

test("of verdicts, angles and standpoints, the stricter word counts", () => {
  const verdicts = (...words: ("pass" | "fail" | "unknown")[]) =>
    words.map((verdict, index) => ({ criterion: `AC-${index + 1}`, verdict, reason: "" }));
  const parts = answered([
    {
      angles_checked: ["design", "premises"],
      criteria_verdicts: verdicts("unknown", "pass", "pass"),
      standpoint_report: { checked: true, detail: "tried" },
    },
    {
      verdict: "blocking_findings",
      angles_checked: ["design"],
      angles_unchecked: ["premises"],
      limits: "no schema",
      criteria_verdicts: verdicts("fail", "unknown", "pass"),
      standpoint_report: { checked: false, detail: "could not" },
    },
  ]);
  expect(mergeAnswers(parts, () => false)).toEqual({
    verdict: "blocking_findings",
    angles_checked: ["design"],
    angles_unchecked: ["premises"],
    limits: "Part 2: no schema",
    criteria_verdicts: verdicts("fail", "unknown", "pass"),
    standpoint_report: { checked: false, detail: "Part 1: tried\nPart 2: could not" },
  });
});

test("lanes run as many at once as they may, and a failure frees its lane", async () => {
  const inLane = makeLanes(2);
  let running = 0;
  const seen: number[] = [];
  async function work() {
    seen.push(++running);
    await new Promise(setImmediate);
    running--;
    throw new Error("failed");
  }
  await Promise.allSettled([1, 2, 3, 4, 5].map(() => inLane(work)));
  expect([seen.length, Math.max(...seen)]).toEqual([5, 2]);
});
