import fs from "node:fs";
import { expect, test } from "vitest";
import { planOverlay } from "../../src/proof/overlay.ts";
import type { FixCheck } from "../../src/proof/prove-fix.ts";
import { relocate } from "../../src/proof/relocate.ts";
import { refuseUnequalCheck } from "../../src/proof/unequal-check.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { triageFinding } from "../../src/series/triage.ts";
import { type Files, makeProject, Project, SERIES } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";

const BUG = { "pkg/add.sh": "add() { echo $(($1 - $2)); } # BUG: add subtracts\n" };
const FIX = { "pkg/add.sh": "add() { echo $(($1 + $2)); }\n" };
const TRIAGE = ["triage", "01-candidate", "a-F1", "fix", "--commit", "HEAD"];
const LEDGER = `${SERIES}/01-candidate/ledger.jsonl`;

function testOf(library: string): string {
  return `. ${library}; echo "got $(add 1 2) in $PWD"; test "$(add 1 2)" = 3`;
}

async function makeFixedProject(base: Files = {}, fix: Files = {}): Promise<Project> {
  const project = makeProject({ base, change: BUG });
  await runRound({}, project.host);
  project.commit({ ...FIX, ...fix });
  return project;
}

async function prove({ host }: Project, command: string, rest: Partial<FixCheck> = {}) {
  const request = { round: "01-candidate", finding: "a-F1", commit: "HEAD", check: { command, ...rest } };
  return (await triageFinding({ ...request, disposition: "fix" }, host)).line.proof;
}

test("a proved fix is recorded with both runs, and satisfies require_proof where an attested one does not", async () => {
  const project = await makeFixedProject(
    { ".jaekit/spar.toml": 'require_proof = true\ncheck_paths = ["tests/**"]\n', "tests/old.sh": "exit 9\n" },
    { "tests/old.sh": null, "tests/add.sh": testOf("./helper.sh"), "helper.sh": ". pkg/add.sh\n" },
  );
  await runRound({}, project.host);
  await project.ok(...TRIAGE, "--failed-before", "it did", "--passed-after", "it does");
  expect((await project.gate()).reasons).toEqual([expect.stringContaining("requires proof")]);

  const command = 'for file in tests/*; do sh "$file" || exit; done';
  const { stdout } = await project.ok(...TRIAGE, "--check", command, "--check-file", "helper.sh");
  expect(stdout).toMatch(/^a-F1: fixed in \w{7} \(proved\)\n$/);
  const [fix, head] = project.git("rev-parse", "HEAD", "HEAD~").split("\n");
  expect(JSON.parse(project.read(LEDGER).split("\n")[1] ?? "")).toMatchObject({
    failed_before: `${command} exited 1 at ${head?.slice(0, 7)}`,
    passed_after: `${command} exited 0 at ${fix?.slice(0, 7)}`,
    proof: {
      command,
      check_files: ["helper.sh", "tests/add.sh", "tests/old.sh"],
      before: { commit: head, exit_code: 1, output: "got -1 in .\n" },
      after: { commit: fix, exit_code: 0, output: "got 3 in .\n" },
    },
  });
  expect(await project.gate()).toMatchObject({ state: "complete", fixes: { proved: 1, attested: 0 } });
});

test("a check that proves nothing is refused, and nothing is written", async () => {
  const project = await makeFixedProject({}, { "new.sh": "true\n" });
  const before = project.fingerprint();
  const ifBuggy = (then: string) => `if grep -q BUG pkg/add.sh; then ${then}; fi`;
  const refusals: [command: string, message: string, rest?: Partial<FixCheck>][] = [
    ["true", "passes without the fix"],
    ["echo why; false", "fails with the fix too"],
    [`! grep -q BUG pkg/add.sh && exit 1`, "fails with the fix too"],
    [ifBuggy("no-such-program"), "could not run"],
    [ifBuggy("kill -9 $$"), "could not run"],
    [ifBuggy(`echo 'npm error Missing script: "x"'; exit 1`), "could not run"],
    [ifBuggy("echo 'Error: no test specified'; exit 1"), "could not run"],
    [ifBuggy(`echo "No rule to make target 'regress.c', needed by 'test'."; exit 2`), "could not run"],
    [ifBuggy("sleep 60"), "timed out", { timeoutSeconds: 0.05 }],
    ["sh new.sh", "which only the fix has"],
    ["sh new.sh", "passes without the fix", { files: [project.path("new.sh")] }],
    ["true", "is not in the fix commit", { files: ["missing.sh"] }],
    [`cd ${project.root} && true`, "would test the working tree"],
    [" ", "--check is missing or blank"],
  ];
  for (const [command, message, rest] of refusals)
    await expect(prove(project, command, rest), command).rejects.toThrow(message);
  expect(await project.spar(...TRIAGE, "--check", "echo why; false")).toMatchObject({
    exitCode: 65,
    stderr: expect.stringContaining("proves nothing.\n  why\nhint: "),
  });
  expect(project.fingerprint()).toEqual(before);

  await expectRefusal(project, [...TRIAGE, "--check", "true", "--failed-before", "x"], 64, "cannot be used with");
  await expectRefusal(project, [...TRIAGE, "--check-file", "new.sh"], 64, "without --check");
});

