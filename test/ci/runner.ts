import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import type { Finished } from "../helpers/executable.ts";
import type { Project } from "../helpers/project.ts";
import { TOKEN } from "../report/github-stand-in.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

interface Action {
  inputs: Record<string, { default?: string }>;
  runs: { steps: { run: string; env?: Record<string, string> }[] };
}

export interface Job {
  /** Where the API is. */
  github: { url: string };
  event: object;
  inputs?: Record<string, string>;
  /** More of the runner's variables. */
  env?: Record<string, string>;
}

/** The event of a pull request, from the author's head. */
export function pullRequestOf(
  author: Project,
  { ref = "feature", from = "acme/shop", into = "main", number = 7 } = {},
) {
  const head = { sha: author.git("rev-parse", "HEAD"), ref, repo: { full_name: from } };
  return { number, pull_request: { number, head, base: { ref: into, repo: { full_name: "acme/shop" } } } };
}

function readYaml<T>(file: string): T {
  return parse(fs.readFileSync(path.join(ROOT, file), "utf8"));
}

export function runScript(checkout: Project, script: string, variables: Record<string, string>): Promise<Finished> {
  const options = { cwd: checkout.root, env: { ...checkout.env, ...variables } };
  return new Promise((resolve) => {
    const child = execFile(
      "bash",
      ["--noprofile", "--norc", "-eo", "pipefail", "-c", script],
      options,
      (_, stdout, stderr) => resolve({ exitCode: child.exitCode, stdout, stderr }),
    );
  });
}

/** Runs the steps of action.yml in a checkout, with the variables and files that GitHub's runner provides. */
export async function runAction(checkout: Project, { github, event, inputs = {}, env: more }: Job) {
  const action = readYaml<Action>("action.yml");
  const temp = fs.mkdtempSync(checkout.outside("runner-"));
  const [eventFile = "", output = "", summary = ""] = ["event", "output", "summary"].map((name) =>
    path.join(temp, name),
  );
  checkout.write({ [eventFile]: JSON.stringify(event), [output]: "", [summary]: "" });
  const variables = {
    CI: "true",
    GITHUB_ACTIONS: "true",
    GITHUB_ACTION_PATH: ROOT,
    GITHUB_API_URL: github.url,
    GITHUB_EVENT_PATH: eventFile,
    GITHUB_OUTPUT: output,
    GITHUB_REPOSITORY: "acme/shop",
    GITHUB_STEP_SUMMARY: summary,
    GITHUB_WORKSPACE: checkout.root,
    RUNNER_TEMP: temp,
    ...more,
  };
  const expand = (text: string): string =>
    text.replace(/\$\{\{ (.*?) \}\}/g, (_, expression: string) => {
      if (expression === "github.token") return TOKEN;
      const name = expression.replace("inputs.", "");
      if (!action.inputs[name]) throw new Error(`action.yml uses ${expression}, which is no input.`);
      return inputs[name] ?? expand(action.inputs[name].default ?? "");
    });
  let log = "";
  let exitCode: number | null = 0;
  for (const { run, env = {} } of action.runs.steps) {
    if (run.includes("${{")) throw new Error("action.yml puts an expression into a shell script.");
    if (exitCode !== 0) break;
    const own = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, expand(value)]));
    const step = await runScript(checkout, run, { ...variables, ...own });
    log += step.stdout + step.stderr;
    exitCode = step.exitCode;
  }
  return { exitCode, log, output: checkout.read(output), summary: checkout.read(summary) };
}
