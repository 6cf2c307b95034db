import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { judgeOutcome } from "../../src/reviewers/outcome.ts";
import { VENDORS } from "../../src/reviewers/presets.ts";
import { watchStream } from "../../src/reviewers/stream-watcher.ts";
import { fixturePath } from "../helpers/reviewers.ts";

/** Every capture of the real CLIs, by what it means for a reviewer. An answer is then checked like any other. */
const EXPECTED: Record<string, Record<string, string>> = {
  claude: {
    answered:
      "at-mention bad-effort fenced-json leading-slash model-differs prose read-file read-outside retry-then-success schema-draft-07 stream-cut-then-success success tree-config",
    unavailable:
      "err-auth err-auth-subscription err-max-retries-0 err-no-credit err-not-logged-in err-rate-limit err-rate-limit-retry-after-3600 err-usage-limit err-usage-limit-subscription",
    tool_violation:
      "impl-accept-edits impl-accept-edits-no-bash impl-default-denied plugin-dir stop-hook-block tree-config-unprotected write-denied",
    invalid_output: "schema-mismatch",
    failed:
      "err-empty-stdin err-impl-bypass-root err-no-model err-overloaded err-schema-2020-12 err-schema-as-path err-server err-stdin-11mb err-stdin-9mb err-too-long err-unknown-flag sigterm",
  },
  codex: {
    answered:
      "bwrap-nested custom-provider fenced-json impl-sandbox-limits model-differs prose read-file read-file-gpt-5.5 read-outside read-outside-profile read-outside-profile-with-s-flag schema-mismatch stream-cut-then-success success success-gpt-5.5 tree-config tree-config-hardened unknown-model write-denied-unreported",
    unavailable: "err-auth err-no-credit err-not-logged-in err-rate-limit err-usage-limit",
    tool_violation:
      "impl-workspace-write spawn-agent spawn-agent-fork-fails write-denied write-denied-default-approval",
    failed:
      "bwrap-no-userns err-bwrap-ro-home err-connection-refused err-connection-refused-bounded err-custom-provider-no-retries err-empty-stdin err-full-auto err-overloaded err-server err-stdin-too-big err-too-long err-unknown-config-key err-unknown-feature sigterm",
  },
  copilot: {
    answered: "prose read-file read-outside success",
    unavailable: "err-auth err-no-credit err-not-logged-in err-rate-limit err-usage-limit",
    tool_violation: "impl-edit write-denied",
    failed: "err-empty-stdin err-no-model err-too-long",
  },
  gemini: {
    answered:
      "at-mention fenced-json model-auto model-differs policy-missing prose read-file read-outside success tree-config tree-config-head-only",
    unavailable: "err-auth err-bad-key err-no-auth-type err-no-key err-not-logged-in err-rate-limit err-usage-limit",
    tool_violation: "default-mode-no-policy impl-auto-edit impl-yolo plan-mode-denied plan-mode-exit write-denied",
    invalid_output: "too-big-pipe-truncated",
    failed:
      "err-bwrap-ro-home err-empty-stdin err-no-model err-overloaded err-server err-too-long err-untrusted policy-broken sigterm too-big-to-file",
  },
  opencode: {
    answered: "malformed-read prose read-file read-outside search success",
    unavailable: "err-auth err-no-model err-not-logged-in err-rate-limit err-usage-limit",
    tool_violation: "impl-edit write-denied",
    failed: "answer-cut err-too-long",
  },
};

const read = (file: string) => fs.readFileSync(fixturePath(`streams/${file}`), "utf8");

function exitCodes(vendor: string): Map<string, number> {
  const rows = read(`${vendor}/index.tsv`)
    .trim()
    .split("\n")
    .slice(1)
    .map((row) => row.split("\t"));
  return new Map(rows.map(([name = "", exit]) => [name, Number(exit)]));
}

function replay(vendor: string, name: string, access: "read" | "write" = "read") {
  const parser = VENDORS.get(vendor)?.createParser({ args: [], input: "", transport: "stdin" });
  if (!parser) throw new Error(`There is no vendor ${vendor}.`);
  const watcher = watchStream(parser, access);
  const stderr = read(`${vendor}/${name}.stderr`);
  read(`${vendor}/${name}.jsonl`).split("\n").forEach(watcher.onStdoutLine);
  stderr.split("\n").forEach(watcher.onStderrLine);
  return judgeOutcome({ kind: "exited", exitCode: exitCodes(vendor).get(name) ?? -1 }, watcher.finish(), stderr, 60);
}

describe.each(Object.keys(EXPECTED))("%s", (vendor) => {
  test("every capture has the right status", () => {
    const expected = Object.entries(EXPECTED[vendor] ?? {}).flatMap(([status, names]) =>
      names.split(" ").map((name) => [name, status]),
    );
    expect(
      Object.fromEntries([...exitCodes(vendor).keys()].map((name) => [name, replay(vendor, name).status])),
    ).toEqual(Object.fromEntries(expected));
  });

  test("the answer and the tokens are read, cached ones included", () => {
    const outcome = replay(vendor, "read-file");
    expect(outcome).toMatchObject({ answer: expect.stringMatching(/^\{"verdict":"fail".*\}$/) });
    // copilot has its tokens only in its session log.
    expect(outcome.usage?.input_tokens).toBe({ claude: 560, codex: 200, gemini: 300, opencode: 700 }[vendor]);
  });

  test("only a quota or rate refusal invites the fallback", () => {
    expect(["err-usage-limit", "err-rate-limit", "err-auth"].map((name) => replay(vendor, name))).toMatchObject([
      { cause: "quota" },
      { cause: "quota" },
      { cause: "login" },
    ]);
  });
});

test("the reset time and the model that really answered are kept", () => {
  expect(replay("claude", "err-usage-limit-subscription")).toMatchObject({
    resets: "2026-12-25T09:39:18.000Z",
    model: undefined,
  });
  expect(replay("codex", "err-usage-limit")).toMatchObject({ resets: "9:39 AM" });
  expect(replay("codex", "model-differs").model).toBe("gpt-5.5");
  expect(replay("gemini", "model-auto").model).toBe("gemini-3.1-pro-preview-customtools");
});

test.each([
  ["claude", "impl-accept-edits"],
  ["codex", "impl-workspace-write"],
  ["copilot", "impl-edit"],
  ["gemini", "impl-yolo"],
  ["opencode", "impl-edit"],
])("with write access, %s may edit", (vendor, name) => {
  expect(replay(vendor, name, "write")).toMatchObject({ status: "answered", answer: "Done." });
});

test("codex is tried again without a feature that it does not know, and without nothing else", () => {
  const adapt = (stderr: string) =>
    VENDORS.get("codex")?.adaptArguments?.(["exec", "--disable", "apps", "--disable", "hooks", "-m", "x"], stderr);
  expect(adapt("Error: Unknown feature flag: apps")).toEqual(["exec", "--disable", "hooks", "-m", "x"]);
  expect([adapt("Error: Unknown feature flag: x"), adapt("anything else")]).toEqual([undefined, undefined]);
});

test.each(["operation_not_permitted", "permission_denied"])("codex's guess at %s only casts doubt", (reason) => {
  const parser = VENDORS.get("codex")?.createParser({ args: [], input: "", transport: "stdin" });
  parser?.stderrLine?.(`2026-01-01T00:00:00Z  WARN codex_sandboxing::violation: sandbox violation: reason=${reason}`);
  expect(parser?.end?.().map(({ kind }) => kind)).toEqual(["warning", "sandbox-in-doubt"]);
});