test("a proof is not recorded in another round that has taken the name meanwhile", async () => {
  const project = await makeFixedProject();
  project.env.ROUND = project.outside("round.json");
  fs.symlinkSync(project.path(`${SERIES}/01-candidate/round.json`), project.env.ROUND);
  const replace = `other=$(sed 's/"sequence": 1/"sequence": 2/' "$ROUND"); printf %s "$other" > "$ROUND"`;
  await expect(prove(project, `${replace}; ! grep -q BUG pkg/add.sh`)).rejects.toThrow("has become another round");
  expect(project.read(LEDGER)).toBe("");
});

test("dependencies lead to the commit's code, not the working tree's, and the user's files are unharmed", async () => {
  const project = await makeFixedProject({ ".gitignore": "node_modules\n.venv/\nlibs\ndist/\n*.o\n" });
  project.write({
    ".venv/lib/project.pth": `${project.path("pkg")}\n`,
    "node_modules/tool/index.js": "",
    "../store/tool.sh": "",
    "dist/add.sh": FIX["pkg/add.sh"],
    "pkg/add.o": "",
    "pkg/add.sh": "add() { echo uncommitted; }\n",
    "staged.txt": "",
  });
  project.git("add", "staged.txt");
  fs.symlinkSync("../pkg", project.path("node_modules/relative"));
  fs.symlinkSync(project.path("pkg"), project.path("node_modules/absolute"));
  fs.symlinkSync("../repo/pkg", project.outside("store/back"));
  fs.symlinkSync(project.outside("store"), project.path("libs"));
  project.env.LIBRARY_PATH = project.path("pkg");
  const untouched = () =>
    project.fingerprint().filter((entry) => !entry.includes(SERIES) && !entry.includes(".git/spar/"));
  const before = untouched();

  const ways = [
    "node_modules/relative",
    "node_modules/absolute",
    "libs/back",
    "$(cat .venv/lib/*.pth)",
    "$LIBRARY_PATH",
  ];
  const careless =
    "rm -r node_modules/tool libs/tool.sh dist pkg/add.o 2>&1 | grep -c rm:; git branch stray; git add -A";
  const proof = await prove(
    project,
    `${careless}; for way in ${ways.join(" ")}; do . $way/add.sh; add 1 2; done; ! grep -q BUG pkg/add.sh`,
  );
  // Two of the four could not be removed: what was built from the working tree is not in the checkout.
  expect(proof?.before.output).toBe(`2\n${"-1\n".repeat(ways.length)}`);
  expect(proof?.after.output).toBe(`2\n${"3\n".repeat(ways.length)}`);
  expect(untouched()).toEqual(before);
});

test("the checkout is whole: with submodules and filters, also from a sparse worktree", async () => {
  const project = makeProject({ base: { ".gitattributes": "*.txt filter=upper\n", "data/a.txt": "a\n" }, change: BUG });
  const library = new Project(project.machine, "repo/library");
  library.git("init", "--quiet", "--template=");
  library.commit({ version: "1\n" });
  project.commit();
  await runRound({}, project.host);
  project.commit(FIX);
  project.git("sparse-checkout", "set", "--skip-checks", "pkg", "library");
  project.git("config", "filter.upper.smudge", "tr a-z A-Z");
  const proof = await prove(project, "cat data/a.txt library/version; ! grep -q BUG pkg/add.sh");
  expect(proof?.before.output).toBe("A\n1\n");
});

