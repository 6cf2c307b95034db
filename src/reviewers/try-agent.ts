import path from "node:path";
import { makePrivateFolder, removeTree } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { withTempFolder } from "../support/temp-folder.ts";
import { type AgentProgram, type ConfinedAgent, withAgentProgram } from "./agent-program.ts";
import { writeInputs } from "./invocation.ts";
import { failureFromText } from "./refusal.ts";
import { schemaForReviewer, strictSchema } from "./result/schema.ts";
import type { AgentTask, ProbeResult, Vendor } from "./vendor.ts";

/** How far a vendor's CLI gets towards a review without asking a model. */
export interface AgentTrial {
  recipient: string;
  version?: string;
  /** Undefined if there is no way to tell. */
  isLoggedIn?: boolean;
  /** The first step that failed. `detail` goes on from the program's name. */
  obstacle?: Obstacle;
}

interface Obstacle {
  step: "start" | "login" | "flags" | "own-sandbox";
  detail: string;
  hint: string;
}

/** Tries the CLI with a review's own route, environment, sandbox and flags. Only agent-runner.ts calls this. */
export function tryAgent(confined: ConfinedAgent, vendor: Vendor, host: Host): Promise<AgentTrial> {
  return withTempFolder((temp) => {
    const task = emptyReview(confined, temp, host);
    for (const folder of [task.cwd, task.folder]) makePrivateFolder(folder);
    return withAgentProgram(confined, task, host, async (cli) => {
      const { program } = confined;
      const { recipient } = cli.route;
      const started = await cli.probe([program, "--version"]);
      if (!started.succeeded) {
        const detail = `--version failed: ${complaintIn(started)}`;
        return { recipient, obstacle: { step: "start", detail, hint: "Reinstall it." } };
      }
      if (vendor.versionSays && !started.output.includes(vendor.versionSays)) {
        const detail = `is another program than ${vendor.versionSays}`;
        return { recipient, obstacle: { step: "start", detail, hint: 'Install that, and give its path as "binary".' } };
      }
      const login = await tryLogin(cli, program, vendor, host);
      const obstacle =
        login.obstacle ??
        (await tryFlags(cli, program, vendor, task)) ??
        (await tryOwnSandbox(cli, program, vendor, task));
      return {
        recipient,
        version: /\d+\.\d+([\w.-]*\w)?/.exec(started.output)?.[0],
        isLoggedIn: login.isLoggedIn,
        obstacle,
      };
    });
  });
}

/** Runs an empty command in the CLI's own sandbox, if it has one. */
export async function tryOwnSandbox(
  cli: AgentProgram,
  program: string,
  { ownSandboxProbe }: Vendor,
  task: AgentTask,
): Promise<Obstacle | undefined> {
  if (!ownSandboxProbe) return undefined;
  const state = path.join(task.folder, "sandbox-probe");
  makePrivateFolder(state);
  const { args, env } = ownSandboxProbe(state, cli.routeArguments);
  const result = await cli.probe([program, ...args], env).finally(() => removeTree(state));
  if (result.succeeded) return undefined;
  const hint = "On Linux it needs user namespaces, which this host or container may forbid.";
  return { step: "own-sandbox", detail: `can run no command in its own sandbox: ${complaintIn(result)}`, hint };
}

function emptyReview({ agent }: ConfinedAgent, temp: string, host: Host): AgentTask {
  return {
    access: "read",
    instruction: "",
    body: "",
    schema: strictSchema(schemaForReviewer({ hasStandpoint: false, verdictsOn: [] })),
    model: agent.model,
    effort: agent.effort,
    timeoutSeconds: agent.timeout_seconds,
    cwd: path.join(temp, "workspace"),
    folder: path.join(temp, "agent"),
    host,
  };
}

async function tryLogin(
  { route, routeArguments, probe }: AgentProgram,
  program: string,
  vendor: Vendor,
  { home }: Host,
): Promise<Pick<AgentTrial, "isLoggedIn" | "obstacle">> {
  const lacking = (detail: string, hint: string) => ({ obstacle: { step: "login", detail, hint } as const });
  if (route.keyCommand) {
    // The key itself is never printed.
    const script = 'key=$(eval "$SPAR_COMMAND" 2>/dev/null) && [ -n "$key" ]';
    const fetched = await probe(["/bin/sh", "-c", script], { SPAR_COMMAND: route.keyCommand });
    if (!fetched.succeeded)
      return lacking("gets no key from the command in its settings", 'Correct it, or list its variables in "env".');
    return { isLoggedIn: true };
  }
  if (route.ownKey?.missing) return lacking(`has no key: ${route.ownKey.missing} is not set`, "Export that variable.");
  if (route.ownKey) return { isLoggedIn: route.secrets?.some(Boolean) || undefined };
  const run = (args: readonly string[]) => probe([program, ...args]);
  const isLoggedIn = await vendor.isLoggedIn({ run, routeArguments, env: route.env, home });
  return isLoggedIn === false ? { obstacle: notLoggedIn(vendor) } : { isLoggedIn };
}

/** Starts a review without its prompt. A CLI that accepts the flags and settings stops at that. */
async function tryFlags(
  cli: AgentProgram,
  program: string,
  vendor: Vendor,
  task: AgentTask,
): Promise<Obstacle | undefined> {
  if (!vendor.emptyPromptError) return undefined;
  const invocation = vendor.invoke(task);
  writeInputs(task, invocation);
  for (let { args } = invocation; ; ) {
    const result = await cli.probe([program, ...args, ...cli.routeArguments], invocation.env);
    if (result.succeeded || vendor.emptyPromptError.test(result.output)) return undefined;
    const complaint = complaintIn(result);
    if (failureFromText(complaint).cause === "login") return notLoggedIn(vendor);
    const adapted = vendor.adaptArguments?.(args, result.output);
    const hint = "Update it, or correct the setting that it names.";
    if (!adapted) return { step: "flags", detail: `does not start with a review's flags: ${complaint}`, hint };
    args = adapted;
  }
}

function notLoggedIn({ loginHint }: Vendor): Obstacle {
  return { step: "login", detail: "is not logged in", hint: loginHint };
}

/** The line that names an error, since a page of usage may follow it. Failing that, the end of the output. */
function complaintIn({ output }: ProbeResult): string {
  return (/^(error|unknown|bwrap)\b.*/im.exec(output)?.[0] ?? output).slice(-400);
}
