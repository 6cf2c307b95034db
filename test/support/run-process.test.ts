import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { makeMachine } from "../helpers/machine.ts";

test("waiting for a program holds on to nothing from one poll to the next", () => {
  const { folder, env } = makeMachine();
  // In a process of its own, where counting all promises is quick. Every timer fires at once, so polls are many.
  const script = `
    import { queryObjects } from "node:v8";
    import { runProcess } from "./src/support/run-process.ts";
    const [stop, counts, { setTimeout }] = [new AbortController(), [], globalThis];
    let polls = 0;
    globalThis.setTimeout = (fire) => {
      if (++polls === 10 || polls === 210) counts.push(queryObjects(Promise));
      if (polls === 210) stop.abort();
      return setTimeout(fire);
    };
    const file = "${folder}/output";
    await runProcess({ argv: ["sleep", "20"], cwd: "/", env: process.env, stdoutFile: file, stderrFile: file, timeoutSeconds: 60, signal: stop.signal });
    console.log(counts[1] - counts[0]);`;
  const { stdout } = spawnSync(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], {
    env,
    encoding: "utf8",
  });
  expect(Number.parseInt(stdout, 10)).toBeLessThan(20);
});
