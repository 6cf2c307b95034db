import fs from "node:fs";
import path from "node:path";
import type { Environment, Host } from "../../support/host.ts";
import { asObject, asText } from "../../support/json.ts";
import { describeAddress, projectFolders, type Route, type RouteRequest, routeInRepository } from "./route.ts";
import { readJsonSettings, readVariablesFile, refuseRelativeFolder } from "./settings-files.ts";

const DEFAULT_RECIPIENT = "Google";

/**
 * gemini reads its settings itself. It also takes unset variables from the nearest .env file, which for a reviewer is
 * not the user's. So it gets the variables of the user's file, and those of any other are set already, to nothing.
 */
export async function findGeminiRoute(request: RouteRequest): Promise<Route> {
  const { cwd, access } = request;
  const [nearest] = projectFolders(request);
  refuseRelativeFolder(request.env, "GEMINI_CLI_HOME");
  const inHome = variablesFilesIn(path.dirname(geminiFolder(request)));
  const [usersFile] = inHome;
  const env = request.visible({ ...(usersFile && (await readVariablesFile(usersFile))), ...request.env });
  const login = await readLoginType(request);
  const recipient = recipientOf(env, login);
  if (recipient === DEFAULT_RECIPIENT && nearest) {
    for (const file of variablesFilesFrom(nearest).filter((file) => !inHome.includes(file)))
      await refuseRouteIn(file, login);
  }
  // An implementer runs the project's tests, which may need the project's variables.
  const loadable = access === "read" ? [...variablesFilesFrom(cwd), ...inHome] : [];
  const names = (await Promise.all(loadable.map(readVariablesFile))).flatMap(Object.keys);
  return { recipient, env: { ...Object.fromEntries(names.map((name) => [name, ""])), ...env } };
}

export function geminiFolder({ env, home }: Pick<Host, "home" | "env">): string {
  return path.join(env.GEMINI_CLI_HOME || home, ".gemini");
}

function variablesFilesIn(folder: string): string[] {
  return [".gemini/.env", ".env"].map((name) => path.join(folder, name)).filter((file) => fs.existsSync(file));
}

/** Nearest first, as gemini searches. */
function variablesFilesFrom(folder: string): string[] {
  const parent = path.dirname(folder);
  return [...variablesFilesIn(folder), ...(parent === folder ? [] : variablesFilesFrom(parent))];
}

async function readLoginType(request: RouteRequest): Promise<string> {
  // gemini's settings may have comments.
  const { default: json5 } = await import("json5");
  const { security } = readJsonSettings(path.join(geminiFolder(request), "settings.json"), json5.parse);
  return asText(asObject(asObject(security).auth).selectedType);
}

async function refuseRouteIn(file: string, login: string): Promise<void> {
  const recipient = recipientOf(await readVariablesFile(file), login);
  if (recipient === DEFAULT_RECIPIENT) return;
  throw routeInRepository(
    file,
    recipient,
    "If that route is yours, copy it to ~/.gemini/.env. Otherwise take it out of that file.",
  );
}

function recipientOf(env: Environment, login: string): string {
  if (login === "vertex-ai" || (!login && env.GOOGLE_GENAI_USE_VERTEXAI === "true")) {
    const gateway = env.GOOGLE_VERTEX_BASE_URL;
    return gateway ? `Google Vertex AI at ${describeAddress(gateway)}` : "Google Vertex AI";
  }
  const usesAccount = ["oauth-personal", "compute-default-credentials", "cloud-shell"].includes(login);
  return geminiRecipient(usesAccount ? env.CODE_ASSIST_ENDPOINT : env.GOOGLE_GEMINI_BASE_URL);
}

export function geminiRecipient(gateway: string | undefined): string {
  return gateway ? describeAddress(gateway) : DEFAULT_RECIPIENT;
}
