import { expect, test } from "vitest";
import { makeTeam, pull, push } from "../ci/team.ts";
import { gateOf, runRoundIn } from "../helpers/engine.ts";
import { makeProject } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { amend, forgetOldCommits, lines, onMain, rebase, shownIn, verifyElsewhere } from "./scene.ts";

const BASE = { "a.js": lines("a"), "b.js": lines("b"), "c.js": lines("c") };
const CHANGE = {
  "a.js": lines("a", { 5: "new" }),
  "b.js": lines("b", { 5: "new" }),
  "c.js": lines("c", { 5: "new" }),
  "yarn.lock": "x\n",
};

async function amendedAfterRebase() {
  const team = makeTeam({ base: BASE, change: CHANGE });
  const { author } = team;
  const { round } = await runRoundIn(author);
  onMain(author, { "other.js": "" });
  rebase(author);
  amend(author, { "a.js": lines("a", { 5: "newer" }), "c.js": BASE["c.js"] });
  forgetOldCommits(author);
  return { team, author, reviewed: round.head };
}

test("the packet holds the files that differ and names the rest, and the chain goes on from there", async () => {
  const { team, author, reviewed } = await amendedAfterRebase();
  expect((await author.ok("run")).stderr).toContain("The review of 2 files is carried");
  const packet = author.packet("02-fixes");
  expect(shownIn(packet)).toEqual(["a.js"]);
  expect(packet).toMatch(/## Reviewed already[^#]+b\.js\nyarn\.lock\n[^#]+## No longer changed[^#]+c\.js/);
  expect((await runRoundIn(author)).name).toBe("02-fixes");

  author.commit({ "more.js": "" });
  expect(shownIn(author.packet((await runRoundIn(author)).name))).toEqual(["more.js"]);
  await push(author);
  expect(await verifyElsewhere(team)).toMatchObject({
    state: "complete",
    carried_from: reviewed,
    not_reviewed: [{ path: "yarn.lock", reason: "lock-file" }],
  });
});

test("--stage candidate reviews everything", async () => {
  const { author } = await amendedAfterRebase();
  expect(shownIn(author.packet((await runRoundIn(author, { stage: "candidate" })).name))).toEqual(["a.js", "b.js"]);
});

test.each([
  [
    "takes as reviewed what was not",
    "02-fixes",
    '"files": [\n      "b.js"',
    '"files": ["a.js", "b.js"',
    'it takes "a.js" as reviewed',
  ],
  [
    "records another change than its commits have",
    "02-fixes",
    '"path": "a.js"',
    '"path": "z.js"',
    "not that of its commits",
  ],
])("a partial round that %s blocks", async (_, name, from, to, reason) => {
  const { author } = await amendedAfterRebase();
  await runRoundIn(author);
  const file = `docs/reviews/feature/${name}/round.json`;
  author.write({ [file]: author.read(file).replace(from, to) });
  author.dropBackups();
  expect((await gateOf(author)).reasons).toEqual([expect.stringContaining(reason)]);
});

test("nothing is carried from a round that a reviewer did not finish", async () => {
  const project = makeProject({
    base: BASE,
    change: CHANGE,
    reviewers: [reviewer("a"), reviewer("b", { print: "no" })],
  });
  await runRoundIn(project);
  amend(project, { "a.js": "" });
  expect((await runRoundIn(project)).name).toBe("02-candidate");
});

test("rounds that two clones numbered alike form chains by their commits", async () => {
  const { author, clone } = makeTeam();
  await runRoundIn(author);
  author.commit({ "two.js": "" });
  await runRoundIn(author);
  author.git("push", "--quiet", "origin", "feature");
  const other = clone();
  other.commit({ "three.js": "" });
  await runRoundIn(other);
  await push(author);
  await push(other);
  await pull(author);
  expect([(await gateOf(other)).state, (await gateOf(author)).state]).toEqual(["complete", "complete"]);
});
