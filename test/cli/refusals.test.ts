import fs from "node:fs";
import { expect, test } from "vitest";
import { runRoundIn, triageIn } from "../helpers/engine.ts";
import { BUGGY, FIXED, makeProject, type Project, SERIES } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";
import { reviewer } from "../helpers/reviewers.ts";

/** The command line, with `_` for a space inside a word and `''` for an empty one. */
type Case = [line: string, exitCode: 64 | 65, message: string | RegExp];

async function expectAllRefused(project: Project, cases: Case[]): Promise<void> {
  for (const [line, exitCode, message] of cases) {
    const args = line.split(" ").map((word) => (word === "''" ? "" : word.replaceAll("_", " ")));
    await expectRefusal(project, args, exitCode, message);
  }
}

/** Its reviewer logs each start on the machine, so "nothing written" also shows that none was started. */
function watchedProject(options: Parameters<typeof makeProject>[0] = {}): Project {
  const project = makeProject(options);
  project.configure({
    reviewers: [
      reviewer("a", { log: project.outside("starts") }),
      { preset: "claude", model: "opus" },
      { preset: "codex", allowed_models: ["small"], max_packet_bytes: 20_000 },
      { preset: "agy" },
    ],
  });
  return project;
}

test("a malformed command line", () =>
  expectAllRefused(watchedProject(), [
    ["rnu", 64, "Did you mean run?"],
    ["run --frobnicate", 64, /Unknown argument: frobnicate\nhint: See: spar run --help/],
    ["run stray", 64, "stray"],
    ["run --stage final", 64, "candidate"],
    ["run --base", 64, "base"],
    ["run --base a --base b", 64, "more than once"],
    ["run --staged --worktree", 64, "cannot be used with"],
    ["run --worktree --base main", 64, "cannot be used with"],
    ["run --model opus", 64, "NAME=VALUE"],
    ["run --effort =high", 64, "NAME=VALUE"],
    ["run --standpoint rounding", 64, "NAME=VALUE"],
    ["run --stage plan", 64, "--subject"],
    ["record 01-candidate native", 64, "--result"],
    ["triage 01-candidate a-F1 ignore", 64, "reject"],
  ]));

test("revisions, documents and places that cannot be used", async () => {
  const project = watchedProject({
    base: { "latin1.md": Buffer.from("caf\xe9", "latin1"), "tracked/keep": "", ".gitignore": "/tracked/\n/kept/\n" },
  });
  project.write({ "kept/01-x/note": "" });
  project.git("add", "--force", "tracked/keep");
  project.commit();
  fs.mkdirSync(project.outside("broken/.git"), { recursive: true });
  await expectAllRefused(project, [
    ["run --base nowhere", 65, '--base "nowhere" is not a commit'],
    ["run --head 1234567", 65, '--head "1234567" is not a commit'],
    ["run --base --output=x", 65, '"--output=x" is not a commit'],
    ["run --base HEAD", 65, "nothing to review"],
    ["run --staged", 65, "no staged change"],
    ["run --stage fixes", 65, "--stage candidate"],
    ["run --stage plan-delta --subject app.js", 65, "--stage plan"],
    ["run --criteria missing.md", 65, "does not exist"],
    ["run --rules tracked", 65, "not a regular file"],
    ["run --criteria latin1.md", 65, "not UTF-8"],
    ["run --out reviews/x/01", 65, /not ignored[\s\S]*\/reviews\/x\/\n/],
    ["run --series ''", 65, "is empty"],
    ["run -- stray", 64, "stray"],
    ["run --out tracked", 65, "tracks"],
    ["run --out kept/01-x", 65, "must be new"],
    ["run --out ../broken/01", 65, "cannot tell"],
    ["run --repo ../home", 65, "not in a git working tree"],
    ["gate --out gate.json", 65, "not ignored"],
    ["gate --out kept/01-x/note", 65, "no review-gate/v1 file"],
    ["gate --expect-head nowhere", 65, "not a commit"],
    ["extend reviews/x --stage plan --by 1 --user-quote yes", 65, "not ignored"],
    ["cap-report", 65, "no series"],
    ["summary", 65, "spar run"],
    ["restart --user-quote yes", 65, "no round"],
  ]);
  project.write({ "kept/huge.md": "x".repeat(8_000_001) });
  await expectRefusal(project, ["run", "--criteria", "kept/huge.md"], 65, "over the limit of 8 MB");
});

