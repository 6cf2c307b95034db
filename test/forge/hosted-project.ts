import fs from "node:fs";
import { vi } from "vitest";
import { asObject } from "../../src/support/json.ts";
import { runAction } from "../ci/runner.ts";
import { Project } from "../helpers/project.ts";
import { type Account, type Delivery, PATIENCE, startGitea } from "./gitea.ts";

export const REPO = "/repos/acme/shop";

/** The author's repository as acme/shop on a real Gitea, with a webhook. `reader` and `stranger` may not push. */
export async function hostProject(author: Project) {
  const gitea = await startGitea();
  const owner = await gitea.addAccount("acme");
  const ci = await gitea.addAccount("ci");
  const maintainer = await gitea.addAccount("maintainer");
  const reader = await gitea.addAccount("reader");
  const stranger = await gitea.addAccount("stranger");
  await gitea.call(owner, "POST /user/repos", { name: "shop", default_branch: "main" });
  for (const [{ login }, permission] of [
    // Gitea tells only an admin what another user may do.
    [ci, "admin"],
    [maintainer, "write"],
    [reader, "read"],
  ] as const)
    await gitea.call(owner, `PUT ${REPO}/collaborators/${login}`, { permission });
  await gitea.call(owner, `POST ${REPO}/hooks`, {
    type: "gitea",
    active: true,
    events: ["pull_request", "issue_comment"],
    config: { url: gitea.listenerUrl, content_type: "json" },
  });
  const cloneUrl = `${gitea.url}/acme/shop.git`;
  author.git("remote", "add", "origin", cloneUrl);
  author.git("config", "http.extraHeader", headerOf(maintainer));
  author.git("push", "--quiet", "--all", "origin");
  // Gitea takes a push in after it has answered it.
  await vi.waitUntil(async () => !(await gitea.call(owner, `GET ${REPO}`)).empty, PATIENCE);

  let jobs = 0;
  /** Runs action.yml in a new checkout: of the head for a pull request's event, else of the default branch. */
  function runJob({ name, event }: Delivery, inputs: Record<string, string>, { account = ci, attempt = 1 } = {}) {
    const checkout = new Project(author.machine, `job-${++jobs}`);
    const home = checkout.outside(`home-${jobs}`);
    fs.mkdirSync(home);
    Object.assign(checkout.env, { HOME: home, XDG_CONFIG_HOME: home });
    checkout.git("clone", "--quiet", "--template=", `--config=http.extraHeader=${headerOf(account)}`, cloneUrl, ".");
    if (name === "pull_request")
      checkout.git("switch", "--quiet", "--detach", String(asObject(asObject(event.pull_request).head).sha));
    const env = {
      GITHUB_EVENT_NAME: name,
      GITHUB_RUN_ATTEMPT: String(attempt),
      GITHUB_SERVER_URL: gitea.url,
      ...(inputs.mode === "review" && { SPAR_CONFIG: author.configFile }),
    };
    return runAction(checkout, {
      github: { url: gitea.apiUrl },
      event,
      inputs: { token: account.token, ...inputs },
      env,
    });
  }

  return {
    gitea,
    owner,
    ci,
    maintainer,
    reader,
    stranger,
    runJob,
    takePullEvent: (action: string) =>
      gitea.takeDelivery(({ name, event }) => name === "pull_request" && event.action === action),
    /** Comments on pull request 1, and returns the event that Gitea sends. */
    async comment(account: Account, body: string): Promise<Delivery> {
      const { id } = await gitea.call(account, `POST ${REPO}/issues/1/comments`, { body });
      return gitea.takeDelivery(({ event }) => asObject(event.comment).id === id);
    },
    async commentsBy({ login }: Account) {
      type Comments = { id: number; body: string; user: { login: string } }[];
      const comments = await gitea.call<Comments>(owner, `GET ${REPO}/issues/1/comments`);
      return comments.filter(({ user }) => user.login === login);
    },
    recordsTip: () => author.git("ls-remote", "origin", "refs/spar/*"),
  };
}

/** As actions/checkout leaves the job's token for git. */
function headerOf({ login, token }: Account): string {
  return `Authorization: Basic ${btoa(`${login}:${token}`)}`;
}
