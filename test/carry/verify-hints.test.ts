import { expect, test } from "vitest";
import { makeTeam, push, verify } from "../ci/team.ts";
import { gateOf, runRoundIn } from "../helpers/engine.ts";
import { FIXED, makeProject, type Project } from "../helpers/project.ts";
import { onMain, POLICY, rebase, verifyElsewhere } from "./scene.ts";

const WITH_RULES = { [POLICY]: 'rules = ["RULES.md"]\n', "RULES.md": "Be exact.\n" };

test("an edit of a rules document on main leaves a complete review complete, before and after a rebase", async () => {
  const team = makeTeam({ base: WITH_RULES });
  const { author } = team;
  await runRoundIn(author, { policyFrom: "origin/main" });
  await push(author);
  onMain(author, { "RULES.md": "Be very exact.\n" });
  for (const step of [() => {}, rebase]) {
    step(author);
    expect((await verifyElsewhere(team)).state).toBe("complete");
    expect((await runRoundIn(author, { policyFrom: "origin/main" })).name).toBe("01-candidate");
  }
});

test("a document that main has newly named is asked for, and an older one than the branch's start is not enough", async () => {
  const team = makeTeam({ base: WITH_RULES });
  const { author } = team;
  const old = author.git("rev-parse", "main");
  onMain(author, { "RULES.md": "Be very exact.\n" });
  rebase(author);
  await runRoundIn(author, { policyFrom: old });
  await push(author);
  expect((await verifyElsewhere(team)).reasons).toEqual([
    expect.stringContaining("the rules RULES.md missing or different"),
  ]);
  onMain(author, { [POLICY]: 'rules = ["MORE.md"]\n', "MORE.md": "More.\n" });
  await runRoundIn(author, { policyFrom: "origin/main" });
  await push(author);
  expect((await verifyElsewhere(team)).state).toBe("complete");
});

test.each<[string, (project: Project) => void]>([
  [
    "an unpushed commit on the local main",
    (project) => {
      project.git("switch", "--quiet", "main");
      project.commit({ "local.js": "" });
      project.git("rebase", "--quiet", "main", "feature");
    },
  ],
  ["a looser policy", (project) => project.commit({ [POLICY]: 'exclude = ["app.js"]\n' })],
])("with %s, status warns and both it and verify name the way out", async (_, prepare) => {
  const { author } = makeTeam();
  prepare(author);
  await runRoundIn(author);
  const { state, warnings, next } = await author.status();
  expect([state, warnings]).toEqual([
    "complete",
    [expect.stringContaining("spar verify --base origin/main would not pass")],
  ]);
  const [, ...args] = next[0]?.argv ?? [];
  expect((await author.spar("verify", "--base", "origin/main")).stderr).toContain(`Next: spar ${args.join(" ")}`);
  await author.ok(...args);
  expect([(await verify(author)).state, await author.status()]).toMatchObject(["complete", { state: "complete" }]);
  expect((await author.status()).warnings).toBeUndefined();
});

test("a list of rounds is held to the base's require_reviewed, and a later candidate can show the file", async () => {
  const project = makeProject({
    base: { [POLICY]: 'require_reviewed = ["*.lock"]\n' },
    change: { ...FIXED, [POLICY]: "", "yarn.lock": "x\n" },
  });
  await runRoundIn(project);
  expect((await gateOf(project, { targets: ["01-candidate"] })).state).toBe("blocked");
  await runRoundIn(project, { stage: "candidate", policyFrom: "main" });
  expect((await gateOf(project, { targets: ["01-candidate", "02-candidate"] })).state).toBe("complete");
});
