import type { Argv } from "yargs";
import { UsageError } from "../support/errors.ts";
import type { Context } from "./context.ts";
import { EXIT_CODES } from "./exit-codes.ts";

type Action = (context: Context) => Promise<number>;

export interface Command {
  name: string;
  /** Adds the command to a parser, which calls `choose` if the command line selects it. */
  register(parser: Argv, choose: (action: Action) => void): void;
}

interface Definition<Arguments> {
  /** The name and positionals in yargs's notation, such as `waive <round> <reviewer>`. */
  usage: string;
  /** False hides the command from help. */
  summary: string | false;
  examples?: [command: string, meaning: string][];
  options(parser: Argv): Argv<Arguments>;
  /** Returns the exit code, or nothing for success. */
  run(args: Arguments, context: Context): Promise<number> | Promise<void>;
}

export function defineCommand<Arguments>(definition: Definition<Arguments>): Command {
  const { usage, summary, examples = [], options, run } = definition;
  const [name = usage] = usage.split(" ");
  return {
    name,
    register(parser, choose) {
      parser.command({
        command: usage,
        describe: summary,
        builder: (builder) => options(builder).example(examples),
        handler(args) {
          // Even in strict mode, yargs drops the words after `--`.
          const dropped = name !== "$0" && args._.at(-1) !== name;
          if (dropped) throw new UsageError(`Unknown argument: ${args._.at(-1)}`, { hint: 'Leave out the "--".' });
          choose(async (context) => (await run(args as Arguments, context)) ?? EXIT_CODES.ok);
        },
      });
    },
  };
}

/** A command that holds others, such as `spar jeffy`. */
export function defineCommandGroup(name: string, summary: string, commands: readonly Command[]): Command {
  return {
    name,
    register(parser, choose) {
      parser.command(name, summary, (builder) => {
        for (const command of commands) command.register(builder, choose);
      });
    },
  };
}
