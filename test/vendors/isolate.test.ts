import { expect, test } from "vitest";
import type { PersistReport } from "../../src/formats/schemas/persist.ts";
import { waitUntil } from "../helpers/executable.ts";
import { Loop } from "../loops/persist/harness.ts";
import { useVendor } from "./harness.ts";

test("the real claude ends an isolated run on its own branch, while the user edits and commits", async () => {
  const { project, reviewers, control } = new Loop({ steps: [] });
  project.configure({ reviewers, implementers: [{ preset: "claude" }] });
  const wait = `touch ${control}/working; until [ -e ${control}/edited ]; do sleep 0.1; done`;
  // It commits by itself, which must not pass for a move of the user's.
  const command = `${wait}; echo done > AC-1.txt; git add AC-1.txt; git commit -qm "By claude"`;
  await useVendor(project, "claude", [{ tool: "Bash", input: { command } }, { text: "Done." }]);

  const run = project.json<PersistReport>("persist", "--isolate", "--criteria", "SPEC.md", "--yes");
  await waitUntil(() => project.exists(`${control}/working`));
  const mine = project.commit({ "mine.txt": "committed\n" });
  project.write({ "app.js": "// unsaved\n", [`${control}/edited`]: "" });
  const { outcome, changed_files, isolation } = await run;

  expect({ outcome, changed_files }).toEqual({ outcome: "done", changed_files: ["AC-1.txt"] });
  expect(project.git("log", "--format=%s", `main..${isolation?.branch}`)).toBe("By claude");
  expect([project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")]).toEqual([mine, "M app.js"]);
  project.git("switch", "--quiet", `${isolation?.branch}`);
  expect((await project.gate()).state).toBe("complete");
});