const SCRIPTS = { test: "node --test", unit: "node test/new.js", all: "npm run unit", loop: "npm run loop" };
const FIRST_RUN = {
  present: ["index.js", "test/old.js", "tests/test_old.py"],
  absent: ["test/new.js", "test/index.js", "spec/a.js", "tests/test_new.py", "lint/rules.js"],
  scripts: {
    before: { ...SCRIPTS, lint: "eslint", e2e: "node index.js" },
    after: { ...SCRIPTS, lint: "eslint", e2e: "true", added: "true" },
  },
  faulty: "index.js",
};

test.each([
  ["node ./test/new.js", "test/new.js"],
  ["cd test && node 'new.js'", "test/new.js"],
  ["cd test && node index.js", "test/index.js"],
  ["pytest test/new.js::case", "test/new.js"],
  ["node test/new", "test/new.js"],
  ["node test/n*.js", "test/new.js"],
  ["node --test spec/", "spec/a.js"],
  ["cd spec && true", "spec/a.js"],
  ["python -m unittest tests.test_new.Case", "tests/test_new.py"],
  ["bash -c 'node test/new.js'", "test/new.js"],
  ["CI=1 npm run all", "test/new.js"],
  ["npm test -- test/new.js", "test/new.js"],
  ["npm run -s added", "package.json"],
  ["yarn e2e", "package.json"],
])("%s is refused without the fix's %s", (command, file) => {
  expect(() => refuseUnequalCheck(command, FIRST_RUN)).toThrow(
    expect.objectContaining({ hint: expect.stringContaining(`--check-file "${file}"`) }),
  );
});

test.each([
  "test -f test/new.js",
  "! grep -q x test/new.js || npm test",
  "node test/renew.js",
  "node index.js",
  "node --test test/ test/*.js",
  "python -m unittest tests.test_old",
  "npm run lint && make lint",
  "npm run loop",
])("%s is the same check at both commits", (command) => {
  expect(() => refuseUnequalCheck(command, FIRST_RUN)).not.toThrow();
});

test("a script that is itself the fault may differ", () => {
  expect(() => refuseUnequalCheck("npm run e2e", { ...FIRST_RUN, faulty: "package.json" })).not.toThrow();
});

test("a script that the fix adds is no check until package.json is laid over, and no secret is recorded", async () => {
  const manifest = (scripts: object) => ({ "package.json": JSON.stringify({ scripts }) });
  const project = await makeFixedProject(manifest({}), manifest({ check: "true" }));
  project.env.SHOP_API_KEY = "dummy-key-0123456789";
  const command = 'npm() { echo "$SHOP_API_KEY"; ! grep -q BUG pkg/add.sh; }; npm run -s check';
  await expect(prove(project, command)).rejects.toThrow('the script "check", which the fix adds or changes');
  expect((await prove(project, command, { files: ["package.json"] }))?.before.output).toBe("[SHOP_API_KEY]\n");
  expect(project.read(LEDGER)).not.toContain("dummy-key");
});

test.each([
  ["app.js", ["tests/a.js"], ["tests/a.js"]],
  ["tests/a.js", ["app.js", "tests/a.js"], ["tests/a.js"]],
  ["tests/a.js", ["tests/a.js", "tests/b.js"], ["tests/b.js"]],
])("for a fault in %s, a fix of %j lays %j over the reviewed commit", (faulty, changed, laid) => {
  const treeOf = (id: string) => changed.map((path) => ({ path, id, kind: "file" as const, size: 0 }));
  const files = { globs: ["tests/**"], named: [], folder: "", faulty };
  const { put } = planOverlay({ before: treeOf("1"), after: treeOf("2") }, files);
  expect(put.map(({ path }) => path)).toEqual(laid);
});

test("only whole paths are moved", () => {
  const move = { root: "/a/b (1)", checkout: "/t/$&" };
  expect(relocate("/a/b (1)/bin:/a/b (1)2:/x/a/b (1):'/a/b (1)'", move)).toBe("/t/$&/bin:/a/b (1)2:/x/a/b (1):'/t/$&'");
});
