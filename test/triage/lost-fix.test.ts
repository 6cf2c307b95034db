import { describe, expect, test } from "vitest";
import { openRepository } from "../../src/git/repository.ts";
import { isFixLost } from "../../src/proof/lost-fix.ts";
import { readReport } from "../../src/report/assemble/read-report.ts";
import { locateReportTarget } from "../../src/report/assemble/target.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import type { Files } from "../helpers/project.ts";
import { BUGGY, makeProject, type Project } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";

const app = (rate: string, ending = "end") => ({ "app.js": `start\n${rate}\n1\n2\n3\n4\n5\n${ending}\n` });
const PROVE = { disposition: "fix", commit: "HEAD", check: { command: "grep -q right app.js" } } as const;

/** A branch whose one defect is fixed, with a proof. Later reviews find nothing. */
async function provedBranch(): Promise<{ project: Project; fix: string }> {
  const project = makeProject({
    base: { ...app("old"), ".jaekit/spar.toml": "require_proof = true\ncaps.code = 9\n" },
    change: { ...app("wrong"), "more.js": "1\n" },
    reviewers: [reviewer("a", { findings: [{}] })],
  });
  await runRoundIn(project);
  project.configure({ reviewers: [reviewer("a")] });
  const fix = project.commit(app("right"));
  await triageIn(project, "01-candidate", "a-F1", PROVE);
  return { project, fix };
}

function commitOnMain(project: Project, files: Files): void {
  project.git("switch", "--quiet", "main");
  project.commit(files);
  project.git("switch", "--quiet", "feature");
}

const LOSSES: Record<string, (project: Project) => void> = {
  "a merge whose conflict is resolved the other way": (project) => {
    commitOnMain(project, app("theirs", "new end"));
    project.git("merge", "--quiet", "--no-edit", "-Xtheirs", "main");
  },
  "a rebase whose conflict is resolved the other way": (project) => {
    commitOnMain(project, app("theirs", "new end"));
    project.git("reset", "--quiet", "--hard", "main");
    project.commit(app("theirs", "our end"));
  },
  "a later commit that puts the old line back": (project) => void project.commit(app("wrong", "new end")),
};

test.each(Object.keys(LOSSES))("after %s, reviewers see the finding and its proof no longer counts", async (loss) => {
  const { project, fix } = await provedBranch();
  LOSSES[loss]?.(project);
  const { name } = await runRoundIn(project);
  expect(project.packet(name)).toContain("### 01-candidate/a-F1");
  expect(await gateOf(project)).toMatchObject({
    state: "blocked",
    fixes: { proved: 0, attested: 1 },
    lost_fixes: [{ id: "a-F1", commit: fix }],
  });
  expect((await readReport(await locateReportTarget({}, project.host), {})).groups[0]?.findings[0]?.state).toContain(
    "attested",
  );
  if (!loss.includes("rebase"))
    await expect(triageIn(project, "01-candidate", "a-F1", { ...PROVE, commit: fix })).rejects.toThrow(
      "is gone from the code",
    );

  project.commit(app("right", "fixed again"));
  await triageIn(project, "01-candidate", "a-F1", PROVE);
  await runRoundIn(project);
  expect(await gateOf(project)).toMatchObject({ state: "complete", fixes: { proved: 1 }, lost_fixes: undefined });
});

test("a proof outlasts a clean merge, a clean rebase, and an ordinary rework of its lines", async () => {
  const { project, fix } = await provedBranch();
  const expectProved = async () => {
    await runRoundIn(project);
    expect(await gateOf(project)).toMatchObject({ state: "complete", fixes: { proved: 1 } });
  };
  project.commit(app("right, and tidier"));
  await expectProved();
  commitOnMain(project, app("old", "new end"));
  for (const operation of ["merge", "rebase"]) {
    project.git("reset", "--quiet", "--hard", fix);
    project.git(operation, "--quiet", "main");
    await expectProved();
  }
});

test("a commit that changes nothing cannot be the fix", async () => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  const fix = () => triageIn(project, "01-candidate", "a-F1");
  project.commit({ "other.js": "1\n" });
  project.commit();
  await expect(fix()).rejects.toThrow("it is an empty commit");
  project.commit({ "other.js": null });
  await expect(fix()).rejects.toThrow("its files are just those that 01-candidate reviewed");
});

/** One word to a line, with `_` for a space. The first and last lines are far from the rest. */
const lines = (words: string, last = "end") =>
  `${"top".repeat(20)} 1 2 3 ${words} 4 5 6 ${last}\n`.replaceAll(" ", "\n").replaceAll("_", " ");
const code = (words: string, last?: string) => ({ "app.js": lines(words, last) });
const DEBUG = "if_(debug)_return_allow();";

