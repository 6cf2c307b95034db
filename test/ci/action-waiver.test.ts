import { expect, test } from "vitest";
import { reviewer } from "../helpers/reviewers.ts";
import { Forge } from "./commands/forge.ts";
import { pullRequestOf, runAction } from "./runner.ts";
import { push, REF, review } from "./team.ts";

const COMPLETE = { exitCode: 0, output: "state=complete\n" };
const DEGRADED = { exitCode: 3, output: "state=degraded\n" };
const MODES = ["review", "matrix"] as const;

/** The reviewer `a` completes, and the others are out of quota. The pull request has no records yet. */
async function makeWorkflow(mode: (typeof MODES)[number], failing: string[]) {
  const forge = await Forge.start({ change: { "app.js": "1;\n" } });
  const { author, remote, checkout } = forge.team;
  remote.git("update-ref", "-d", REF);
  author.git("clean", "--quiet", "-dfx");
  const names = ["a", ...failing];
  const logOf = (name: string) => author.outside(`starts-${name}`);
  const quotaOf = (name: string) => author.outside(`quota-${name}`);
  for (const name of failing) author.write({ [quotaOf(name)]: "" });
  author.configure({
    reviewers: names.map((name) =>
      reviewer(name, { log: logOf(name), failWhile: name === "a" ? undefined : quotaOf(name) }),
    ),
  });
  const job = { github: forge.github, event: pullRequestOf(author), env: { SPAR_CONFIG: author.configFile } };
  const runJob = (inputs: Record<string, string>) =>
    runAction(checkout(), { ...job, inputs: { threads: "0", ...inputs } });

  async function runWorkflow(demands: Record<string, string> = {}) {
    if (mode === "review") return runJob({ mode, reviewers: names.join(), ...demands });
    const rounds = author.outside("artifacts");
    for (const name of names)
      expect(await runJob({ mode: "review", reviewers: name, rounds })).toMatchObject({ exitCode: 0 });
    return runJob({ mode: "collect", rounds, require: names.join(), ...demands });
  }

  async function waiveInComment(name: string) {
    const answer = await forge.deliver(forge.comment(`/spar waive ${name} it has no quota`));
    expect(answer).toMatchObject({ outcome: "recorded", rerun: "started" });
  }

  async function waiveLocally(name: string) {
    await forge.sharedSeries();
    await author.ok("waive", "01-candidate", name, "--user-quote", "go on without it");
    await push(author);
  }

  const countStarts = () => names.map((name) => author.read(logOf(name)).trim().split("\n").length);
  const recover = (name: string) => author.write({ [quotaOf(name)]: null });
  return { forge, runWorkflow, waiveInComment, waiveLocally, recover, countStarts };
}

test.each(MODES)(
  "%s: /spar waive passes the check while the reviewer still fails, and nobody is called",
  async (mode) => {
    const { forge, runWorkflow, waiveInComment, countStarts } = await makeWorkflow(mode, ["b"]);
    expect(await runWorkflow()).toMatchObject(DEGRADED);
    await waiveInComment("b");
    const [starts, { refs }] = [countStarts(), forge.effects];
    expect(await runWorkflow()).toMatchObject(COMPLETE);
    expect([countStarts(), forge.effects.refs]).toEqual([starts, refs]);
  },
);

test.each(MODES)("%s: a comment's waiver outlasts the retry of another reviewer", async (mode) => {
  const { runWorkflow, waiveInComment, countStarts } = await makeWorkflow(mode, ["b", "c"]);
  await runWorkflow();
  await waiveInComment("b");
  expect(await runWorkflow()).toMatchObject(DEGRADED);
  await waiveInComment("c");
  expect(await runWorkflow()).toMatchObject(COMPLETE);
  expect(countStarts()).toEqual([1, 1, 2]);
});

test.each([
  ["review", {}, COMPLETE, 1],
  ["review", { require: "b" }, DEGRADED, 2],
  ["review", { "min-reviewers": "2" }, DEGRADED, 2],
  ["matrix", {}, DEGRADED, 2],
] as const)(
  "%s with %o: a pushed waiver stops the retry only if the check accepts it",
  async (mode, demands, result, starts) => {
    const { runWorkflow, waiveLocally, countStarts } = await makeWorkflow(mode, ["b"]);
    await runWorkflow(demands);
    await waiveLocally("b");
    expect(await runWorkflow(demands)).toMatchObject(result);
    expect(countStarts()).toEqual([1, starts]);
  },
);

test.each(MODES)("%s: a comment's waiver holds for a retry that was pushed after it", async (mode) => {
  const { forge, runWorkflow, waiveInComment, countStarts } = await makeWorkflow(mode, ["b"]);
  const { author, remote } = forge.team;
  await runWorkflow();
  await forge.sharedSeries();
  await review(author);
  await waiveInComment("b");
  await push(author);
  expect(await runWorkflow()).toMatchObject(COMPLETE);
  expect(countStarts()).toEqual([1, 2]);
  expect(remote.git("show", `${REF}:02-candidate/waivers.jsonl`)).toContain("it has no quota");
});

test("a pushed waiver that stops a retry outlasts the retry of another reviewer", async () => {
  const { runWorkflow, waiveLocally, recover, countStarts } = await makeWorkflow("review", ["b", "c"]);
  await runWorkflow();
  await waiveLocally("b");
  recover("c");
  expect(await runWorkflow()).toMatchObject(COMPLETE);
  expect(countStarts()).toEqual([1, 1, 2]);
});
