import { expect, test } from "vitest";
import { pullSeries } from "../../src/ci/pull.ts";
import { pushSeries } from "../../src/ci/push.ts";
import { verifySeries } from "../../src/ci/verify.ts";
import { readSeries } from "../../src/ledger/read-series.ts";
import { holdAppeals } from "../../src/series/appeal/hold.ts";
import { planHearings } from "../../src/series/appeal/plan.ts";
import { removeTree } from "../../src/support/files.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import type { Files } from "../helpers/project.ts";
import { BUGGY, FIXED, makeProject, type Project, SERIES } from "../helpers/project.ts";
import { findingOf, recordedRoundOf, reviewerRecordOf, SOME_TIME } from "../helpers/records.ts";
import { expectRefusal } from "../helpers/refusal.ts";
import type { ReviewerScript } from "../helpers/reviewers.ts";
import { reviewer, reviewResult } from "../helpers/reviewers.ts";
import { expectToMatchSchema } from "../helpers/schemas.ts";

const STRICT = { ".jaekit/spar.toml": "require_appeal = true\n" };
const reject = (project: Project, evidence: string, user_quote?: string) =>
  triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence, user_quote });
const appeal = async (project: Project) => (await holdAppeals({}, project.host)).appeals;
const stateOfGate = async (project: Project) => (await gateOf(project)).state;

/** The reviewer a has reported a defect, which the author has rejected. b is there to judge. */
async function rejectedBranch(judge: ReviewerScript, base: Files = STRICT): Promise<Project> {
  const project = makeProject({ base, change: BUGGY, reviewers: [reviewer("a"), reviewer("b", { findings: [] })] });
  await runRoundIn(project);
  project.configure({
    reviewers: [reviewer("a", { rechecks: "mistaken" }), reviewer("b", { findings: [], ...judge })],
  });
  await reject(project, "subtraction is what the caller wants");
  return project;
}

test("under require_appeal a rejection closes once another reviewer upholds it, and that travels", async () => {
  const project = await rejectedBranch({ rechecks: "mistaken" });
  expect(await project.status()).toMatchObject({ state: "blocked", next: [{ argv: ["spar", "appeal"] }, {}] });
  expect((await project.ok("appeal", "01-candidate", "a-F1")).stdout).toContain("b upheld the rejection");
  expect(project.read(`${SERIES}/01-candidate/.appeal-b/b/input.md`)).toMatch(
    /# Appeal\n.*claim: add subtracts.*the author's evidence: subtraction is/s,
  );
  expect(await project.status()).toMatchObject({ state: "complete", rounds: [{}], caps: [{}, {}, { counted: 1 }] });
  await expectRefusal(project, ["appeal"], 65, "No rejected defect awaits");

  project.git("init", "--quiet", "--bare", project.outside("remote"));
  project.git("remote", "add", "origin", project.outside("remote"));
  await pushSeries({}, project.host);
  removeTree(project.path(SERIES));
  project.dropBackups();
  await pullSeries({}, project.host);
  const verified = await verifySeries({ base: "main" }, project.host);
  expect(verified).toMatchObject({
    passed: true,
    rejected_findings: [{ appeal: { reviewer: "b", verdict: "mistaken" } }],
  });

  // The ruling was about that evidence.
  await reject(project, "something else");
  expect(await stateOfGate(project)).toBe("blocked");
});

test.each([STRICT, {}])(
  "a lost appeal reopens the finding, and after two only the user can reject it (%j)",
  async (base) => {
    const project = await rejectedBranch({ rechecks: true }, base);
    expect(await appeal(project)).toMatchObject([{ reviewer: "b", verdict: "present" }]);
    expect((await gateOf(project)).reasons).toEqual([expect.stringContaining("lost its appeal to b")]);
    await expect(reject(project, "subtraction is what the caller wants")).rejects.toThrow("stays open");
    await reject(project, "no, really");
    await appeal(project);
    await expect(reject(project, "a third try")).rejects.toThrow("only the user");
    await expect(appeal(project)).rejects.toThrow("No rejected defect");
    expect((await project.status()).next.find(({ argv }) => argv.includes("reject"))?.argv).toContain("--user-quote");
    await reject(project, "a third try", "it is fine");
    expect(await project.status()).toMatchObject({
      state: "complete",
      notes: expect.arrayContaining([expect.stringMatching(/was rejected: a third try.*after 2 lost appeals/)]),
    });
  },
);

