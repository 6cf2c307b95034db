import { describe, expect, test } from "vitest";
import { callGitHub, callGraphQl, listAll } from "../../src/ci/github/api.ts";
import { keepOwn } from "../../src/ci/github/own-comments.ts";
import { bookWrite } from "../../src/ci/http/pace.ts";
import { proxyFor } from "../../src/ci/http/proxy.ts";
import { judgeFailure } from "../../src/ci/http/retry.ts";
import type { Environment, Host } from "../../src/support/host.ts";
import { type Reply, serve } from "../helpers/serve.ts";
import { GitHubStandIn, TOKEN } from "../report/github-stand-in.ts";

const COMMENTS = "/repos/acme/shop/issues/7/comments";
const GET = { method: "GET", path: COMMENTS } as const;
const POST = { method: "POST", path: COMMENTS, body: { body: "text" } } as const;
const AT_ONCE = { "retry-after": "0" };

function hostWith(env: Environment = {}, said: string[] = []): Host {
  return { cwd: ".", home: ".", env, signal: new AbortController().signal, notify: (text) => void said.push(text) };
}

/** A server that gives these replies in turn, and the last one from then on. */
async function scripted(...replies: (Reply | undefined)[]) {
  const seen: string[] = [];
  const served = await serve(({ method, url }) => {
    seen.push(`${method} ${url}`);
    return replies.length > 1 ? replies.shift() : replies[0];
  });
  return { ...served, seen, apiUrl: served.origin, token: TOKEN };
}

describe("retries", () => {
  const reply = (status: number, headers = {}, message = "no") => ({ status, headers, data: { message } });
  const spent = (prefix: string, reset: number) => ({ [`${prefix}-remaining`]: "0", [`${prefix}-reset`]: `${reset}` });
  test.each([
    ["a lack of rights", reply(403), undefined, undefined, "forbidden"],
    ["a line off the diff", reply(422), undefined, undefined, "invalid"],
    ["a secondary limit with a time", reply(403, { "retry-after": "7" }), 7, 7, "temporary"],
    ["one without", reply(403, {}, "You have exceeded a secondary rate limit"), 60, 60, "temporary"],
    ["GitHub's primary limit", reply(403, spent("x-ratelimit", 1030)), 30, 30, "temporary"],
    ["GitLab's", reply(429, spent("ratelimit", 1020)), 20, 20, "temporary"],
    ["a long one", reply(403, spent("x-ratelimit", 4000)), undefined, undefined, "temporary"],
    ["a proxy's refusal", reply(405), undefined, undefined, "other"],
    ["a server's error", reply(502), 2, undefined, "temporary"],
    ["a broken connection", { problem: "closed", mayHaveArrived: true }, 2, undefined, "temporary"],
    ["no connection", { problem: "refused", mayHaveArrived: false }, 2, 2, "temporary"],
  ])("%s", (_, failed, read, post, kind) => {
    const judge = (isRepeatable: boolean, number = 2) => judgeFailure(failed, { number, isRepeatable, now: 1_000_000 });
    expect([judge(true).retryIn, judge(false).retryIn, judge(true).kind]).toEqual([read, post, kind]);
    expect(judge(true, 3).retryIn).toBeUndefined();
  });

  test("a read is repeated, a POST that may have arrived is not, and no message holds the token", async () => {
    const said: string[] = [];
    const flaky = await scripted(undefined, [503, { message: TOKEN }, AT_ONCE], [200, []]);
    expect((await callGitHub(flaky, GET, hostWith({}, said))).data).toEqual([]);
    expect(said[1]).toBe("Trying again in 0s, as GitHub answered 503: ***");
    for (const failure of [undefined, [502, {}, AT_ONCE] satisfies Reply]) {
      const server = await scripted(failure, [201, {}]);
      await expect(callGitHub(server, POST, hostWith())).rejects.toMatchObject({ kind: "temporary" });
      expect(server.seen).toHaveLength(1);
    }
  });

  test("no minute holds more than 80 writes", () => {
    let now = 0;
    const times = Array.from({ length: 200 }, () => (now += bookWrite("paced", now)));
    expect(times[9]).toBe(0);
    expect(times.slice(80).every((time, index) => time - (times[index] ?? 0) > 60_000)).toBe(true);
  });
});

test("a redirect keeps its method, and is not followed to another server", async () => {
  const other = await scripted([200, {}]);
  const moved = await scripted([301, {}, { location: "/new" }], [307, {}, { location: other.origin }]);
  await expect(callGitHub(moved, POST, hostWith())).rejects.toThrow("redirect to another host");
  expect([moved.seen, other.seen]).toEqual([[`POST ${COMMENTS}`, "POST /new"], []]);
});

