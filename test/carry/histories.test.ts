import fc from "fast-check";
import { expect, test } from "vitest";
import { makeTeam, push } from "../ci/team.ts";
import { gateOf, runRoundIn } from "../helpers/engine.ts";
import { FIXED, type Files, type Project } from "../helpers/project.ts";
import { amend, lines, onMain, POLICY, shownIn, squash, verifyElsewhere } from "./scene.ts";

const FILES = ["a.js", "b.js", "c.js", "yarn.lock"];
const edit = fc.record({
  file: fc.constantFrom(...FILES),
  line: fc.constantFrom(2, 5, 15, 27),
  isInsertion: fc.boolean(),
});
type Edit = typeof edit extends fc.Arbitrary<infer T> ? T : never;
const KINDS = ["commit", "amend", "reword", "squash", "rebase", "merge", "evil merge", "revert"] as const;
const history = fc.array(fc.record({ kind: fc.constantFrom(...KINDS), edit, isReviewed: fc.boolean() }), {
  minLength: 5,
  maxLength: 5,
});

function edited(project: Project, { file, line, isInsertion }: Edit, text: string): Files {
  return {
    [file]: project
      .read(file)
      .split("\n")
      .toSpliced(line, isInsertion ? 0 : 1, `  ${text}`)
      .join("\n"),
  };
}

function move(project: Project, kind: (typeof KINDS)[number], change: Edit, text: string): void {
  if (kind === "commit") project.commit(edited(project, change, text));
  else if (kind === "amend" || kind === "reword") amend(project, kind === "amend" ? edited(project, change, text) : {});
  else if (kind === "squash") squash(project);
  else if (kind === "revert") project.commit({ [change.file]: `${project.git("show", `main:${change.file}`)}\n` });
  else {
    project.git("switch", "--quiet", "main");
    onMain(project, edited(project, change, `main ${text}`));
    project.git("switch", "--quiet", "feature");
    project.git(kind === "rebase" ? "rebase" : "merge", "--quiet", "-Xtheirs", "main");
    if (kind === "evil merge") amend(project, edited(project, change, text));
  }
}

/** Each file's present change without line numbers and ids, by git alone. */
function presentChange(project: Project): Map<string, string> {
  const patches = project
    .git("diff", "main...HEAD")
    .split(/^diff --git a\//m)
    .slice(1);
  return new Map(
    patches.map((patch) => [patch.split(" ")[0] ?? "", patch.replace(/^index .*|^@@ .*? @@/gm, "").trimEnd()]),
  );
}

test("a complete gate has shown each file's present change or lists it, and a fresh clone agrees", async () => {
  const tally = { carried: 0, partial: 0, blocked: 0 };
  const property = fc.asyncProperty(history, async (moves) => {
    const base = Object.fromEntries(FILES.map((file) => [file, `top\n${lines(file)}`]));
    const change = Object.fromEntries(FILES.map((file) => [file, `top\n${lines(file, { 10: "  changed" })}`]));
    const team = makeTeam({ base: { ...base, [POLICY]: "caps.code = 9\n" }, change: { ...change, ...FIXED } });
    const { author } = team;
    // The changes that reviewers have seen: whole in a packet, or as a seen one and a packet with all that came since.
    const seen = new Set<string>();
    const seenAt = new Map<string, Map<string, string>>();
    async function review(): Promise<void> {
      const { name, round } = await runRoundIn(author);
      if (round.head !== author.git("rev-parse", "HEAD")) return;
      const [shown, present] = [shownIn(author.packet(name)), presentChange(author)];
      const before = round.base === author.git("merge-base", "main", "HEAD") ? undefined : seenAt.get(round.base);
      for (const [file, patch] of present) {
        const earlier = before?.get(file);
        if (shown.includes(file) && (earlier === undefined || seen.has(earlier))) seen.add(patch);
      }
      seenAt.set(round.head, present);
      if (round.carried_from) tally.partial++;
      await push(author);
    }
    await review();
    for (const [index, { kind, edit: change, isReviewed }] of moves.entries()) {
      move(author, kind, change, `step ${index}`);
      if (isReviewed) await review();
      const gate = await gateOf(author);
      expect((await verifyElsewhere(team)).state).toBe(gate.state);
      if (isReviewed) expect(gate.state).toBe("complete");
      if (gate.state !== "complete") tally.blocked++;
      if (gate.state !== "complete") continue;
      if (gate.last_reviewed_head !== gate.expect_head) tally.carried++;
      const listed = gate.not_reviewed?.map(({ path }) => path) ?? [];
      expect([...presentChange(author)].filter(([file, patch]) => !seen.has(patch) && !listed.includes(file))).toEqual(
        [],
      );
    }
  });
  await fc.assert(property, { numRuns: Number(process.env.SPAR_TEST_HISTORIES ?? 6), endOnFailure: true });
  expect(Math.min(...Object.values(tally)), JSON.stringify(tally)).toBeGreaterThan(1);
});
