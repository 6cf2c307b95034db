import { expect, test } from "vitest";
import type { LoggedRemark, TickOutput } from "../../../src/formats/schemas/watch.ts";
import { watch } from "../../../src/loops/watch/resident.ts";
import { prepareStateFolder } from "../../../src/loops/watch/state/write.ts";
import { expectRefusal } from "../../helpers/refusal.ts";
import { type ReviewerScript, reviewer } from "../../helpers/reviewers.ts";
import { expectToMatchSchema } from "../../helpers/schemas.ts";
import { type Desk, makeDesk, numberedLines } from "./desk.ts";

const EMPTY = { claim: "total() throws on an empty cart, because reduce has no initial value." };
const REWORDED = { claim: "Without an initial value, reduce in total throws for an empty cart." };
const NO_LINK = { link_kind: "none", link: "" } as const;

/** Leaves the line that the findings cite as it is. */
async function editBelow(desk: Desk, findings: ReviewerScript["findings"]): Promise<string[]> {
  desk.script({ findings });
  desk.project.write({ "app.js": `total\n${desk.packets.length}\n` });
  return (await desk.tick()).findings.map(({ severity, claim }) => `${severity} ${claim}`);
}

test.each([
  EMPTY.claim.replace("an empty", "a null"),
  "total() ignores the quantity of each item in the cart.",
  "total() throws when the cart is null.",
])("on a line that was spoken of, with the same link, this is said and a rewording is not: %s", async (claim) => {
  const desk = makeDesk();
  expect(await editBelow(desk, [EMPTY])).toHaveLength(1);
  expect(await editBelow(desk, [REWORDED, { claim }])).toEqual([`high ${claim}`]);
});

test("the reviewer is shown what was said of the changed files, and asked to keep the words", async () => {
  const desk = makeDesk();
  await editBelow(desk, [EMPTY]);
  await editBelow(desk, []);
  desk.project.write({ "other.js": "other\n" });
  await desk.tick();
  const isShown = (packet: string) => packet.includes(EMPTY.claim) && packet.includes("that claim word for word");
  expect(desk.packets.map(isShown)).toEqual([false, true, false]);
});

test("a new defect that is grouped with a repeat is said, once", async () => {
  const desk = makeDesk({}, "debounce=0 reviewers=a,b");
  const other = { claim: EMPTY.claim.replace("an empty", "a null") };
  const letBFind = (findings: ReviewerScript["findings"]) =>
    desk.project.configure({ reviewers: [desk.reviewer("a"), reviewer("b", { findings })] });
  letBFind([]);
  await editBelow(desk, [EMPTY]);
  letBFind([other]);
  expect(await editBelow(desk, [EMPTY])).toEqual([`high ${EMPTY.claim}`]);
  expect((await desk.jarvis("log")).stdout).toContain(`Also at app.js:1: ${other.claim}`);
  expect(await editBelow(desk, [EMPTY])).toEqual([]);
});

test("a remark that comes back reworded and graver is said", async () => {
  const desk = makeDesk();
  await editBelow(desk, [{ ...EMPTY, severity: "minor" }]);
  expect(await editBelow(desk, [{ ...REWORDED, severity: "critical" }])).toEqual([`high ${REWORDED.claim}`]);
});

test.each([
  ["minor", ["high critical", "high old", "high major", "medium minor", "medium unlinked", "medium hardening"]],
  ["major", ["high critical", "high old", "high major"]],
  ["critical", ["high critical"]],
])("under block_on = %s, a question is spoken and so are %j", async (bar, expected) => {
  const desk = makeDesk({ ".jaekit/spar.toml": `block_on = "${bar}"\n` });
  const spoken = await editBelow(desk, [
    { claim: "question", severity: "minor", proposed_class: "requirement-question" },
    { claim: "hardening", severity: "minor", proposed_class: "hardening" },
    { claim: "unlinked", severity: "minor", ...NO_LINK },
    { claim: "minor", severity: "minor" },
    { claim: "old", severity: "major", introduced_by_change: "no" },
    { claim: "major", severity: "major", ...NO_LINK },
    { claim: "critical", severity: "critical" },
  ]);
  expect(spoken.filter((line) => line !== "medium question")).toEqual(expected);
  expect(spoken).toContain("medium question");
  expect(JSON.parse((await desk.jarvis("log", "--json")).stdout)).toHaveLength(7);
});

