import { respondToComment } from "../../../src/ci/github/commands/respond.ts";
import { threadMarkOf } from "../../../src/ci/github/thread-mark.ts";
import type { Report } from "../../../src/formats/schemas/report.ts";
import type { Project, ProjectOptions } from "../../helpers/project.ts";
import { GitHubStandIn, type Reply, TOKEN } from "../../report/github-stand-in.ts";
import { makeTeam, pull, push, review, seriesOf, type Team, TWO_BUGS } from "../team.ts";

const REPO = "/repos/acme/shop";
const NOT_FOUND: Reply = [404, { message: "Not Found" }];
export const MAINTAINER = { login: "maintainer", type: "User" };

interface Posted {
  id: number;
  body: string;
  user: { login: string; type: string };
  in_reply_to_id?: number;
}

export interface Delivery {
  name: string;
  event: { action: string; comment: Posted & { html_url: string } };
}

/** Pull request 7 from `feature`, reviewed and pushed, on a stand-in that has the routes of `spar respond`. */
export class Forge {
  readonly team: Team;
  readonly github: GitHubStandIn;
  readonly job: Project;
  pulls: ReturnType<Forge["open"]>[] = [];
  inThreads: Posted[] = [];
  permissions: Record<string, string> = { maintainer: "write" };
  runs: object[];
  reruns: string[] = [];
  private deliveries = 0;

  static async start(options: ProjectOptions = {}): Promise<Forge> {
    const team = makeTeam({ change: TWO_BUGS, ...options });
    await review(team.author);
    await push(team.author);
    return new Forge(team, await GitHubStandIn.start());
  }

  private constructor(team: Team, github: GitHubStandIn) {
    this.team = team;
    this.github = github;
    this.job = team.clone("--branch=main", "--single-branch", "--no-local");
    this.open();
    this.runs = [this.run(1)];
    const found = (item: unknown): Reply => (item ? [200, item] : NOT_FOUND);
    github.on(`GET ${REPO}/pulls`, ({ query }) => github.page(this.pulls, query));
    github.on(`GET ${REPO}/pulls/(\\d+)`, ({ matched }) =>
      found(this.pulls.find(({ number }) => `${number}` === matched[0])),
    );
    github.on(`GET ${REPO}/collaborators/(.+)/permission`, ({ matched: [login = ""] }) => [
      200,
      { permission: this.permissions[login] ?? "read" },
    ]);
    github.on(`(GET|PATCH|DELETE) ${REPO}/(issues|pulls)/comments/(\\d+)`, ({ matched: [method, kind, id], body }) => {
      const list = kind === "issues" ? github.comments : this.inThreads;
      const comment = list.find((each) => `${each.id}` === id);
      if (comment && method === "DELETE") list.splice(list.indexOf(comment), 1);
      return found(comment && Object.assign(comment, body));
    });
    github.on(`GET ${REPO}/pulls/7/comments`, ({ query }) => github.page(this.inThreads, query));
    github.on(`POST ${REPO}/pulls/7/comments/(\\d+)/replies`, ({ matched, body }) => [
      201,
      this.addToThread(`${body.body}`, github.user, Number(matched[0])),
    ]);
    github.on(`GET ${REPO}/actions/workflows/spar.yml/runs`, () => [200, { workflow_runs: this.runs }]);
    this.answerReruns();
  }

  /** Opens or replaces a pull request, whose head is the author's. */
  open({ number = 7, from = "acme/shop", ref = "feature", base = "main", state = "open" } = {}): {
    number: number;
    state: string;
    head: object;
    base: object;
  } {
    const { author } = this.team;
    author.git("push", "--quiet", "--force", "origin", `HEAD:refs/pull/${number}/head`);
    const head = { ref, sha: author.git("rev-parse", "HEAD"), repo: { full_name: from } };
    const opened = {
      number,
      state,
      head,
      base: { ref: base, repo: { full_name: "acme/shop", default_branch: "main" } },
    };
    this.pulls = [...this.pulls.filter((each) => each.number !== number), opened];
    return opened;
  }

  run(id: number, fields: object = {}): object {
    const head_sha = this.team.author.git("rev-parse", "HEAD");
    return {
      id,
      status: "completed",
      head_sha,
      head_branch: "feature",
      head_repository: { full_name: "acme/shop" },
      ...fields,
    };
  }

  answerReruns(refusal?: Reply): void {
    this.github.on(`POST ${REPO}/actions/runs/(\\d+)/rerun`, ({ matched }) => {
      if (!refusal) this.reruns.push(...matched);
      return refusal ?? [201, {}];
    });
  }

  comment(body: string, user = MAINTAINER): Delivery {
    const comment = this.github.add(body, user);
    const html_url = `https://forge.example/acme/shop/pull/7#issuecomment-${comment.id}`;
    const event = { action: "created", issue: { number: 7, pull_request: {} }, comment: { ...comment, html_url } };
    return { name: "issue_comment", event };
  }

  /** Starts the thread of the group that has this claim. */
  async thread(claim: string, user = this.github.user): Promise<number> {
    const report: Report = JSON.parse((await this.team.author.ok("report", "--format=json")).stdout);
    const marks = report.groups
      .filter((group) => group.claim.includes(claim))
      .map((group) => threadMarkOf(report, group));
    return this.addToThread(`${marks[0]}\n${claim}`, user).id;
  }

  reply(thread: number, body: string): Delivery {
    const comment = this.addToThread(body, MAINTAINER, thread);
    const html_url = `https://forge.example/acme/shop/pull/7#discussion_r${comment.id}`;
    const event = { action: "created", pull_request: { number: 7 }, comment: { ...comment, html_url } };
    return { name: "pull_request_review_comment", event };
  }

  variablesOf({ name, event }: Delivery): Record<string, string> {
    const file = this.job.outside(`event-${++this.deliveries}.json`);
    this.job.write({ [file]: JSON.stringify(event) });
    return {
      GITHUB_EVENT_NAME: name,
      GITHUB_EVENT_PATH: file,
      GITHUB_API_URL: this.github.url,
      GITHUB_REPOSITORY: "acme/shop",
      GITHUB_TOKEN: TOKEN,
    };
  }

  deliver(delivery: Delivery, job = this.job) {
    const host = { ...job.host, env: { ...job.env, ...this.variablesOf(delivery) } };
    return respondToComment({ workflow: "spar.yml", patience: { tries: 2, seconds: 0 } }, host);
  }

  get answers(): string[] {
    return [...this.github.comments, ...this.inThreads]
      .map(({ body }) => body)
      .filter((body) => body.startsWith("<!-- spar-answer"));
  }

  /** What a command can change. */
  get effects() {
    return { refs: this.team.remote.git("for-each-ref", "refs/spar/"), reruns: [...this.reruns] };
  }

  async sharedSeries() {
    await pull(this.team.author);
    return seriesOf(this.team.author);
  }

  async ledger() {
    return (await this.sharedSeries()).rounds.flatMap(({ ledger }) => ledger);
  }

  private addToThread(body: string, user: Posted["user"], thread?: number): Posted {
    const comment = { id: 5000 + this.inThreads.length, body, user, in_reply_to_id: thread };
    this.inThreads.push(comment);
    return comment;
  }
}