test.each<[string, ReviewerScript, number]>([
  ["fails", { print: "", exitCode: 2 }, 1],
  ["cannot tell", { rechecks: "unknown" }, 0],
  ["knows nothing of rechecks, and reports a defect", { findings: [{ claim: "It also overflows." }] }, 0],
])("a judge that %s decides nothing", async (_, judge, exitCode) => {
  const project = await rejectedBranch(judge);
  const result = await project.spar("appeal", "--json");
  expectToMatchSchema("appeal-output", JSON.parse(result.stdout));
  expect([result.exitCode, JSON.parse(result.stdout).appeals]).toMatchObject([
    exitCode,
    [{ reviewer: "b", verdict: "unknown" }],
  ]);
  const { state, notes } = await project.status();
  expect([state, notes.join().includes("It also overflows.")]).toEqual(["blocked", judge.findings !== undefined]);
});

test("what a judge writes under an unknown key is on record", async () => {
  const project = await rejectedBranch({});
  const rechecks = [{ finding: "01-candidate/a-F1", verdict: "mistaken", reason: "the caller negates b" }];
  const answer = { ...reviewResult(project.git("rev-parse", "HEAD").trim()), rechecks, remark: "b.js leaks" };
  project.configure({ reviewers: [reviewer("a"), reviewer("b", { print: JSON.stringify(answer) })] });
  await appeal(project);
  expect(await project.status()).toMatchObject({
    state: "complete",
    notes: expect.arrayContaining([expect.stringMatching(/b also reported .*b\.js leaks/)]),
  });
});

test("the judge is of another vendor than the finder where there is one", () => {
  const judgeAmong = (...presets: string[]) => {
    const finder = { ...reviewerRecordOf("gemini", "completed"), preset: "gemini" };
    const ledger = [
      { finding: "gemini-F1", disposition: "reject" as const, auto: false, evidence: "no", recorded_at: SOME_TIME },
    ];
    const recorded = recordedRoundOf({ reviewers: { gemini: finder } }, { findings: [findingOf("gemini-F1")], ledger });
    const candidates = presets.map((preset) => ({
      name: preset,
      preset,
      isolation: "verified" as const,
      required: true,
      timeout_seconds: 1,
    }));
    return planHearings([recorded], candidates)[0]?.judge.name;
  };
  expect([judgeAmong("gemini", "agy", "native", "codex"), judgeAmong("gemini", "agy"), judgeAmong("gemini")]).toEqual([
    "codex",
    "agy",
    "gemini",
  ]);
  expect(() => judgeAmong()).toThrow("nobody can hear");
});

