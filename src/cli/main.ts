import yargs from "yargs";
import { errorCode, errorMessage, UsageError, UserError } from "../support/errors.ts";
import { VERSION } from "../support/version.ts";
import type { Command } from "./command.ts";
import { type Context, createContext, interruptionCode } from "./context.ts";
import { EXIT_CODES } from "./exit-codes.ts";
import { styled } from "./terminal.ts";

export interface Program {
  name: string;
  description: string;
  commands: readonly Command[];
  /** The last lines of its help. */
  epilogue?: string;
}

// Values stay text: `--base 1234567` is no number, and `--no-verify` no negation.
const PARSER_CONFIGURATION = {
  "parse-numbers": false,
  "parse-positional-numbers": false,
  "boolean-negation": false,
  "dot-notation": false,
  "camel-case-expansion": false,
  "greedy-arrays": false,
  "nargs-eats-options": true,
};

const HELP_WIDTH = 110;

const DISK_HINTS: Record<string, string> = {
  ENOSPC: "Free some disk space, then run the command again. Earlier records are unharmed.",
  EDQUOT: "Free some of your disk quota, then run the command again. Earlier records are unharmed.",
};

/** Runs one of the executables, and sets its exit code. */
export async function main(program: Program): Promise<void> {
  const context = createContext();
  const exitCode = await runProgram(program, context);
  process.exitCode = interruptionCode(context.host) ?? exitCode;
}

/** Runs the context's command line. An error is printed, and becomes the exit code. */
export function runProgram(program: Program, context: Context): Promise<number> {
  return dispatch(program, context).catch((error) => interruptionCode(context.host) ?? reportError(error, context));
}

async function dispatch({ name, description, commands, epilogue = "" }: Program, context: Context): Promise<number> {
  const chosen: { action?: (context: Context) => Promise<number> } = {};
  const parser = yargs([...context.argv])
    .scriptName(name)
    .usage(description)
    .epilogue(epilogue)
    .parserConfiguration(PARSER_CONFIGURATION)
    .detectLocale(false)
    .version(VERSION)
    .alias("help", "h")
    .wrap(helpWidth(context))
    .strict()
    .recommendCommands()
    .exitProcess(false)
    .check(refuseRepeatedOptions)
    .fail((message, error) => {
      if (error instanceof UserError) throw error;
      throw new UsageError(message ?? error.message, {
        hint: `See: ${[name, ...context.argv.slice(0, 1).filter((word) => isCommand(word, commands)), "--help"].join(" ")}`,
      });
    });
  for (const command of commands) command.register(parser, (action) => Object.assign(chosen, { action }));
  parser.command(
    "completion",
    "Print a script for bash or zsh that completes commands and flags",
    {},
    () => void parser.showCompletionScript(),
  );
  await parser.parseAsync();
  if (chosen.action) {
    const exitCode = await chosen.action(context);
    context.checkOutput();
    return exitCode;
  }
  if (context.argv.length > 0) return EXIT_CODES.ok;
  context.stderr.line(await parser.getHelp());
  return EXIT_CODES.usage;
}

/** yargs lays out a command's help on every run, in case it fails. Not wrapping it saves most of that time. */
function helpWidth({ argv, stdout }: Context): number | null {
  const mayShowHelp = argv.length === 0 || argv.some((word) => ["--help", "-h", "help"].includes(word));
  return mayShowHelp ? Math.min(stdout.isTerminal ? stdout.columns() : HELP_WIDTH, HELP_WIDTH) : null;
}

function isCommand(word: string, commands: readonly Command[]): boolean {
  return commands.some(({ name }) => name === word);
}

/** yargs turns an option that is given twice into a list, whatever its type. */
function refuseRepeatedOptions(args: Record<string, unknown>, options: object): true {
  const lists = "array" in options && Array.isArray(options.array) ? options.array : [];
  const repeated = Object.keys(args).find((key) => key !== "_" && Array.isArray(args[key]) && !lists.includes(key));
  if (repeated) throw new UsageError(`--${repeated} is given more than once.`, { hint: "Give it once." });
  return true;
}

function reportError(error: unknown, { stderr }: Context): number {
  const { message, hint, exitCode } = explainError(error);
  stderr.pin([]);
  stderr.line(styled("red", "error: "), message);
  if (hint) stderr.line(styled("cyan", "hint: "), hint);
  return exitCode;
}

function explainError(error: unknown): { message: string; hint?: string; exitCode: number } {
  const message = errorMessage(error);
  if (error instanceof UserError)
    return { message, hint: error.hint, exitCode: EXIT_CODES[error instanceof UsageError ? "usage" : "refused"] };
  if (error instanceof Error && "syscall" in error) {
    const hint =
      DISK_HINTS[errorCode(error) ?? ""] ?? "Check that path and its permissions, then run the command again.";
    return { message, hint, exitCode: EXIT_CODES.refused };
  }
  const hint = "This is a bug in spar. Please report it with the text above.";
  return { message: (error instanceof Error && error.stack) || message, hint, exitCode: EXIT_CODES.bug };
}
