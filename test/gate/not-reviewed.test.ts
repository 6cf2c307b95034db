import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readCheckedStatus } from "../../src/cli/spar/status.ts";
import type { Round } from "../../src/formats/schemas/round.ts";
import { editJson, verify } from "../ci/team.ts";
import { lfsPointer, linesOf, noise, picture, utf16 } from "../helpers/contents.ts";
import { gateOf, runRoundIn } from "../helpers/engine.ts";
import { FIXED, type Files, makeProject, type Project } from "../helpers/project.ts";
import { reviewResult } from "../helpers/reviewers.ts";

const CONFIG = ".jaekit/spar.toml";
const TERMS = 'exclude = ["vendor/"]\ncaps.code = 9\n';
const requiring = (...globs: string[]) => ({ [CONFIG]: `${TERMS}require_reviewed = ${JSON.stringify(globs)}\n` });

/** With a reviewer that starts faster than the usual one, because these tests hold many rounds. */
function projectWith(base: Files, change: Files | null): Project {
  const script = `printf '${JSON.stringify(reviewResult("%s"))}' "$(sed -n 's/^- Head commit: \\([0-9a-f]*\\).*/\\1/p' "$0")"`;
  return makeProject({
    base: { [CONFIG]: TERMS, ...base },
    change: change && { ...FIXED, ...change },
    reviewers: [{ name: "a", preset: "command", required: true, argv: ["/bin/sh", "-c", script, "{prompt}"] }],
  });
}

/** Commits the files beside a change that is shown, holds a round, and returns its packet. */
async function reviewNext(project: Project, files: Files): Promise<string> {
  project.commit({ ...files, "app.js": `${project.read("app.js")}more;\n` });
  return project.packet((await runRoundIn(project)).folder);
}

async function listed(project: Project): Promise<string[] | undefined> {
  return (await gateOf(project)).not_reviewed?.map(({ path }) => path).sort();
}

async function states(project: Project): Promise<string[]> {
  const views = [gateOf(project), readCheckedStatus({}, project.host), verify(project, { base: "main" })];
  return (await Promise.all(views)).map(({ state }) => state);
}

async function nextCommand(project: Project): Promise<string[]> {
  return (await readCheckedStatus({}, project.host)).next[0]?.argv ?? [];
}

function asRecordedByFirstRelease(project: Project, folder: string): void {
  editJson<Round>(project, `${folder}/round.json`, (round) => {
    round.not_reviewed = undefined;
    round.config.require_reviewed = undefined;
  });
}

test("a file that was left out is followed through moves, and drops out once it is shown, gone or restored", async () => {
  const [a, b, c] = [linesOf("a"), linesOf("b"), linesOf("c")];
  const project = projectWith(
    { "yarn.lock": "one\n" },
    { "vendor/a.js": a, "vendor/b.js": b, "vendor/c.js": c, "logo.png": picture("a"), "yarn.lock": "two\n" },
  );
  await runRoundIn(project);
  const packet = await reviewNext(project, {
    ...{ "vendor/a.js": null, "vendor/b.js": null, "vendor/c.js": null, "logo.png": null },
    ...{ "src/a.js": a, "vendor/moved.js": b, "icon.png": picture("a"), "yarn.lock": "one\n" },
  });
  expect(packet).toContain("+line 0 of a;");
  expect(await listed(project)).toEqual(["icon.png", "vendor/moved.js"]);
  expect(await runRoundIn(project)).toMatchObject({ name: "02-fixes" });
});

test("a file cannot be deleted unseen by way of an excluded folder", async () => {
  const project = projectWith({ "guard.js": linesOf("a") }, { "guard.js": null, "vendor/guard.js": linesOf("a") });
  await runRoundIn(project);
  await reviewNext(project, { "vendor/guard.js": null });
  expect(await listed(project)).toEqual(["guard.js"]);
});

test("a file stays listed while only a later change of it was shown, until it is shown whole", async () => {
  const project = projectWith({}, { "vendor/a.js": linesOf("a") });
  await runRoundIn(project);
  project.commit({ "vendor/a.js": `${linesOf("a")}alone\n` });
  await runRoundIn(project);
  expect(await listed(project)).toEqual(["vendor/a.js"]);
  expect(await reviewNext(project, { [CONFIG]: "", "vendor/a.js": linesOf("a") })).toContain("+line 0 of a;");
  expect(await listed(project)).toEqual([]);
});

test("rounds of 0.1.0 are followed through moves too, and are not blocked for lacking the key", async () => {
  const project = projectWith(requiring("src/"), { "a.png": picture("a") });
  const first = await runRoundIn(project);
  project.commit({ "a.png": null, "b.png": picture("a") });
  for (const { folder } of [first, await runRoundIn(project)]) asRecordedByFirstRelease(project, folder);
  expect([await listed(project), await states(project)]).toEqual([["b.png"], ["complete", "complete", "complete"]]);
});

