import fs from "node:fs";
import { expect, test } from "vitest";
import { Loop } from "./harness.ts";

const MEET = "touch AC-1.txt";

test("a run stops before a vote or a round that does not fit whole, and resumes without paying twice", async () => {
  const loop = new Loop({ steps: [MEET] });
  const limited = (max_calls: number) => ({ options: { max_calls } });

  expect(await loop.run(limited(3))).toMatchObject({ outcome: "stopped", ending: "budget", calls: 1 });
  expect(loop.reviews).toEqual([]);
  expect(await loop.resume()).toMatchObject({ ending: "budget", calls: 1 });

  const beforeRound = await loop.resume(limited(6));
  expect(beforeRound).toMatchObject({ calls: 4, details: ["The next step takes 3 calls, with 4 of 6 spent."] });
  expect(beforeRound.next[0]?.argv).toContain("--max-calls");
  expect(loop.state.rounds_left).toBe(3);

  expect(await loop.resume(limited(7))).toMatchObject({ outcome: "done", calls: 7, calls_of_unknown_cost: 7 });
  expect(loop.prompts).toHaveLength(1);
  expect(loop.reviews).toEqual(["a AC-1", "a final", "b AC-1", "b final", "c AC-1", "c final"]);
  expect(loop.announcements).toContain("Spent: 4 of 6 calls, cost unknown.");
});

test("a fallback that does not fit is left out, and the votes beside it are kept", async () => {
  const loop = new Loop({ steps: [MEET] });
  const { project, reviewers, implementer } = loop;
  const binary = project.outside("limited");
  fs.writeFileSync(binary, "#!/bin/sh\necho 'You have hit your usage limit.' >&2; exit 1\n", { mode: 0o755 });
  const limited = { name: "c", preset: "claude", binary, fallback_model: "smaller" };
  project.configure({ reviewers: [...reviewers.slice(0, 2), limited], implementers: [implementer] });

  // The vote takes four calls with the fallback, and the final round has room for three.
  expect(await loop.run({ options: { max_calls: 8 } })).toMatchObject({ ending: "budget", calls: 8 });
  // The gate stays degraded, as this c is another program than the one that it missed.
  project.configure({ reviewers, implementers: [implementer] });

  expect(await loop.resume({ options: { max_calls: 9 } })).toMatchObject({ ending: "done", calls: 9 });
  expect(loop.reviews.filter((each) => each.endsWith("final"))).toEqual(["a final", "b final", "c final"]);
});

test("of parallel tasks only those that fit are started, and they are not built again", async () => {
  const split = `echo '{"tasks":["one","two","three"]}'`;
  const loop = new Loop({ steps: [] });
  const script = `if [ -e "$CONTROL/split" ]; then echo x >> "$CONTROL/built"; ${MEET}; else touch "$CONTROL/split"; ${split}; fi`;
  loop.project.configure({ reviewers: loop.reviewers, implementers: [loop.shellImplementer("builder", script)] });
  const built = () => loop.project.read(`${loop.control}/built`);

  expect(await loop.run({ options: { jobs: 3, max_calls: 3 } })).toMatchObject({ ending: "budget", calls: 3 });
  expect(built()).toBe("x\nx\n");
  expect(await loop.resume({ options: { max_calls: 10 } })).toMatchObject({ outcome: "done", calls: 10 });
  expect(built()).toBe("x\nx\nx\n");
});

test("each part of a large packet is a call, and none starts unless all fit", async () => {
  const large = `${MEET}; for name in u v w x y z; do printf '%09000d\\n' 0 > $name.js; done`;
  const loop = new Loop({ steps: [large], reviewer: { max_packet_bytes: 40_000, max_parts: 8 } });

  expect(await loop.run({ options: { max_calls: 5 } })).toMatchObject({ ending: "budget", calls: 1 });
  expect(loop.reviews).toEqual([]);
  const { calls } = await loop.resume({ options: { max_calls: 99 } });
  expect(loop.reviews.length).toBeGreaterThan(6);
  expect(calls).toBe(loop.reviews.length + 1);
});

test("a clean-up review that has completed is not paid for again, and still counts", async () => {
  const loop = new Loop({ reviewers: "ab", steps: ['echo "SLOP a,b: unused helper" > AC-1.txt', "echo > AC-1.txt"] });
  loop.set("quota-b-slop");
  expect(await loop.run({ deslop: true })).toMatchObject({ ending: "no-verifier" });
  loop.set("quota-b-slop", null);
  expect(await loop.resume()).toMatchObject({ outcome: "done", deslop: { status: "kept" } });
  // Of two reviewers, the first has two seats.
  expect(loop.reviews.filter((each) => each.endsWith("slop"))).toEqual(["a slop", "a slop", "b slop", "b slop"]);
});
