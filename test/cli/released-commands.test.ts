import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import commandsOf01 from "../fixtures/released/commands-0.1.json";
import commandsOf02 from "../fixtures/released/commands-0.2.json";
import { startExecutable } from "../helpers/executable.ts";
import { makeMachine } from "../helpers/machine.ts";

// Each entry holds every positional and flag that the command had in that release, and the repeatable ones twice.
const RELEASES = { "0.1.0": commandsOf01, "0.2.0": commandsOf02 };

const entries = Object.entries(RELEASES).flatMap(([version, commands]) =>
  commands.map((entry) => ({ version, entry })),
);
// A command that has not changed is tried once, under the first release that had it so.
const cases = entries
  .filter(({ entry }, index) => entries.findIndex((each) => isDeepStrictEqual(each.entry, entry)) === index)
  .map(({ version, entry }) => ({ version, ...entry }));

test.each(cases)("$command accepts what it did in $version", async ({ command, arguments: args, choices }) => {
  const { home: cwd, env } = makeMachine();
  const [executable = "", ...words] = command.split(" ");
  const run = (...rest: string[]) => startExecutable(executable, [...words, ...rest], { cwd, env }).finished;

  // The parser names all that it does not know, so one unknown flag shows the rest accepted and keeps it from running.
  const { stderr } = await run(...args.split(" ").filter(Boolean), "--never-a-flag");
  expect(stderr.split("\n")[0]).toBe("error: Unknown argument: never-a-flag");

  const help = choices.length > 0 ? (await run("--help")).stdout : "";
  expect(choices.filter((choice) => !help.includes(`"${choice}"`))).toEqual([]);
});
