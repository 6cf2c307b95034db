import { asArray, asObject, type JsonObject } from "../../src/support/json.ts";
import type { Project } from "../helpers/project.ts";
import type { GitHubStandIn, Reply } from "./github-stand-in.ts";

const PULL = "/repos/acme/shop/pulls/7";
const NOT_IN_DIFF: Reply = [422, { message: "Line could not be resolved" }];

export interface ReviewComment extends JsonObject {
  id: number;
  body: string;
  html_url: string;
  user: { login: string; type: string };
  in_reply_to_id?: number;
}

/** The diff and the review threads of pull request 7, which takes the project's HEAD into main. */
export class ReviewRoutes {
  comments: ReviewComment[] = [];
  reviews = 0;
  /** The ids of the first comments of resolved threads. */
  resolved = new Set<number>();
  mayResolve = true;
  /** How many of the next mutations get a 502. */
  failingMutations = 0;
  /** Files that are listed with a patch, and take no comment all the same. */
  refusedPaths: string[] = [];
  private readonly github: GitHubStandIn;
  private readonly project: Project;

  constructor(github: GitHubStandIn, project: Project) {
    this.github = github;
    this.project = project;
    github.on(`GET ${PULL}`, () => [200, { number: 7, head: { sha: project.git("rev-parse", "HEAD") } }]);
    github.on(`GET ${PULL}/files`, ({ query }) => github.page(this.listFiles(), query));
    github.on(`GET ${PULL}/comments`, ({ query }) => github.page(this.comments, query));
    github.on(`POST ${PULL}/comments`, ({ body }) => (this.isInDiff(body) ? [201, this.add(body)] : NOT_IN_DIFF));
    github.on(`POST ${PULL}/comments/(\\d+)/replies`, ({ matched: [id], body }) => [
      201,
      this.add({ ...body, in_reply_to_id: Number(id) }),
    ]);
    github.on(`POST ${PULL}/reviews`, ({ body }) => {
      const comments = asArray(body.comments).map(asObject);
      if (!comments.every((comment) => this.isInDiff(comment))) return NOT_IN_DIFF;
      for (const comment of comments) this.add(comment);
      return [200, { id: ++this.reviews }];
    });
    github.on("PATCH /repos/acme/shop/pulls/comments/(\\d+)", ({ matched: [id], body }) => {
      const comment = this.comments.find((each) => each.id === Number(id));
      return comment ? [200, Object.assign(comment, body)] : [404, { message: "Not Found" }];
    });
    github.on("POST /graphql", ({ body }) => {
      const query = String(body.query);
      if (query.startsWith("mutation") && this.failingMutations-- > 0) return [502, { message: "Bad Gateway" }];
      return [200, this.answerGraphQl(query, asObject(body.variables))];
    });
  }

  /** The first comment of each thread. */
  get threads(): ReviewComment[] {
    return this.comments.filter((comment) => !comment.in_reply_to_id);
  }

  repliesTo(thread: ReviewComment | undefined): string[] {
    return this.comments.filter((comment) => comment.in_reply_to_id === thread?.id).map(({ body }) => body);
  }

  add(fields: JsonObject, user = this.github.user): ReviewComment {
    const id = 5000 + this.comments.length;
    const url = `https://github.example/acme/shop/pull/7#discussion_r${id}`;
    const comment = { ...fields, id, body: String(fields.body), html_url: url, user };
    this.comments.push(comment);
    return comment;
  }

  private listFiles() {
    const diff = this.project.git("-c", "core.quotePath=false", "diff", "--find-renames", "main...HEAD");
    return diff.split(/^diff --git /m).flatMap((text) => {
      const [, before, filename] = /^a\/(.+) b\/(.+)/.exec(text) ?? [];
      const patch = /^@@[\s\S]*/m.exec(text)?.[0].replace(/\n$/, "");
      return filename ? { filename, patch, previous_filename: before === filename ? undefined : before } : [];
    });
  }

  private isInDiff({ path, side, line, start_line: start = line }: JsonObject): boolean {
    const { patch = "" } = this.listFiles().find(({ filename }) => filename === path) ?? {};
    const hunks = patch.matchAll(side === "LEFT" ? /^@@ -(\d+)(?:,(\d+))?/gm : /^@@ \S+ \+(\d+)(?:,(\d+))?/gm);
    return (
      !this.refusedPaths.includes(String(path)) &&
      [...hunks].some(
        ([, from, count = 1]) => Number(start) >= Number(from) && Number(line) < Number(from) + Number(count),
      )
    );
  }

  private answerGraphQl(query: string, { id, after }: JsonObject): JsonObject {
    if (query.startsWith("mutation")) {
      if (!this.mayResolve)
        return { errors: [{ type: "FORBIDDEN", message: "Resource not accessible by integration" }] };
      this.resolved[query.includes("unresolveReviewThread") ? "delete" : "add"](Number(String(id).slice(5)));
      return { data: {} };
    }
    const from = Number(after ?? 0);
    const nodes = this.threads.slice(from, from + 100).map((thread) => ({
      id: `PRRT_${thread.id}`,
      isResolved: this.resolved.has(thread.id),
      comments: { nodes: [{ url: thread.html_url }] },
    }));
    const pageInfo = { hasNextPage: from + 100 < this.threads.length, endCursor: String(from + 100) };
    return { data: { repository: { pullRequest: { reviewThreads: { nodes, pageInfo } } } } };
  }
}