test("a branch cannot drop require_reviewed, and the suggested round shows the file", async () => {
  const project = projectWith(requiring("*.lock"), { [CONFIG]: TERMS, "yarn.lock": "left-pad\n" });
  await runRoundIn(project);
  expect(await states(project)).toEqual(["blocked", "blocked", "blocked"]);
  expect((await verify(project, { base: "main" })).reasons).toEqual([
    expect.stringMatching(/^"yarn.lock" is not reviewed \(lock-file\).*--policy-from main$/),
  ]);
  await project.ok(...(await nextCommand(project)).slice(1));
  expect(await states(project)).toEqual(["complete", "complete", "complete"]);
});

test("require_reviewed, set after a pinned round, blocks until the suggested round", async () => {
  const project = projectWith({}, { "vendor/a.js": "vendored\n" });
  await runRoundIn(project, { policyFrom: "main" });
  project.write(requiring("vendor/"));
  expect(await nextCommand(project)).toEqual(["spar", "run", "--stage", "candidate"]);
  await runRoundIn(project, { stage: "candidate" });
  expect(await gateOf(project)).toMatchObject({ state: "complete", not_reviewed: [] });
});

test("a required file that no packet can show blocks, and the suggested command takes it out", async () => {
  const project = projectWith(
    { ...requiring("src/"), "src/seed.sql": lfsPointer("a"), "old.png": picture("a") },
    { "src/seed.sql": lfsPointer("b"), "old.png": null, "src/[moved].png": picture("a"), "other.png": picture("b") },
  );
  project.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},src/module`);
  project.git("commit", "--quiet", "--message", "Add a submodule");
  await runRoundIn(project);
  expect(await states(project)).toEqual(["blocked", "blocked", "blocked"]);
  expect((await gateOf(project)).reasons).toHaveLength(3);
  project.git(...(await nextCommand(project)).slice(1));
  await reviewNext(project, {});
  expect([await listed(project), await states(project)]).toEqual([["other.png"], ["complete", "complete", "complete"]]);
});

test("narrowing require_reviewed on the base is the other way out", async () => {
  const project = projectWith(requiring("src/"), { "src/logo.png": picture("a") });
  await runRoundIn(project);
  project.git("switch", "--quiet", "main");
  project.commit(requiring("src/**/*.js"));
  project.git("switch", "--quiet", "feature");
  project.git("merge", "--quiet", "--no-edit", "main");
  await runRoundIn(project);
  expect(await states(project)).toEqual(["complete", "complete", "complete"]);
});

/** Each kind of content, made of words that occur nowhere else. */
const KINDS: Record<string, (words: readonly string[]) => Buffer | string> = {
  text: (words) => words.map(linesOf).join(""),
  nul: (words) => `\0${words.map(linesOf).join("")}`,
  latin1: (words) => Buffer.from(`\xa3${words.map(linesOf).join("")}`, "latin1"),
  utf16: (words) => utf16(words.map(linesOf).join("")),
  binary: (words) => picture(words.join()),
  lfs: (words) => lfsPointer(words.join()),
  data: (words) =>
    words.map((word) => `data:image/png;base64,${noise(word, 3000).toString("base64")}${word}\n`).join(""),
};
const place = fc
  .tuple(fc.constantFrom("src", "vendor"), fc.constantFrom(..."abcdefghijkl", "yarn.lock"))
  .map((names) => names.join("/"));
const kinds = fc.constantFrom("text", "text", ...Object.keys(KINDS));
const editsOf = (...actions: string[]) =>
  fc.array(fc.record({ action: fc.constantFrom(...actions), from: fc.nat(), to: place, kind: kinds }), {
    minLength: 8,
    maxLength: 12,
  });
// The first round fills the places, so that the later ones have something to move.
const chain = fc.tuple(
  editsOf("write"),
  editsOf("move", "extend"),
  editsOf("write", "extend", "move", "copy", "delete"),
);

test("over any chain of rounds, each new word is in a packet or its file is listed under its present path", async () => {
  const property = fc.asyncProperty(fc.noBias(chain), async (rounds) => {
    const files = new Map([["src/a", { kind: "text", words: ["old"] }]]);
    const project = projectWith({ "src/a": linesOf("old") }, {});
    let [packets, count] = ["", 0];
    for (const edits of rounds) {
      for (const { action, from, to, kind } of edits) {
        const [source = to, file = { kind, words: [] }] = [...files][from % files.size] ?? [];
        const word = `word${count++}x`;
        if (action === "move" || action === "delete") files.delete(source);
        if (action === "write") files.set(to, { kind, words: [word] });
        if (action === "extend") files.set(source, { ...file, words: [...file.words, word] });
        if (action === "move" || action === "copy") files.set(to, file);
      }
      for (const name of ["src", "vendor"]) fs.rmSync(project.path(name), { recursive: true, force: true });
      const contents = [...files].map(([name, { kind, words }]) => [name, KINDS[kind]?.(words)]);
      packets += await reviewNext(project, Object.fromEntries(contents));
      const names = (await listed(project)) ?? [];
      const unseen = [...files].filter(([, { words }]) =>
        words.some((word) => word !== "old" && !packets.includes(word)),
      );
      expect(names).toEqual(expect.arrayContaining(unseen.map(([name]) => name)));
      expect(names.filter((name) => !files.has(name) && name !== "src/a")).toEqual([]);
    }
  });
  // Shrinking would hold hundreds of rounds.
  await fc.assert(property, { seed: 14, numRuns: 5, endOnFailure: true });
});