test("reviewers, models and text that cannot be used", () =>
  expectAllRefused(watchedProject(), [
    ["run --reviewers nobody", 65, "neither a configured reviewer nor a preset"],
    ["run --reviewers a --model codex=small", 65, "not a reviewer of this run"],
    ["run --model agy=x --model agy=y", 65, "two values"],
    ["run --model claude=opus", 65, "fixes this model"],
    ["run --model a=x", 65, "has no model"],
    ["run --effort agy=high", 65, "has no effort"],
    ["run --model codex=large", 65, "Choose one of: small"],
    ["run --model agy=", 65, "blank"],
    ["run --model agy=-x", 65, 'starts with "-"'],
    ["config --effort claude=very_high", 65, "space"],
    ["run --model agy=caf\uFFFD", 65, "not UTF-8"],
    ["run --standpoint A=x", 65, "no reviewer"],
    ["run --standpoint a=x --standpoint a=y", 65, "given two"],
    ["run --standpoint a=_", 65, "blank"],
    ["run --standpoint a=caf\uFFFD", 65, "not UTF-8"],
    ["run --decision x", 65, "--decision-quote"],
    ["run --decision x --decision y --decision-quote p --decision-quote q", 65, "followed at once"],
    ["run --decision x --decision-quote ''", 65, "blank"],
    ["run --decision caf\uFFFD --decision-quote q", 65, "not UTF-8"],
    ["run --check-path ../x", 65, '".."'],
  ]));

test("configuration that cannot be used", async () => {
  const project = watchedProject();
  project.write({ ".jaekit/spar.toml": 'check_paths = ["test/**"]\n\n[caps]\nargv = ["sh", "-c", "touch owned"]\n' });
  await expectRefusal(project, ["run"], 65, ".jaekit/spar.toml:4: caps.argv is not allowed");
  project.write({ ".jaekit/spar.toml": "[caps]\ncode = 0\n" });
  await expectRefusal(project, ["run"], 65, /0 of 0 rounds[\s\S]*spar cap-report/);
  project.commit({ ".jaekit/spar.toml": 'rules = [".env"]\n' });
  project.write({ ".env": "KEY=dummy\n" });
  await expectRefusal(project, ["run"], 65, "which git does not track");
  project.env.TMPDIR = project.outside("gone");
  project.write({ ".jaekit/spar.toml": "" });
  await expectRefusal(project, ["run"], 65, "TMPDIR");
  project.configure("[[reviewers]]\npreset = claude\n");
  await expectRefusal(project, ["run"], 65, "jaekit/spar.toml:2: ");
});

test("a branch that cannot be reviewed as it is", async () => {
  const project = watchedProject({
    change: { "big.txt": "a line of filler text\n".repeat(200_000), "small.txt": "x\n" },
  });
  await expectRefusal(
    project,
    ["run"],
    65,
    /codex would need \d+ parts and may have 8[\s\S]*4.6 MB {2}big.txt\n[\s\S]* small.txt/,
  );
  project.git("switch", "--quiet", "--detach");
  await expectRefusal(project, ["run"], 65, "--series");
});