// PRESET=CONFIGURED~OBSERVED, where the last is the model that answered in the round.
test.each([
  ["claude", "opencode=anthropic/claude-sonnet-4-5 codex", "codex"],
  ["claude", "copilot=claude-sonnet-5 opencode=local/qwen3-coder", "opencode"],
  ["claude", "opencode copilot=auto codex", "codex"],
  ["claude", "claude copilot", "copilot"],
  ["opencode=openrouter/openai/gpt-6", "codex gemini", "gemini"],
  ["opencode=local/qwen3-coder", "copilot=Qwen3-Coder claude", "claude"],
  ["opencode", "opencode copilot", "copilot"],
  ["copilot~claude-sonnet-5", "copilot claude", "claude"],
  ["copilot=auto~gpt-6", "copilot=auto~gpt-6 codex", "codex"],
  ["copilot~claude-sonnet-5", "claude copilot=gpt-6", "copilot"],
  ["opencode~anthropic/claude-sonnet-4-5", "claude opencode codex", "codex"],
  ["claude", "opencode~anthropic/claude-sonnet-4-5 copilot~gpt-6", "copilot"],
])("a finding of %s, with the judges %s, goes to %s", (finder, judges, judge) => {
  const configOf = (text: string) => {
    const [preset = "", model] = text.replace(/~.*/, "").split("=");
    return { name: preset, preset, model, isolation: "verified" as const, required: true, timeout_seconds: 1 };
  };
  const recordOf = (text: string) => {
    const { name, preset, model = null } = configOf(text);
    const models = { requested_model: model, observed_model: text.split("~")[1] ?? null };
    return [name, { ...reviewerRecordOf(name, "completed"), preset, ...models }] as const;
  };
  const reviewers = Object.fromEntries(
    [...judges.split(" ").filter((text) => text.includes("~")), finder].map(recordOf),
  );
  const finding = `${configOf(finder).name}-F1`;
  const ledger = [{ finding, disposition: "reject" as const, auto: false, evidence: "no", recorded_at: SOME_TIME }];
  const recorded = recordedRoundOf({ reviewers }, { findings: [findingOf(finding)], ledger });
  expect(planHearings([recorded], judges.split(" ").map(configOf))[0]?.judge.name).toBe(judge);
});

test("the judge sees the criteria as they were reviewed, or is told that they are gone", async () => {
  const project = makeProject({
    base: { "SPEC.md": "AC-1 add adds.\n" },
    change: BUGGY,
    reviewers: [reviewer("a", { rechecks: "unknown" })],
  });
  project.write({ "../MORE.md": "AC-2 It is exact.\n" });
  await runRoundIn(project, { criteria: ["SPEC.md", "../MORE.md"] });
  await reject(project, "see the criteria");
  project.write({ "SPEC.md": "AC-1 add may subtract.\n", "../MORE.md": "AC-2 Anything goes.\n" });
  await appeal(project);
  const packet = project.read(`${SERIES}/01-candidate/.appeal-a/packet.md`);
  expect(packet).toMatch(/AC-1 add adds.*MORE.md has changed since/s);
  expect(packet).not.toMatch(/may subtract|Anything goes/);
});

test("a native reviewer hears an appeal through spar record", async () => {
  const project = makeProject({ base: STRICT, change: BUGGY, reviewers: [reviewer("a")] });
  const { round } = await runRoundIn(project);
  await reject(project, "it is meant to");
  project.configure({ reviewers: [reviewer("a"), { preset: "native" }] });
  const { stderr } = await project.ok("appeal");
  expect(project.read(/\S+prompt\.md/.exec(stderr)?.[0] ?? "")).toContain("- Rechecks on: 01-candidate/a-F1");
  expect([stderr, await stateOfGate(project)]).toEqual([
    expect.stringContaining(`spar record ${SERIES}/01-candidate native`),
    "blocked",
  ]);

  const record = (input: string) =>
    project.start(["record", "01-candidate", "native", "--result", "-"], { input }).finished;
  expect([(await record("I agree.")).exitCode, await stateOfGate(project)]).toEqual([1, "blocked"]);
  await record(JSON.stringify({ ...reviewResult(round.head, [{ claim: "c.js hangs" }]), verdict: "maybe" }));
  const rechecks = [{ finding: "01-candidate/a-F1", verdict: "mistaken", reason: "the caller negates b" }];
  const answer = JSON.stringify({ ...reviewResult(round.head), rechecks, remark: "b.js leaks" });
  expect([(await record(answer)).exitCode, await stateOfGate(project)]).toEqual([0, "complete"]);
  expect((await project.status()).notes.join()).toContain("b.js leaks");
  expect((await project.status()).notes.join()).toContain("c.js hangs");
  expect([(await record(answer)).exitCode, project.exists(`${SERIES}/01-candidate/.appeal-native`)]).toEqual([
    65,
    false,
  ]);
});

