import { expect, test } from "vitest";
import { collectRounds } from "../../src/ci/collect.ts";
import { makeTeam, push, verify } from "../ci/team.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import { BUGGY, FIXED, type Files, makeProject } from "../helpers/project.ts";
import { onMain, POLICY, shownIn, verifyElsewhere } from "./scene.ts";

const SKIPS_DOCS = { [POLICY]: 'skip_paths = ["notes/**"]\nrequire_reviewed = ["notes/setup.sh"]\ncaps.code = 1\n' };

test("a change inside skip_paths starts no reviewer, and passes with or without a run", async () => {
  const team = makeTeam({ base: SKIPS_DOCS, change: { "notes/a.md": "BUG: a typo\n" } });
  const { author } = team;
  const passed = { state: "complete", not_reviewed: [{ path: "notes/a.md", reason: "skipped" }] };
  expect(await verifyElsewhere(team)).toMatchObject(passed);
  expect(JSON.parse((await author.ok("run", "--json")).stdout)).toMatchObject({ reviewers: {}, findings: [] });
  await push(author);
  expect([await gateOf(author), await verifyElsewhere(team)]).toMatchObject([passed, passed]);

  author.commit(FIXED);
  expect((await gateOf(author)).state).toBe("blocked");
  expect(shownIn(author.packet((await runRoundIn(author)).name))).toEqual(["app.js", "notes/a.md"]);
});

test.each<[string, Files, Files]>([
  ["the branch's own skip_paths", {}, { [POLICY]: 'skip_paths = ["**"]\n' }],
  ["a file that is moved in", SKIPS_DOCS, { "app.js": null, "notes/app.js": "export {};\n" }],
  ["a file that require_reviewed matches", SKIPS_DOCS, { "notes/setup.sh": "" }],
])("%s skips nothing", async (_, base, change) => {
  const project = makeProject({ base, change });
  expect((await gateOf(project)).state).toBe("blocked");
  expect((await runRoundIn(project)).round.requested_reviewers).toEqual(["a"]);
});

test("a round that skipped is no review once the base skips less", async () => {
  const team = makeTeam({ base: SKIPS_DOCS, change: { "notes/a.md": "" } });
  await runRoundIn(team.author);
  await push(team.author);
  onMain(team.author, { [POLICY]: "" });
  expect(await verifyElsewhere(team)).toMatchObject({
    state: "blocked",
    reasons: [expect.stringContaining("no reviewer has seen")],
  });
});

const AFTER_FINDINGS = { [POLICY]: '[caps]\ncode = 2\ncount = "after-findings"\n' };

test("with caps.count after-findings, only the first round and those after findings are counted", async () => {
  const team = makeTeam({ base: AFTER_FINDINGS });
  const { author } = team;
  const counted = [(await runRoundIn(author)).round.counted];
  for (const files of [{ "typo.js": "" }, BUGGY, FIXED, { "typo.js": "again" }] as Files[]) {
    author.commit(files);
    if (files === FIXED) await triageIn(author, "03-fixes", "a-F1");
    expect((await author.status()).next[0]?.argv).toEqual(["spar", "run"]);
    counted.push((await runRoundIn(author)).round.counted);
  }
  expect(counted).toEqual([true, false, false, true, false]);
  await push(author);
  expect((await verifyElsewhere(team)).state).toBe("complete");
  onMain(author, { [POLICY]: "caps.code = 2\n" });
  expect((await verifyElsewhere(team)).reasons).toEqual(["5 code rounds are counted, and 2 are allowed"]);
});

test("jobs that skipped the change can be collected and pushed", async () => {
  const { author, clone } = makeTeam({ base: SKIPS_DOCS, change: { "notes/a.md": "" } });
  const { folder } = await runRoundIn(author);
  const last = clone();
  for (const _ of [1, 2]) await collectRounds({ folders: [folder], require: ["a"] }, last.host);
  await push(last);
  expect(await verify(last, { require: ["a"] })).toMatchObject({
    state: "complete",
    rounds: [{ exempt: "skip-paths" }],
  });
});
