import { expect, test } from "vitest";
import { loadProject } from "../../src/config/load-project.ts";
import { openRepository } from "../../src/git/repository.ts";
import { guessCheckPaths } from "../../src/setup/ci/check-paths.ts";
import { matchGlobs } from "../../src/support/glob.ts";
import { makeProject } from "../helpers/project.ts";
import { initCi } from "./helpers.ts";

test.each([
  ["test/a.test.ts src/a.ts", "test/**"],
  ["crates/a/Cargo.toml crates/a/tests/b.rs tests/c.rs", "tests/** crates/a/tests/**"],
  ["a/b_test.go src/c.test.tsx spec/d_spec.rb", "**/*.test.tsx **/*_spec.rb **/*_test.go"],
  ["src/test/java/A.java core/pom.xml core/src/test/kotlin/B.kt", "src/test/** core/src/test/**"],
  ["django/test/client.py src/app/test/page.tsx src/test/runner.ts db/test_connection.py", ""],
  ["test/package.json test/index.js packages/test/package.json packages/test/index.js", ""],
  ["spec/api.md api.spec.json contest/a.js testing/a.go test", ""],
  ["vendor/a/go.mod vendor/a/test/b_test.go node_modules/c/d.test.js", ""],
])("the check paths of %s", (files, expected) => {
  expect(guessCheckPaths(files.split(" ")).join(" ")).toBe(expected);
});

test("the team's file loads, and its globs match just their folders, whatever those are called", async () => {
  const names = ['a"b', "[id]", "*", "back\\slash", "new\nline", "del\x7f", "%keys%", "$&", "päck 😀"];
  const files = names.flatMap((name) => [`${name}/package.json`, `${name}/test/a.js`]);
  const project = makeProject({ base: Object.fromEntries(files.map((file) => [file, ""])), change: null });
  project.write({ "tests/untracked.js": "" });
  await initCi(project);
  const { policy } = await loadProject(await openRepository(project.host));
  expect(policy).toMatchObject({ block_on: "major", require_appeal: true, caps: { count: "after-findings" } });
  expect([...files, "i/test/a.js", "tests/untracked.js"].filter(matchGlobs(policy.check_paths))).toEqual(
    names.map((name) => `${name}/test/a.js`),
  );
});
