import { expect, test } from "vitest";
import released from "../fixtures/released/commands-0.1.json";
import { startExecutable } from "../helpers/executable.ts";
import { makeMachine } from "../helpers/machine.ts";

// Each entry holds every positional and flag that the command had in 0.1.0, and the repeatable ones twice.
test.each(released)("$command accepts what it did in 0.1.0", async ({ command, arguments: args, choices }) => {
  const { home: cwd, env } = makeMachine();
  const [executable = "", ...words] = command.split(" ");
  const run = (...rest: string[]) => startExecutable(executable, [...words, ...rest], { cwd, env }).finished;

  // The parser names all that it does not know, so one unknown flag shows the rest accepted and keeps it from running.
  const { stderr } = await run(...args.split(" ").filter(Boolean), "--never-a-flag");
  expect(stderr.split("\n")[0]).toBe("error: Unknown argument: never-a-flag");

  const help = choices.length > 0 ? (await run("--help")).stdout : "";
  expect(choices.filter((choice) => !help.includes(`"${choice}"`))).toEqual([]);
});
