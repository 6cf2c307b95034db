import fs from "node:fs";
import { expect, test } from "vitest";
import type { TickOutput } from "../../../src/formats/schemas/watch.ts";
import { isWorthALine } from "../../../src/loops/watch/resident.ts";
import { type Desk, makeDesk } from "./desk.ts";

/** Writes a file at the time that the desk's clock shows. */
function write(desk: Desk, file: string, text: string): void {
  desk.project.write({ [file]: text });
  fs.utimesSync(desk.project.path(file), desk.now(), desk.now());
}

/** A watcher's wakes, 100 s apart, each `age` seconds after a program has written a file. */
async function wakeAmidNoise(desk: Desk, wakes: number, age: number, name = () => "out.log"): Promise<TickOutput[]> {
  const outputs: TickOutput[] = [];
  while (outputs.length < wakes) {
    desk.advance(100 - age);
    write(desk, name(), `noise ${desk.now()}\n`);
    desk.advance(age);
    outputs.push(await desk.tick({ isResident: true }));
  }
  return outputs;
}

const namings = (outputs: TickOutput[]) => outputs.flatMap(({ notes }) => notes).filter((note) => /out.log/.test(note));

test("a busy log holds up an edit once, is named once, and is reviewed only when it rests", async () => {
  const desk = makeDesk({}, "");
  write(desk, "a.js", "one\n");
  const first = await wakeAmidNoise(desk, 6, 2);
  expect(first.at(-1)).toMatchObject({ action: "reviewed", set_aside: ["out.log"] });
  expect(desk.shown).toEqual(["+one"]);
  const idle = await wakeAmidNoise(desk, 3, 2);
  expect(idle.map(({ action }) => action)).toEqual(["quiet", "quiet", "quiet"]);
  write(desk, "a.js", "two\n");
  const second = await wakeAmidNoise(desk, 1, 2);
  expect(desk.shown).toEqual(["-one", "+two"]);
  expect(desk.packets.join()).not.toContain("out.log");

  desk.advance(240);
  expect(await desk.tick()).toMatchObject({ action: "reviewed", set_aside: undefined });
  expect(desk.shown).toEqual([expect.stringContaining("+noise")]);
  const again = await wakeAmidNoise(desk, 1, 2);
  expect(again).toMatchObject([{ action: "quiet", set_aside: ["out.log"] }]);
  expect(namings([...first, ...idle, ...second, ...again])).toHaveLength(1);
});

test("a heartbeat that is slower than debounce stops being paid for", async () => {
  const desk = makeDesk({}, "debounce=5s");
  expect(namings(await wakeAmidNoise(desk, 4, 19))).toHaveLength(1);
  const paid = desk.packets.length;
  expect(namings(await wakeAmidNoise(desk, 4, 19))).toEqual([]);
  expect(desk.packets).toHaveLength(paid);
});

test("an edit is reviewed within the longest wait although new files keep appearing", async () => {
  const desk = makeDesk({}, "");
  write(desk, "a.js", "one\n");
  const outputs = await wakeAmidNoise(desk, 7, 2, () => `${desk.now()}.log`);
  expect(outputs.map(({ action }) => action).slice(4)).toEqual(["deferred", "reviewed", "deferred"]);
  expect(desk.shown).toContain("+one");
});

test("a file that is edited with pauses is never set aside", async () => {
  const desk = makeDesk({}, "active=1m");
  const outputs = await wakeAmidNoise(desk, 6, 95, () => "a.js");
  expect(outputs.map(({ action }) => action)).toEqual(Array(6).fill("reviewed"));
});

test("an ignored path is in no review: of edits, under risk, of commits, or asked for", async () => {
  const desk = makeDesk({}, "debounce=0 ignore=*.snap,gen risk=gen");
  const { project } = desk;
  project.write({ "deep/a.snap": "NOISE\n", "gen/b.js": "NOISE\n" });
  expect(await desk.tick()).toMatchObject({ action: "quiet" });
  project.write({ "a.js": "one\n" });
  expect(await desk.tick()).toMatchObject({ action: "reviewed", trigger: "edit" });
  await desk.jarvis("once", "ignore=*.snap,gen");
  project.commit();
  expect(await desk.tick()).toMatchObject({ action: "reviewed", trigger: "commit" });
  project.commit({ "gen/b.js": "MORE NOISE\n" });
  expect(await desk.tick()).toMatchObject({ action: "quiet" });
  expect(desk.packets.map((packet) => [packet.includes("+one"), packet.includes("NOISE")])).toEqual(
    Array(3).fill([true, false]),
  );
});

test("a watcher says once that a review waits, however often it is put off", async () => {
  const outputs = await wakeAmidNoise(makeDesk({}, ""), 3, 2);
  expect(outputs.map((output, index) => isWorthALine(output, outputs[index - 1], true))).toEqual([true, false, false]);
});
