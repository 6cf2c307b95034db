import http from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export type Reply = [status: number, body: unknown, headers?: Record<string, string>];

/** Undefined breaks the connection. */
type Handler = (request: http.IncomingMessage, sent: string) => Reply | undefined | Promise<Reply>;

/** A JSON server on loopback, until the test ends. */
export async function serve(handler: Handler): Promise<{ origin: string; server: http.Server }> {
  const server = http.createServer(async (request, response) => {
    const reply = await handler(request, await text(request));
    if (!reply) return void response.destroy();
    const [status, body, headers] = reply;
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server };
}