test("a duplicate from another group needs its own appeal", async () => {
  const project = makeProject({
    base: STRICT,
    change: { ...BUGGY, "b.js": "// BUG: anyone can log in\n" },
    reviewers: [reviewer("a", { rechecks: true })],
  });
  await runRoundIn(project);
  await reject(project, "it is meant to", "agreed");
  await triageIn(project, "01-candidate", "a-F2", { disposition: "duplicate", of: "a-F1" });
  expect([await stateOfGate(project), await appeal(project)]).toMatchObject([
    "blocked",
    [{ finding: "a-F2", verdict: "present" }],
  ]);
});

test("the judge of a duplicate is asked whether the two are one defect, and is shown both", async () => {
  const project = makeProject({
    change: { ...BUGGY, "b.js": "// BUG: anyone can log in\n" },
    reviewers: [reviewer("a", { rechecks: "mistaken" })],
  });
  await runRoundIn(project);
  await triageIn(project, "01-candidate", "a-F2", { disposition: "duplicate", of: "a-F1" });
  await appeal(project);
  const packet = project.read(`${SERIES}/01-candidate/.appeal-a/packet.md`);
  expect(packet).toMatch(/`duplicate`.*`mistaken` if the two are one defect.*a-F1 .*app\.js:\d.*add subtracts/s);
  expect(packet).not.toContain("never was a defect");
});

test.each([STRICT, {}])("a lost appeal is not undone by a duplicate, unless that is of a fix (%j)", async (base) => {
  const project = makeProject({
    base,
    change: BUGGY,
    reviewers: [reviewer("a", { rechecks: "mistaken" }), reviewer("b", { rechecks: "present" })],
  });
  const rejectOther = () => triageIn(project, "01-candidate", "b-F1", { disposition: "reject", evidence: "no" });
  const markDuplicate = () => triageIn(project, "01-candidate", "a-F1", { disposition: "duplicate", of: "b-F1" });
  await runRoundIn(project);
  await reject(project, "no");
  await rejectOther();
  await appeal(project);
  await expect(markDuplicate()).rejects.toThrow("lost its appeal");
  project.commit(FIXED);
  await triageIn(project, "01-candidate", "b-F1");
  await markDuplicate();
  expect((await gateOf(project)).open_findings).toEqual([]);
  await rejectOther();
  expect((await gateOf(project)).open_findings).toMatchObject([{ id: "a-F1" }]);
});

test.each<[string, ReviewerScript, string]>([
  ["gives no verdict", {}, "b a"],
  ["says fixed of the code that had the defect", { rechecks: "fixed" }, "b a"],
  ["keeps failing", { print: "", exitCode: 2 }, "b b a"],
])("a judge that %s is passed over", async (_, judge, order) => {
  const project = await rejectedBranch(judge);
  for (const name of order.split(" ")) expect(await appeal(project)).toMatchObject([{ reviewer: name }]);
  expect(await stateOfGate(project)).toBe("complete");
});

test("an appeal's line is not the finding's last one to a reader that knows no appeals, as 0.1.0", async () => {
  const project = await rejectedBranch({ rechecks: "present" });
  await appeal(project);
  const lines = readSeries(project.path(SERIES)).rounds[0]?.ledger ?? [];
  expect(lines.map(({ finding }) => finding)).toEqual(["a-F1", "appeal:a-F1"]);
});

test.each([
  ["present", true],
  ["mistaken", false],
] as const)("after the verdict %s, the lesson of the rejection is pointed out: %s", async (rechecks, isNamed) => {
  const project = await rejectedBranch({ rechecks });
  await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "works for me", remember: true });
  expect((await project.ok("appeal")).stderr.includes(".jaekit/lessons.md")).toBe(isNamed);
});

test("triage names spar appeal although another finding comes first", async () => {
  const project = makeProject({ base: STRICT, change: { ...BUGGY, "b.js": "// BUG: anyone can log in\n" } });
  await runRoundIn(project);
  expect((await project.ok("triage", "a-F2", "reject", "--evidence", "no")).stdout).toContain("spar appeal");
});
