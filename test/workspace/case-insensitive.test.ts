import fs from "node:fs";
import { expect, test } from "vitest";
import { openRepository } from "../../src/git/repository.ts";
import { buildWorkspaces } from "../../src/workspace/build.ts";
import { findAltered } from "../../src/workspace/check.ts";
import { layOutWorkspace, readTrees } from "../../src/workspace/layout.ts";
import { makeProject } from "../helpers/project.ts";

test.skipIf(process.platform !== "linux").each([
  ["Lib", "lib"],
  ["caf\u00e9", "cafe\u0301"],
])("%s and %s, which the disk takes for one folder, are unchanged until someone edits them", async (one, other) => {
  const project = makeProject({ base: { [`${one}/x`]: "x", [`${other}/y`]: "y", "apart/z": "z" } });
  const repo = await openRepository(project.host);
  const files = layOutWorkspace(await readTrees(repo, { base: "main", head: "HEAD" }));
  const copy = { folder: project.outside("copy"), isPrivate: true, isKept: true };
  const head = `${copy.folder}/head`;
  // A link gives the folder its second name, as such a disk would.
  fs.mkdirSync(`${head}/${one}`, { recursive: true });
  fs.symlinkSync(one, `${head}/${other}`);
  await buildWorkspaces(repo, files, [copy], project.host.signal);
  expect(findAltered(copy, files)).toBeUndefined();

  project.write({ [`${head}/${other}/z`]: "z" });
  expect([`head/${one}`, `head/${other}`]).toContain(findAltered(copy, files));
  project.write({ [`${head}/${other}/z`]: null, [`${head}/${one}/y`]: null });
  project.write({ [`${head}/${one}/y`]: "!" });
  expect(findAltered(copy, files)).toBe(`head/${other}/y`);
});
