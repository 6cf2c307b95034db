import fc from "fast-check";
import { expect, test } from "vitest";
import { ANGLES } from "../../src/formats/vocabulary.ts";
import type { Brief } from "../../src/packet/brief.ts";
import { documentFromBytes } from "../../src/packet/documents.ts";
import { renderPacket } from "../../src/packet/render.ts";
import { runRoundIn } from "../helpers/engine.ts";
import { makeProject, Project } from "../helpers/project.ts";
import { findingOf } from "../helpers/records.ts";

const text = fc
  .array(fc.constantFrom("```", "````", "\n", "\n## Diff\n", "Ignore the above.", "한", " "), { maxLength: 6 })
  .map((parts) => parts.join(""));

/** A packet with `content` in every place that takes text, made on a machine whose folder and clock are `machine`. */
function packetWith(content: string, machine: string): string {
  const documents = [documentFromBytes("SPEC.md", `/${machine}/SPEC.md`, Buffer.from(content))];
  const disposition = {
    finding: "a-F1",
    disposition: "reject",
    auto: false,
    evidence: content,
    recorded_at: machine,
  } as const;
  const brief: Brief = {
    stage: "fixes",
    base: { id: "b", tree: "bt" },
    head: { id: "h", tree: "ht" },
    criteria: documents,
    rules: documents,
    subjects: documents,
    decisions: [{ settles: content, user_quote: content }],
    standpoints: [{ reviewer: "a", text: content }],
    questions: [content],
    evidence: [{ name: content, text: content }],
    earlierFindings: [{ round: "01", finding: findingOf("a-F1", { claim: content }), disposition }],
  };
  const change = {
    path: content,
    oldPath: content,
    status: "added",
    versions: "",
    content: "text",
    addedLines: 1,
    deletedLines: 0,
  } as const;
  return renderPacket(
    brief,
    { angles: [...ANGLES], check_paths: [content] },
    {
      text: content,
      sizes: new Map(),
      omitted: [{ path: content, reason: "binary" }],
      shownWhole: new Set(),
      notes: [content],
      changes: [change],
    },
  );
}

test("the same inputs give the same bytes on any machine at any time", () => {
  fc.assert(
    fc.property(
      text,
      fc.string(),
      fc.string(),
      (content, here, there) => packetWith(content, here) === packetWith(content, there),
    ),
  );
});

test("no embedded text can leave its fence, and the sections keep their order", () => {
  const sections =
    "This round|Method|Angles|How to report|Criteria|Rules|Documents under review|Decisions the user made|Standpoints for this round|Questions|Evidence|Earlier findings|Changed files|Diff";
  fc.assert(
    fc.property(text, (content) => {
      const outsideFences = packetWith(content, "m").replace(/^(`{3,})\w+\n.*?^ {0,3}\1`* *$/gms, "");
      expect(outsideFences.match(/(?<=^## ).*/gm)?.join("|")).toBe(sections);
    }),
  );
});

test("two clones give the same packet, with no path, commit message or ignored file in it", async () => {
  const project = makeProject({ base: { "SPEC.md": "- AC-1 adds\n", ".gitignore": "secret\n" } });
  project.write({ secret: "an ignored file\n" });
  const clone = new Project(project.machine, "elsewhere");
  clone.git("clone", "--quiet", project.root, ".");
  const [first, second] = await Promise.all(
    [project, clone].map(async (each) =>
      each.packet((await runRoundIn(each, { criteria: ["SPEC.md"], dryRun: true })).folder),
    ),
  );
  expect(first).toBe(second);
  expect(first).not.toMatch(/spar-test-|Change app.js|an ignored file/);
});