describe("proxies", () => {
  test.each([
    [{ HTTPS_PROXY: "proxy.test:3128" }, "http://proxy.test:3128"],
    [{ https_proxy: "http://a.test", HTTPS_PROXY: "http://b.test" }, "http://a.test"],
    [{ HTTP_PROXY: "http://a.test" }, undefined],
    [{ HTTPS_PROXY: "http://a.test", NO_PROXY: "localhost, Forge.test" }, undefined],
    [{ HTTPS_PROXY: "http://a.test", no_proxy: ".forge.test:443" }, undefined],
    [{ HTTPS_PROXY: "http://a.test", no_proxy: "*" }, undefined],
    [{ HTTPS_PROXY: "http://a.test", NO_PROXY: "orge.test,forge.test:80," }, "http://a.test"],
  ])("%j", (env, expected) => expect(proxyFor(new URL("https://api.forge.test"), env)).toBe(expected));

  test("a request goes through the proxy, unless NO_PROXY names its host", async () => {
    const [forge, proxy] = [await scripted([200, "direct"]), await scripted([200, "proxied"])];
    const ask = async (env: Environment) => (await callGitHub(forge, GET, hostWith(env))).data;
    expect(await ask({ http_proxy: proxy.origin })).toBe("proxied");
    expect(await ask({ HTTP_PROXY: proxy.origin, NO_PROXY: "127.0.0.1" })).toBe("direct");
    expect(proxy.seen).toEqual([`GET ${forge.origin}${COMMENTS}`]);
  });

  test("HTTPS asks for a tunnel, which is shown the proxy's password and not the token", async () => {
    const [forge, proxy] = [await scripted(), await scripted()];
    const tunnels: unknown[] = [];
    proxy.server.on("connect", ({ url, headers }, socket) => {
      tunnels.push([url, headers["proxy-authorization"], headers.authorization]);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    const secure = { ...forge, apiUrl: forge.origin.replace("http", "https") };
    const host = hostWith({ HTTPS_PROXY: proxy.origin.replace("//", "//me:word@") });
    await expect(callGitHub(secure, POST, host)).rejects.toThrow("Proxy response (403)");
    expect(tunnels).toEqual([[new URL(forge.origin).host, `Basic ${btoa("me:word")}`, undefined]]);
  });
});

test("a list is whole or an error, also where only a total tells of more", async () => {
  const list = async (...replies: Reply[]) => listAll(await scripted(...replies), COMMENTS, hostWith());
  const total = { "x-total-count": "4" };
  expect(await list([200, [{ id: 1 }, { id: 2 }], total], [200, [{ id: 2 }, { id: 3 }], total])).toHaveLength(3);
  await expect(list([200, [{ id: 1 }], { link: '<x>; rel="next"' }])).rejects.toThrow("more than 100 pages");
  await expect(list([200, "Please sign in"])).rejects.toThrow("no list");
});

test("where users have no type, as on Gitea, a stranger's comment is still not ours", async () => {
  const [stranger, me, workflow] = [5, 6, -2].map((id) => ({ user: { id, login: `user${id}` } }));
  const own = async (viewer: Reply) =>
    keepOwn(await scripted(viewer), [stranger ?? {}, me ?? {}, workflow ?? {}], hostWith());
  expect(await own([200, me?.user])).toEqual([me]);
  expect(await own([403, {}])).toEqual([workflow]);
});

test("GraphQL finds its address, waits out a limit, and throws its errors", async () => {
  const refused = (type: string): Reply => [200, { errors: [{ type, message: "not so" }] }, AT_ONCE];
  const server = await scripted(
    refused("RATE_LIMITED"),
    [200, { data: { a: 1 } }],
    [502, {}, AT_ONCE],
    [200, { errors: [{ type: "FORBIDDEN", message: "not yours" }] }],
  );
  const enterprise = { ...server, apiUrl: `${server.origin}/api/v3` };
  expect(await callGraphQl(enterprise, "{ a }", {}, hostWith())).toEqual({ a: 1 });
  await expect(callGraphQl(server, "mutation { a }", {}, hostWith())).rejects.toThrow("502");
  const host = hostWith({ GITHUB_GRAPHQL_URL: `${server.origin}/named` });
  await expect(callGraphQl(server, "{ a }", {}, host)).rejects.toMatchObject({ kind: "forbidden" });
  expect(server.seen).toEqual(["POST /api/graphql", "POST /api/graphql", "POST /graphql", "POST /named"]);
});

test.each([
  { type: "INTERNAL", message: "no" },
  { type: "SERVICE_UNAVAILABLE", message: "no" },
  { message: "Something went wrong while executing your query. This may be the result of a timeout" },
])("GraphQL's own failure %j is temporary, although its status is 200", async (error) => {
  const server = await scripted([200, { errors: [error] }]);
  await expect(callGraphQl(server, "mutation { a }", {}, hostWith())).rejects.toMatchObject({ kind: "temporary" });
});

describe("the stand-in holds requests to GitHub's description", () => {
  async function connect() {
    const standIn = await GitHubStandIn.start();
    return { standIn, github: { apiUrl: standIn.url, token: TOKEN } };
  }

  test.each([
    [{ ...GET, path: "/repos/acme/shop/issues/7/notes" }, "no such operation"],
    [{ ...POST, method: "PUT" as const }, "no such operation"],
    [{ ...GET, path: "/repos/acme/shop/issues/seven/comments" }, "issue_number must be integer"],
    [{ ...GET, path: `${COMMENTS}?limit=5` }, "additional properties limit"],
    [{ ...POST, body: { text: "x" } }, "required property 'body'"],
    [{ ...POST, path: "/repos/acme/shop/pulls/7/reviews", body: { event: "SAY" } }, "body/event must be equal"],
  ])("%j", async (call, mismatch) => {
    const { standIn, github } = await connect();
    await expect(callGitHub(github, call, hostWith())).rejects.toThrow("400");
    expect(standIn.mismatches.splice(0).join()).toContain(mismatch);
  });

  test("GraphQL fields and variables", async () => {
    const { standIn, github } = await connect();
    standIn.on("POST /graphql", () => [200, { data: {} }]);
    const resolve = "mutation($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { id } } }";
    await callGraphQl(github, resolve, { id: "a" }, hostWith());
    await expect(callGraphQl(github, resolve, {}, hostWith())).rejects.toThrow("was not provided");
    await expect(callGraphQl(github, "{ viewer { nick } }", {}, hostWith())).rejects.toThrow("Cannot query field");
    expect(standIn.mismatches.splice(0)).toHaveLength(2);
  });

  test.fails("a mismatch fails the test, even if its error is swallowed", async () => {
    await callGitHub((await connect()).github, { ...POST, body: {} }, hostWith()).catch(() => {});
  });
});
