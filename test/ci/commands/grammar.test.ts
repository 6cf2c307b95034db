import { expect, test } from "vitest";
import { findCommand } from "../../../src/ci/github/commands/find-command.ts";
import { parseCommand } from "../../../src/ci/github/commands/grammar.ts";

async function read(body: string, isInThread = true) {
  const found = await findCommand(body);
  return found && parseCommand(found, { isInThread, findingIds: ["a-F1", "b-F32"] });
}

const MAIL = "On Tue, 3 Mar 2026 at 10:00, bot <notifications@example.com> wrote:";

test.each([
  "/spar reject it is meant so",
  "\uFEFF\r\n  /Spar REJECT: it is meant so \r\n",
  "/spar\u00A0reject\nit is meant so",
  "> /spar waive b\n\n/spar reject it is meant so",
  "<!-- a template -->\n/spar reject it is meant so",
  "/spar reject it is meant so\n> /spar waive b",
  `/spar reject it is meant so\r\n\r\n${MAIL}\r\n\r\n> /spar waive b\r\n>\r\n`,
  `/spar reject it is meant so\n${MAIL.replace(" wrote", "\nwrote")}\n> text`,
  "/spar reject it is meant so\n\nAm 3.3.2026 schrieb bot <n@example.com>:\n> text",
  "/spar reject it is meant so\n-- \nA signature",
  "/spar reject it is meant so\n\nSent from my phone",
  "/spar reject it is meant so\n________________________________\nFrom: bot\n\n/spar waive b",
  `${MAIL}\n> text\n\n/spar reject it is meant so`,
])("%j is a rejection", async (body) => {
  expect(await read(body)).toEqual({ verb: "reject", quote: "it is meant so" });
});

test.each([
  "> /spar reject no",
  "> they wrote\n/spar reject no",
  "```\n/spar reject no\n```",
  "~~~\n\n/spar reject no",
  "    /spar reject no",
  "`/spar reject no`",
  "`a span\n/spar reject no`",
  "<!--\n\n/spar reject no\n\n-->",
  "<!--\n\n/spar reject no",
  "<blockquote>\n\n/spar reject no\n\n</blockquote>",
  "<pre>\n/spar reject no\n</pre>",
  "- /spar reject no",
  "You could write /spar reject no",
  "/sparkle reject no",
  "<!-- spar-report -->\n\n/spar reject no",
  "-----Original Message-----\n> text\n\n/spar reject no",
  "Thanks\n\n-----Original Message-----\n\n/spar reject no",
])("%j holds no command", async (body) => {
  expect(await read(body)).toBeUndefined();
});

test.each([
  ["/spar reject a-F1 no", true, { finding: "a-F1", quote: "no" }],
  ["/spar reject 03-candidate/b-F2 no", true, { finding: "03-candidate/b-F2", quote: "no" }],
  ["/spar reject 01-candidate/a-1 no", true, { finding: "01-candidate/a-1", quote: "no" }],
  ["/spar defer b-f9 #12 not now", true, { finding: "b-f9", to: "#12" }],
  ["/spar reject f1 no", true, { finding: "f1", quote: "no" }],
  ["/spar reject f64 is exact", true, { finding: undefined, quote: "f64 is exact" }],
  ["/spar answer F3 reloads", true, { finding: undefined, quote: "F3 reloads" }],
  ["/spar reject REASON is a constant", true, { quote: "REASON is a constant" }],
  ["/spar reject `01-candidate/b-F2`: no", false, { finding: "01-candidate/b-F2", quote: "no" }],
  ["/spar reject see\n\n```\n/spar x\n```", true, { quote: "see\n\n```\n/spar x\n```" }],
  ["/spar defer to #12, not now", true, { to: "#12", quote: "not now" }],
  ["/spar defer a-F1 #12 not now", false, { finding: "a-F1", to: "#12", quote: "not now" }],
  ["/spar answer Yes.", true, { verb: "answer", quote: "Yes." }],
  ["/spar waive codex", false, { reviewer: "codex", quote: "/spar waive codex" }],
  ["/spar extend one more", false, { by: 1, cause: "other", reason: "one more" }],
  ["/spar extend 2 Churn the API moved", false, { by: 2, cause: "churn", reason: "the API moved" }],
  ["/spar extend churn", false, { by: 1, cause: "churn", reason: undefined }],
])("%j is read", async (body, isInThread, command) => {
  expect(await read(body, isInThread)).toMatchObject(command);
});

test.each([
  ["/spar", "no such command"],
  ["/spar fix it", "no such command"],
  ["/spar reject", "incomplete"],
  ["/spar defer #12", "incomplete"],
  ["/spar waive", "incomplete"],
  ["/spar extend 2", "incomplete"],
  ["/spar extend 0 why not", "not a number of rounds"],
  ["/spar extend 1.5 why not", "not a number of rounds"],
  ["/spar reject no\n/spar waive b", "one command"],
  ["You could write:\n\n/spar reject no", "at its start"],
  ["Thanks, checked it.\n/spar reject no", "at its start"],
  ["/spar reject REASON", "placeholder REASON"],
  ["/spar defer a-F1 WHERE not now", "placeholder WHERE"],
  ["/spar answer `TEXT`", "placeholder TEXT"],
  ["/spar waive codex [REASON]", "placeholder REASON"],
  ["/spar extend 2 REASON", "placeholder REASON"],
])("%j is refused", async (body, message) => {
  await expect(read(body)).rejects.toThrow(message);
});
