#!/usr/bin/env node
import fs from "node:fs";
// Scripted stand-in for the Anthropic Messages, OpenAI Responses, Chat Completions and Gemini APIs.
// No dependencies; listens on 127.0.0.1 only.
//
//   node mock-model.mjs STEPS.json [--port N] [--port-file F] [--log F]
//   import { startMock } from './mock-model.mjs'   // -> { url, port, requests, close() }
//
// STEPS.json is an array. Each model request takes the next step; the last one repeats.
//   { "text": "hi" }                       plain answer
//   { "json": {...} }                      structured answer (a StructuredOutput call where that
//                                          tool is offered, otherwise JSON text)
//   { "tool": "Read", "input": {...} }     tool call. Responses API: a string input makes a
//                                          custom (freeform) call; "namespace" is passed on
//   { "error": "rate_limit" }              a preset of ERRORS below
//   { "status": 418, "headers": {}, "body": {} }   any HTTP answer
//   { "events": [{...}] }                  any SSE events
//   { "hang": true } | { "cut": true }     never answer | drop the connection mid-stream
// Any step may add "times": N, "delayMs": N, "headers": {}, "model": "name to report".
// "inputTokens": N sets the size of the prompt that Anthropic and Chat Completions report, and
// "finish": "length" the reason why a chat completion ends.
import http from "node:http";
import { pathToFileURL } from "node:url";

const inAnHour = () => Math.floor(Date.now() / 1000) + 3600;
const a = (status, type, message, headers) => ({ status, headers, body: { type: "error", error: { type, message } } });
const o = (status, error) => ({ status, body: { error } });
const g = (code, status, message, details) => ({ status: code, body: { error: { code, message, status, details } } });
const rpc = (type, rest) => ({ "@type": `type.googleapis.com/google.rpc.${type}`, ...rest });

export const ERRORS = {
  anthropic: {
    rate_limit: () => a(429, "rate_limit_error", "This request would exceed your rate limit."),
    usage_limit: () =>
      a(429, "rate_limit_error", "This request would exceed your account's rate limit. Please try again later.", {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-reset": String(inAnHour()),
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
      }),
    no_credit: () => a(400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."),
    auth: () => a(401, "authentication_error", "invalid x-api-key"),
    overloaded: () => a(529, "overloaded_error", "Overloaded"),
    server: () => a(500, "api_error", "Internal server error"),
    too_long: () => a(400, "invalid_request_error", "prompt is too long: 1200000 tokens > 1000000 maximum"),
    no_model: () => a(404, "not_found_error", "model: no-such-model"),
  },
  openai: {
    rate_limit: () =>
      o(429, { type: "requests", code: "rate_limit_exceeded", message: "Rate limit reached. Please try again in 2s." }),
    usage_limit: () =>
      o(429, {
        type: "usage_limit_reached",
        message: "The usage limit has been reached",
        plan_type: "plus",
        resets_at: inAnHour(),
      }),
    no_credit: () =>
      o(429, { type: "insufficient_quota", code: "insufficient_quota", message: "You exceeded your current quota." }),
    auth: () =>
      o(401, { type: "invalid_request_error", code: "invalid_api_key", message: "Incorrect API key provided: dummy." }),
    overloaded: () =>
      o(503, { type: "server_error", code: "server_is_overloaded", message: "The server is overloaded." }),
    server: () => o(500, { type: "server_error", message: "The server had an error." }),
    too_long: () => ({
      events: [
        {
          type: "response.failed",
          response: {
            id: "resp_0",
            status: "failed",
            error: { code: "context_length_exceeded", message: "Your input exceeds the context window of this model." },
          },
        },
      ],
    }),
    no_model: () =>
      o(404, {
        type: "invalid_request_error",
        code: "model_not_found",
        message: "The model `no-such-model` does not exist or you do not have access to it.",
      }),
  },
  gemini: {
    rate_limit: () => g(429, "RESOURCE_EXHAUSTED", "Resource has been exhausted (e.g. check quota)."),
    usage_limit: () =>
      g(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and billing details.", [
        rpc("QuotaFailure", { violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }] }),
        rpc("RetryInfo", { retryDelay: "3600s" }),
      ]),
    auth: () => g(401, "UNAUTHENTICATED", "Request had invalid authentication credentials."),
    bad_key: () =>
      g(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.", [
        rpc("ErrorInfo", { reason: "API_KEY_INVALID", domain: "googleapis.com" }),
      ]),
    overloaded: () => g(503, "UNAVAILABLE", "The model is overloaded. Please try again later."),
    server: () => g(500, "INTERNAL", "Internal error encountered."),
    too_long: () =>
      g(
        400,
        "INVALID_ARGUMENT",
        "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
      ),
    no_model: () => g(404, "NOT_FOUND", "models/no-such-model is not found for API version v1beta."),
  },
};