test("dispositions that lack what they need", async () => {
  const findings = [{}, { proposed_class: "requirement-question" }, { proposed_class: "hardening" }] as const;
  const project = makeProject({ reviewers: [reviewer("a", { findings: [...findings] })] });
  await runRoundIn(project);
  project.commit(BUGGY);
  const fix = "fix --failed-before x --passed-after y --commit";
  await expectAllRefused(project, [
    ["triage 09-candidate a-F1 reject --evidence x", 65, "not a recorded round"],
    ["triage 01-candidate a-F9 reject --evidence x", 65, "no finding"],
    ["triage 01-candidate a-F1 fix --commit HEAD --failed-before x", 65, "--passed-after"],
    [`triage 01-candidate a-F1 ${fix} HEAD~`, 65, "already contained"],
    [`triage 01-candidate a-F1 ${fix} nowhere`, 65, "not a commit"],
    ["triage 01-candidate a-F1 reject --evidence _", 65, "--evidence"],
    ["triage 01-candidate a-F1 defer --user-quote later", 65, "--to"],
    ["triage 01-candidate a-F1 defer --to #7", 65, "--user-quote"],
    ["triage 01-candidate a-F1 duplicate --of a-F1", 65, "another finding"],
    ["triage 01-candidate a-F1 duplicate --of a-F3", 65, "cannot be a duplicate of the hardening"],
    ["triage 01-candidate a-F1 answer --user-quote yes", 65, "only a question"],
    ["triage 01-candidate a-F2 reject --evidence x", 65, "--user-quote"],
    [`triage 01-candidate a-F3 ${fix} HEAD`, 65, "--user-quote"],
  ]);
  project.write({ ".jaekit/spar.toml": "require_quote_to_reject = true\n" });
  await expectAllRefused(project, [["triage 01-candidate a-F1 reject --evidence x", 65, "--user-quote"]]);
});

test("waivers, extensions and answers that the series does not allow", async () => {
  const project = makeProject({
    change: BUGGY,
    reviewers: [reviewer("a"), reviewer("extra", { print: "" }, { required: false }), { preset: "claude" }],
  });
  await runRoundIn(project);
  await runRoundIn(project, { dryRun: true, reviewers: ["native"] });
  await project.ok("waive", "01-candidate", "claude", "--user-quote", "go on");
  project.commit(FIXED);
  await triageIn(project, "01-candidate", "a-F1");
  const extend = `extend ${SERIES} --user-quote yes --stage`;
  await expectAllRefused(project, [
    ["waive 01-candidate claude", 65, "--user-quote"],
    ["waive 01-candidate claude --user-quote again", 65, "already"],
    ["waive 01-candidate a --user-quote yes", 65, "has completed"],
    ["waive 01-candidate extra --user-quote yes", 65, "not a required reviewer"],
    ["waive 02-candidate claude --user-quote yes", 65, "dry run"],
    ["record 02-candidate native --result app.js", 65, "dry run"],
    ["record 01-candidate a --result app.js", 65, "not a native reviewer"],
    [`${extend} code --by 1`, 64, "--cause"],
    [`${extend} code --by 1 --cause boredom`, 64, "churn"],
    [`${extend} code --by 0 --cause churn`, 64, "above 0"],
    [`${extend} code --by 2 --cause churn`, 65, "--reason"],
    [`${extend} code --by 1 --cause other`, 65, "--reason"],
    [`${extend} plan --by 1 --cause churn`, 64, "do not apply"],
    [`${extend} plan-delta --by 1 --reason x`, 64, "do not apply"],
    [`extend ${SERIES} --stage plan --by 1 --user-quote _`, 65, "--user-quote"],
    ["restart", 65, "--user-quote"],
    ["run --stage fixes --base main", 65, "must start at"],
    [`gate --out ${SERIES}/01-candidate/gate.json`, 65, "inside a round"],
    [`gate --out ${SERIES}/extensions.jsonl`, 65, "its own records"],
  ]);
  project.write({ [`${SERIES}/01-candidate/findings.json`]: "[" });
  await expectAllRefused(project, [
    ["cap-report", 65, "findings.json cannot be read"],
    ["run", 65, "spar restart"],
  ]);
  expect((await project.gate()).state).toBe("blocked");
});
