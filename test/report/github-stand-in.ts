import type http from "node:http";
import { expect, onTestFinished } from "vitest";
import { type Reply, serve } from "../helpers/serve.ts";
import { findMismatches } from "./github-description.ts";

export const TOKEN = "ghs_dummyTokenOfTheStandIn";
const BOT = { login: "github-actions[bot]", type: "Bot" };

interface Comment {
  id: number;
  body: string;
  user: { login: string; type: string };
}

export type { Reply };

export interface Request {
  /** What the groups of the route's pattern matched. */
  matched: string[];
  query: URLSearchParams;
  body: Record<string, unknown>;
}

/** The issue comments of pull request 7 of acme/shop, as GitHub's REST documentation describes them. */
export class GitHubStandIn {
  url = "";
  comments: Comment[] = [];
  requests: string[] = [];
  /** How requests departed from GitHub's published description. Any that are left fail the test. */
  mismatches: string[] = [];
  isReadOnly = false;
  /** Whom the token belongs to. */
  user = BOT;
  /** Sent in place of the next answers. Undefined lets one through. */
  interruptions: (Reply | undefined)[] = [];
  private routes: [RegExp, (request: Request) => Reply][] = [];

  static async start(): Promise<GitHubStandIn> {
    const github = new GitHubStandIn();
    const { origin } = await serve(async (request, sent) => {
      const { method = "", url = "" } = request;
      github.requests.push(`${method} ${url}`);
      const mismatches = await findMismatches(method, new URL(url, origin), sent);
      github.mismatches.push(...mismatches);
      if (mismatches.length > 0) return [400, { message: mismatches.join("; ") }];
      return github.interruptions.shift() ?? github.answer(request, sent);
    });
    onTestFinished(() => expect(github.mismatches).toEqual([]));
    github.url = `${origin}/api/v3`;
    return github;
  }

  add(body: string, user = { login: "someone", type: "User" }): Comment {
    const comment = { id: 1000 + this.comments.length, body, user };
    this.comments.push(comment);
    return comment;
  }

  /** Answers one more route, such as `GET /repos/acme/shop/pulls/(\\d+)`. The latest one that matches wins. */
  on(pattern: string, handler: (request: Request) => Reply): void {
    this.routes.unshift([new RegExp(`^${pattern}$`), handler]);
  }

  private answer({ method, url = "", headers }: http.IncomingMessage, sent: string): Reply {
    const { pathname, searchParams } = new URL(url, this.url);
    const route = `${method} ${pathname.replace("/api/v3", "").replace("/repos/acme/shop/issues", "")}`;
    const denied: Reply = [403, { message: "Resource not accessible by integration" }];
    if (headers.authorization !== `Bearer ${TOKEN}`) return [401, { message: "Bad credentials" }];
    if (route === "GET /user") return this.user === BOT ? denied : [200, this.user];
    if (route === "GET /7/comments") return this.page(this.comments, searchParams);
    if (this.isReadOnly && method !== "GET") return denied;
    for (const [pattern, handler] of this.routes) {
      const [whole, ...matched] = pattern.exec(`${method} ${pathname.replace(/^\/api(\/v3)?/, "")}`) ?? [];
      if (whole) return handler({ matched, query: searchParams, body: JSON.parse(sent || "{}") });
    }
    if (method === "GET") return [404, { message: "Not Found" }];
    const { body } = JSON.parse(sent);
    if ([...body].length > 65_536) return [422, { message: "Validation Failed" }];
    if (route === "POST /7/comments") return [201, this.add(body, this.user)];
    const comment = this.comments.find(({ id }) => route === `PATCH /comments/${id}`);
    return comment ? [200, Object.assign(comment, { body })] : [404, { message: "Not Found" }];
  }

  page(items: readonly unknown[], query: URLSearchParams): Reply {
    const size = Math.min(Number(query.get("per_page") ?? 30), 100);
    const page = Number(query.get("page") ?? 1);
    const link = `<${this.url}/repositories/1/issues/7/comments?per_page=${size}&page=${page + 1}>; rel="next"`;
    const hasMore = page * size < items.length;
    return [200, items.slice((page - 1) * size, page * size), hasMore ? { link } : {}];
  }
}