ERRORS.chat = {
  ...ERRORS.openai,
  too_long: () =>
    o(400, { type: "exceed_context_size_error", message: "the request exceeds the available context size" }),
};

const textOf = (step) => step.text ?? JSON.stringify(step.json);

const EVENTS = {
  anthropic(step, body, n) {
    if (step.json && body.tools?.some((t) => t.name === "StructuredOutput"))
      step = { ...step, tool: "StructuredOutput", input: step.json };
    const [block, delta] = step.tool
      ? [
          { type: "tool_use", id: `toolu_${n}`, name: step.tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(step.input ?? {}) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: textOf(step) },
        ];
    return [
      {
        type: "message_start",
        message: {
          id: `msg_${n}`,
          type: "message",
          role: "assistant",
          model: step.model ?? body.model,
          content: [],
          stop_reason: null,
          stop_sequence: null,
          usage: {
            input_tokens: step.inputTokens ?? 100,
            cache_creation_input_tokens: 0,
            cache_read_input_tokens: 40,
            output_tokens: 1,
          },
        },
      },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      {
        type: "message_delta",
        delta: { stop_reason: step.tool ? "tool_use" : "end_turn", stop_sequence: null },
        usage: { output_tokens: 20 },
      },
      { type: "message_stop" },
    ];
  },
  openai(step, body, n) {
    const call = { id: `fc_${n}`, call_id: `call_${n}`, name: step.tool, namespace: step.namespace };
    const item = !step.tool
      ? { type: "message", id: `msg_${n}`, role: "assistant", content: [{ type: "output_text", text: textOf(step) }] }
      : typeof step.input === "string"
        ? { type: "custom_tool_call", ...call, input: step.input }
        : { type: "function_call", ...call, arguments: JSON.stringify(step.input ?? {}) };
    const response = { id: `resp_${n}`, model: step.model ?? body.model };
    return [
      { type: "response.created", response },
      { type: "response.output_item.done", output_index: 0, item },
      {
        type: "response.completed",
        response: {
          ...response,
          usage: {
            input_tokens: 100,
            input_tokens_details: { cached_tokens: 40 },
            output_tokens: 20,
            output_tokens_details: { reasoning_tokens: 5 },
            total_tokens: 120,
          },
        },
      },
    ];
  },
  chat(step, body, n) {
    const call = { name: step.tool, arguments: JSON.stringify(step.input ?? {}) };
    const delta = step.tool
      ? { tool_calls: [{ index: 0, id: `call_${n}`, type: "function", function: call }] }
      : { content: textOf(step) };
    const chunk = { id: `chat_${n}`, object: "chat.completion.chunk", created: 0, model: step.model ?? body.model };
    // Callers compare this with what they sent, so it has to be plausible.
    const prompt_tokens = step.inputTokens ?? Math.ceil(JSON.stringify(body).length / 3.5);
    return [
      { ...chunk, choices: [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason: null }] },
      {
        ...chunk,
        choices: [{ index: 0, delta: {}, finish_reason: step.finish ?? (step.tool ? "tool_calls" : "stop") }],
      },
      { ...chunk, choices: [], usage: { prompt_tokens, completion_tokens: 20, total_tokens: prompt_tokens + 20 } },
    ];
  },
  gemini(step, body) {
    const parts = step.tool
      ? [{ functionCall: { name: step.tool, args: step.input ?? {} } }]
      : [textOf(step)].flat().map((text) => ({ text }));
    // "text" may be an array here: one chunk each.
    return parts.map((part, i) =>
      i < parts.length - 1
        ? { candidates: [{ index: 0, content: { role: "model", parts: [part] } }] }
        : {
            candidates: [{ index: 0, content: { role: "model", parts: [part] }, finishReason: "STOP" }],
            usageMetadata: {
              promptTokenCount: 100,
              cachedContentTokenCount: 40,
              candidatesTokenCount: 20,
              totalTokenCount: 120,
            },
            modelVersion: step.model ?? body.model,
          },
    );
  },
};

// The same answer for a request that did not ask for a stream.
function whole(api, events) {
  if (api === "gemini") return events.at(-1);
  if (api === "openai") return { ...events.at(-1).response, output: events.filter((e) => e.item).map((e) => e.item) };
  if (api === "chat") {
    const [start, end, last] = events;
    const choice = { index: 0, message: start.choices[0].delta, finish_reason: end.choices[0].finish_reason };
    return { ...last, object: "chat.completion", choices: [choice] };
  }
  const [{ message }, { content_block: block }, { delta }, , end] = events;
  const content =
    block.type === "text" ? { ...block, text: delta.text } : { ...block, input: JSON.parse(delta.partial_json) };
  return { ...message, ...end.delta, content: [content], usage: { ...message.usage, ...end.usage } };
}

const PATHS = {
  anthropic: "/v1/messages",
  openai: "/responses",
  chat: "/chat/completions",
  gemini: ":streamGenerateContent",
};

