import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { makeMachine } from "../helpers/machine.ts";
import { Project } from "../helpers/project.ts";

/** Our launcher and bundler around a program that prints a number. */
function makePackage(): Project {
  const made = new Project(makeMachine(), "package");
  for (const name of ["bin", "build", "package.json"])
    fs.cpSync(new URL(`../../${name}`, import.meta.url), made.path(name), { recursive: true });
  fs.symlinkSync(fs.realpathSync(new URL("../../node_modules", import.meta.url)), made.path("node_modules"));
  made.write({
    "src/cli/entries/spar.ts": 'import { AGE } from "../age.ts";\nconsole.log(AGE);\n',
    "src/cli/age.ts": "export const AGE = 2;\n",
  });
  return made;
}

function launch({ root, env }: Project, folder = root): string {
  return execFileSync(process.execPath, [`${folder}/bin/spar.cjs`], { env }).toString();
}

test("the launcher bundles once, and again when git has replaced a source", () => {
  const clone = makePackage();
  const bundleId = () => fs.statSync(clone.path("dist/spar.cjs")).ino;

  clone.git("init", "--quiet");
  clone.git("add", "src");
  clone.write({ "src/cli/age.ts": "export const AGE = 1;\n" });
  expect(launch(clone)).toBe("1\n");
  const first = bundleId();
  expect([launch(clone), bundleId()]).toEqual(["1\n", first]);
  clone.git("restore", "src/cli/age.ts");
  expect(launch(clone)).toBe("2\n");
});

test("an installed package is bundled again when its version changes", () => {
  const installed = makePackage();
  expect(launch(installed)).toBe("2\n");
  installed.write({ "src/cli/age.ts": "export const AGE = 3;\n", "package.json": '{"version": "99.0.0"}' });
  expect(launch(installed)).toBe("3\n");
});

test.each([
  ["an installed package", "-a"],
  ["an installed package", "-RP"],
  ["a clone", "-a"],
])("%s that was copied with cp %s starts where nothing can be bundled", (kind, flags) => {
  const original = makePackage();
  if (kind === "a clone") original.git("init", "--quiet");
  launch(original);
  // Without its dependencies it cannot bundle, just as on a read-only file system, which a test cannot mount.
  fs.rmSync(original.path("node_modules"));
  execFileSync("cp", [flags, original.root, original.outside("copy")], { env: original.env });
  expect(launch(original, original.outside("copy"))).toBe("2\n");
});
