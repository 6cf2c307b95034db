import type { Host } from "../../support/host.ts";
import { asObject, type JsonObject } from "../../support/json.ts";
import { unless } from "../http/forge-error.ts";
import { callGitHub, type GitHub } from "./api.ts";

// Gitea gives its users no type, and writes as this one for a workflow.
const GITEA_ACTIONS_ID = -2;

/** Anyone can paste one of our marks, and could then edit what we wrote. So a person's comment is ours only if the token is theirs. */
export async function keepOwn(github: GitHub, marked: readonly JsonObject[], host: Host): Promise<JsonObject[]> {
  // A workflow's own token belongs to no user, and GitHub refuses it this question.
  // Gitea's users have no type, so there it is always asked.
  const viewer = marked.some(({ user }) => asObject(user).type !== "Bot")
    ? await callGitHub(github, { method: "GET", path: "/user" }, host).catch(unless("forbidden", "missing"))
    : undefined;
  const login = asObject(viewer?.data).login;
  return marked.filter((comment) => (login ? asObject(comment.user).login === login : !isPersonal(comment)));
}

/** For what must not be posted twice: what the workflow wrote stays ours when the team changes to a person's token. */
export async function keepOwnOrWorkflows(
  github: GitHub,
  marked: readonly JsonObject[],
  host: Host,
): Promise<JsonObject[]> {
  const own = new Set(await keepOwn(github, marked, host));
  return marked.filter((comment) => own.has(comment) || !isPersonal(comment));
}

function isPersonal({ user }: JsonObject): boolean {
  const { type, id } = asObject(user);
  return type !== "Bot" && id !== GITEA_ACTIONS_ID;
}