export async function startMock(script, { port = 0, log } = {}) {
  const steps = script.flatMap((s) => Array(s.times ?? 1).fill(s));
  const requests = [];
  const started = Date.now();
  let taken = 0;
  const record = (req, rest) => {
    const { authorization, "x-api-key": key, "x-goog-api-key": googleKey, ...headers } = req.headers; // keys are never logged
    const entry = {
      ms: Date.now() - started,
      method: req.method,
      url: req.url,
      hasKey: Boolean(authorization ?? key ?? googleKey),
      headers,
      ...rest,
    };
    requests.push(entry);
    if (log) fs.appendFileSync(log, `${JSON.stringify(entry)}\n`);
  };

  async function handle(req, res) {
    const chunks = [];
    for await (const chunk of req) chunks.push(chunk);
    let body = {};
    try {
      body = JSON.parse(Buffer.concat(chunks).toString());
    } catch {
      /* no body, or not JSON */
    }
    const path = req.url.split("?")[0];
    const json = (status, value, headers) =>
      res.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
    const api = (req.method === "POST" && Object.keys(PATHS).find((name) => path.endsWith(PATHS[name]))) || null;
    record(req, { api, body });

    if (!api) {
      // side requests take no step
      if (path.endsWith("/count_tokens")) return json(200, { input_tokens: 100 });
      if (path.endsWith(":countTokens")) return json(200, { totalTokens: 100 });
      if (path.endsWith(":generateContent")) {
        // the Gemini CLI's router and other helpers
        return json(
          200,
          EVENTS.gemini(
            {
              json: {
                complexity_reasoning: "mock",
                complexity_score: 90,
                reasoning: "mock",
                model_choice: "pro",
                next_speaker: "user",
              },
            },
            body,
          )[0],
        );
      }
      return json(req.method === "HEAD" ? 200 : 404, { error: { message: "not found" } });
    }

    if (api === "gemini") body = { ...body, stream: true, model: path.match(/models\/([^:]+):/)?.[1] };
    let step = steps[Math.min(taken++, steps.length - 1)];
    const n = taken;
    if (step.error) {
      if (!ERRORS[api][step.error]) throw new Error(`no ${api} error preset "${step.error}"`);
      const preset = ERRORS[api][step.error]();
      step = { ...preset, ...step, headers: { ...preset.headers, ...step.headers } };
    }
    if (step.delayMs) await new Promise((done) => setTimeout(done, step.delayMs));
    if (step.hang) return;
    if (step.status) return json(step.status, step.body ?? {}, step.headers);
    const events = step.events ?? EVENTS[api](step.cut ? { text: "cut" } : step, body, n);
    if (!body.stream && !step.events && !step.cut) return json(200, whole(api, events), step.headers);
    const frame = (e) => `${e.type ? `event: ${e.type}\n` : ""}data: ${JSON.stringify(e)}\n\n`;
    res.writeHead(200, { "content-type": "text/event-stream", ...step.headers });
    if (step.cut) return res.write(frame(events[0]).slice(0, 40), () => res.destroy());
    res.end(events.map(frame).join("") + (api === "chat" ? "data: [DONE]\n\n" : ""));
  }

  const server = http.createServer((req, res) =>
    handle(req, res).catch((err) => {
      console.error(`mock-model: ${err.message}`);
      if (!res.headersSent) res.writeHead(400, { "content-type": "application/json" });
      res.end(JSON.stringify({ error: { message: `mock-model: ${err.message}` } }));
    }),
  );
  // Codex tries a WebSocket first; 426 sends it straight to HTTP.
  server.on("upgrade", (req, socket) => {
    record(req, { upgrade: true });
    socket.on("error", () => {});
    socket.end("HTTP/1.1 426 Upgrade Required\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
  });
  await new Promise((ready, failed) => server.once("error", failed).listen(port, "127.0.0.1", ready));
  const bound = server.address().port;
  return {
    port: bound,
    url: `http://127.0.0.1:${bound}`,
    requests,
    close: () =>
      new Promise((done) => {
        server.close(done);
        server.closeAllConnections();
      }),
  };
}

if (process.argv[1] && import.meta.url === pathToFileURL(fs.realpathSync(process.argv[1])).href) {
  const args = process.argv.slice(2);
  const option = (name) => (args.includes(name) ? args[args.indexOf(name) + 1] : undefined);
  if (!args[0] || args[0].startsWith("-")) {
    console.error("usage: mock-model.mjs STEPS.json [--port N] [--port-file F] [--log F]");
    process.exit(64);
  }
  const mock = await startMock(JSON.parse(fs.readFileSync(args[0], "utf8")), {
    port: Number(option("--port") ?? 0),
    log: option("--log"),
  });
  if (option("--port-file")) fs.writeFileSync(option("--port-file"), String(mock.port));
  console.log(mock.url);
}