test("a finding that is grouped with another reviewer's keeps its words", async () => {
  const desk = makeDesk({}, "debounce=0 reviewers=a,b");
  desk.project.configure({ reviewers: [desk.reviewer("a"), reviewer("b", { findings: [REWORDED] })] });
  await editBelow(desk, [EMPTY]);
  expect((await desk.jarvis("log")).stdout).toContain(`Also at app.js:1: ${REWORDED.claim}`);
});

function withFailingPart(): Desk {
  const desk = makeDesk();
  const { project } = desk;
  desk.script({ findings: [EMPTY], inPart: 2, failWhile: project.outside("script") });
  project.configure({ reviewers: [{ ...desk.reviewer("a"), max_packet_bytes: 30_000, max_parts: 4 }] });
  project.write({ "app.js": numberedLines(500), "other.js": numberedLines(500) });
  return desk;
}

test("what one part of a review found is said although another part failed", async () => {
  expect(await withFailingPart().tick()).toMatchObject({ action: "failed", findings: [EMPTY] });
});

test("the watcher says what one part found before it ends on Ctrl-C", async () => {
  const session = await withFailingPart().session(true);
  prepareStateFolder(session.state);
  const stop = new AbortController();
  const told: TickOutput[] = [];
  await watch(
    {
      ...session,
      host: { ...session.host, signal: stop.signal },
      showReview: (_title, review) => review(({ type }) => type === "finished" && stop.abort("SIGINT")),
    },
    (output) => told.push(output),
  );
  expect(told.at(-1)).toMatchObject({ action: "failed", findings: [EMPTY] });
});

test("the log shows what was spoken and what was withheld, and outlives a damaged line", async () => {
  const desk = makeDesk();
  const { project } = desk;
  expect((await desk.jarvis("log")).stdout).toBe("jarvis has made no remarks here.\n");
  expect(project.exists(".jarvis")).toBe(false);
  await editBelow(desk, [EMPTY]);
  project.write({ ".jarvis/log.jsonl": `${project.read(".jarvis/log.jsonl")}{"time":` });
  await editBelow(desk, [REWORDED, { proposed_class: "note", claim: "An \x1b[2Jodd name.", failure_scenario: "None" }]);
  const { stdout } = await desk.jarvis("log");
  expect(stdout.replace(/^\d{4}-\d\d-\d\d \d\d:\d\d/gm, "TIME")).toMatchInlineSnapshot(`
    "TIME  your edits to app.js
      high  app.js:1
        total() throws on an empty cart, because reduce has no initial value.

    TIME  your edits to app.js
      high  app.js:1  withheld: said before
        Without an initial value, reduce in total throws for an empty cart.
      low  app.js:1  withheld: below the threshold
        An \\u001b[2Jodd name.
        None

    "
  `);
  const withheld: LoggedRemark[] = JSON.parse((await desk.jarvis("log", "--withheld", "--json")).stdout);
  expect(withheld.map((remark) => remark.withheld)).toEqual(["repeat", "threshold"]);
  for (const remark of withheld) expectToMatchSchema("jarvis-log", remark);
  expect((await desk.jarvis("log", "--limit", "1")).stdout).toMatch(/^.*\n {2}low.*2 older remarks.*--limit 3\n$/s);
  await expectRefusal(project, ["log", "--limit", "0"], 64, "--limit", "jarvis");
});

test.each([
  ["total() is wrong for a cart with a discount.", "total() is wrong for a cart without a discount."],
  ["total() does not add tax with a discount.", "total() does not add tax without a discount."],
  ["The loop uses <= instead of <.", "The loop uses + instead of -."],
  ["The loop uses `<=` instead of `<`.", "The loop uses `+` instead of `-`."],
  ["The zero-based index is wrong at i + 1.", "The zero-based index is wrong at i - 1."],
  ["The 0-based index is wrong at i + 1.", "The 0-based index is wrong at i - 1."],
  ["The result `price+discount` is wrong.", "The result `price-discount` is wrong."],
  ["The default uses ||.", "The default uses ??."],
  ["The loop stops at i<n.", "The loop stops at i<=n."],
])("after %s, a claim with another negation or operator is said", async (first, second) => {
  const desk = makeDesk();
  await editBelow(desk, [{ claim: first }]);
  expect(await editBelow(desk, [{ claim: second }])).toEqual([`high ${second}`]);
});