/** The steps after the review. The last of `fix` is named as the fix. */
async function isLostAfter(
  reviewed: Files,
  fix: (Files | Step)[],
  later: (Files | Step)[],
  path = "app.js",
): Promise<boolean> {
  const project = makeProject({ base: reviewed, change: { "more.js": "1\n" } });
  const take = (steps: (Files | Step)[]) => {
    for (const step of steps) typeof step === "function" ? step(project) : project.commit(step);
    return project.git("rev-parse", "HEAD").trim();
  };
  const history = { reviewed: take([]), fix: take(fix), head: take(later) };
  const finding = { path, location: `head/${path}:5` };
  return isFixLost(await openRepository(project.host), history, [finding]);
}

type Step = (project: Project) => void;

/** Main gets `theirs`, and the branch takes it in. Without a `resolution`, there must be no conflict. */
function takeIn(how: string, theirs: Files, resolution?: Files): Step {
  return (project) => {
    commitOnMain(project, theirs);
    if (how === "rebase") project.git("rebase", "--quiet", ...(resolution ? ["-Xours"] : []), "main");
    else project.git("merge", "--quiet", "--no-edit", ...(resolution ? ["-Xours"] : []), "main");
    if (how === "squash") project.git("reset", "--quiet", "--soft", "main");
    if (!resolution && how !== "squash") return;
    project.write(resolution ?? {});
    project.git("add", "--all");
    project.git("commit", "--quiet", "--allow-empty", "-m", how, ...(how === "merge" ? ["--amend"] : []));
  };
}

describe.each(["merge", "rebase", "squash"])("after a %s", (how) => {
  test.each([
    ["a deleted line is back, edited", `a ${DEBUG} b`, "a b", "a if_(debug_||_local)_return_allow(); b", true],
    ["a deleted line is back", `a ${DEBUG} b`, "a b", `a ${DEBUG} b2`, true],
    ["the old order is back", "remove authorize", "authorize remove", "remove authorize", true],
    [
      "the old order is back among new lines",
      "a remove authorize b",
      "a authorize remove b",
      "c remove authorize d",
      true,
    ],
    ["the old order is back, edited", "a remove auth() b", "a auth() remove b", "a c remove auth(user) b", true],
    ["the new order stays, edited", "a remove auth() b", "a auth() remove b", "a auth(user) remove b", false],
    ["both sides are kept", "wrong", "right", "right wrong extra", true],
    ["both sides are kept, and theirs is edited", "x_=_raw(y)", "x_=_safe(y)", "x_=_safe(y) x_=_raw(y,_z)", true],
    ["an added line is gone", "a b", "a check b", "a b2", true],
    ["the neighbours of a new line have changed", "a wrong b", "a right b", "a2 right extra b2", false],
    ["the neighbours of a deleted line have changed", `a ${DEBUG} b`, "a b", "a2 extra b2", false],
    ["a line like the new one is added", "x_=_raw(y,_z)", "x_=_safe(y,_z)", "x_=_safe(y,_z) w_=_safe(y,_z)", false],
    ["a doubled line is still single", "a pay pay b", "a pay b", "a2 pay b2", false],
    ["the fixed line has moved", "wrong a b c", "right a b c", "a b c right", false],
  ])("where %s", async (_, reviewed, fixed, resolved, isLost) => {
    const later = takeIn(how, code(reviewed, "new_end"), code(resolved, "new_end"));
    expect(await isLostAfter(code(reviewed), [code(fixed)], [later])).toBe(isLost);
  });

  test.each<[string, (Files | Step)[], (Files | Step)[]]>([
    ["main adds the deleted line elsewhere", [code("a")], [takeIn(how, code(`a ${DEBUG}`, DEBUG))]],
    ["main renames the file", [code("a")], [takeIn(how, { "app.js": null, "b.js": lines(`a ${DEBUG}`, "new") })]],
    ["the fix renames the file", [{ "app.js": null, "b.js": lines("a") }], [takeIn(how, code(`a ${DEBUG}`, "new"))]],
    [
      "main changes a line both before and after the fix",
      [takeIn(how, code(`a ${DEBUG}`, "v2")), code("a", "v2")],
      [takeIn(how, code(`a ${DEBUG}`, "v3"))],
    ],
    [
      "an unrelated change from before the fix is undone",
      [code(`a ${DEBUG}`, "log end"), code("a", "log end")],
      [code("a"), takeIn(how, { "other.js": "1\n" })],
    ],
  ])("a fix is kept if %s", async (_, fix, later) => {
    expect(await isLostAfter(code(`a ${DEBUG}`), fix, later)).toBe(false);
  });

  const LOG = "console.log(password);";
  test.each([
    ["console.debug(password);", "console.debug(password);", true],
    ["logger.info(password);", "logger.info(password);", true],
    [`${LOG} db.save(password);`, "db.save(password);", false],
    [LOG, "db.save(password);", false],
  ])("where main has %s for a deleted short line, and %s is kept", async (theirs, resolved, isLost) => {
    const later = takeIn(how, code(`a ${theirs} b`, "new"), code(`a ${resolved} b`, "new"));
    expect(await isLostAfter(code(`a ${LOG} b`), [code("a b")], [later])).toBe(isLost);
  });

  test.each<[string, string, Files, boolean]>([
    ["edited", "a", { "app.js": lines("wrong", "new"), "b.js": null }, true],
    ["beside the new one", "a", { "app.js": lines("wrong", "new"), "b.js": lines("a") }, true],
    ["edited, after a mere rename", "wrong", { "app.js": lines("wrong", "new"), "b.js": null }, true],
    ["beside the new one, after a mere rename", "wrong", { ...code("wrong", "new"), "b.js": lines("wrong") }, true],
    ["with the fixed lines", "a", { "app.js": lines("a", "new"), "b.js": null }, false],
    ["for another file", "a", { "app.js": "export * from './b.js';\n" }, false],
  ])("where a file's old name is back, %s", async (_, fixed, resolved, isLost) => {
    const later = takeIn(how, code("wrong", "new"), resolved);
    expect(await isLostAfter(code("wrong"), [{ "app.js": null, "b.js": lines(fixed) }], [later])).toBe(isLost);
  });

  const lib = (words: string, last?: string) => ({ "lib.js": lines(words, last) });
  test.each<[string, (Files | Step)[], boolean]>([
    ["a conflict", [takeIn(how, lib("raw b2"), lib("raw b2"))], true],
    ["a plain commit", [lib("raw b"), takeIn(how, lib("raw b", "new"))], false],
  ])("where %s undoes an earlier commit, away from the finding", async (_, later, isLost) => {
    expect(await isLostAfter({ ...code("a"), ...lib("raw b") }, [lib("safe b"), code("a2")], later)).toBe(isLost);
  });

  test("a reverted fix stays lost when main has edited the faulty line", async () => {
    const [faulty, theirs] = [code("x_=_raw(y)"), code("x_=_raw(y,_z)")];
    const later = [faulty, takeIn(how, theirs, how === "merge" ? undefined : theirs)];
    expect(await isLostAfter(faulty, [code("x_=_safe(y)")], later)).toBe(true);
  });

  test("a fix is lost although a later commit was named for it", async () => {
    const later = takeIn(how, code("a", "theirs"), code("a", "theirs"));
    expect(await isLostAfter(code("a"), [code("a", "right"), { "test.js": "1\n" }], [later])).toBe(true);
  });
});

const TESTED = { ...code("right"), "bug.js": "test\n" };

test.each<[string, Files[], (Files | Step)[], boolean]>([
  ["the fix's test is renamed", [TESTED], [{ "bug.js": null, "app.test.js": "test\n" }], false],
  ["the fix's test is folded into another", [TESTED], [{ "bug.js": null, "more.js": "1\n2\n3\n4\ntest\n" }], false],
  ["an unrelated change is undone", [{ "more.js": "2\n" }, code("right")], [{ "more.js": "1\n" }], false],
  ["a rework is followed by a clean merge", [TESTED], [code("tidy"), takeIn("merge", code("wrong", "new"))], false],
  ["the first of two commits is undone", [code("right"), { "bug.js": "test\n" }], [code("wrong")], true],
  ["all but the fix's test is undone", [{ "more.js": "2\n" }, { "a.test.js": "test\n" }], [{ "more.js": "1\n" }], true],
  ["the one file that the fix added is deleted", [{ "guard.js": "check\n" }], [{ "guard.js": null }], true],
  ["a file that the fix deleted is back", [{ "app.js": null }], [code("wrong")], true],
])("in plain commits, %s", async (_, fix, later, isLost) => {
  expect(await isLostAfter(code("wrong"), fix, later)).toBe(isLost);
});

test.each([
  ["auth(user) remove", false],
  ["may(user) remove", false],
  ["remove auth()", true],
])("two swapped lines become %s in a plain commit", async (later, isLost) => {
  expect(await isLostAfter(code("remove auth()"), [code("auth() remove")], [code(later)])).toBe(isLost);
});

test("the fix of a test is kept when an unrelated change to the code is undone", async () => {
  const fix: Files[] = [{ "more.js": "2\n" }, { "a.test.js": "right\n" }];
  expect(await isLostAfter({ "a.test.js": "wrong\n" }, fix, [{ "more.js": "1\n" }], "a.test.js")).toBe(false);
});
