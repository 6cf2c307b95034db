import fs from "node:fs";
import { expect, test } from "vitest";
import { readMemory } from "../../../src/loops/jeffy/memory.ts";
import { openProject } from "../../../src/loops/jeffy/project.ts";
import { runCheck } from "../../../src/support/run-check.ts";
import { shellReviewer } from "../../helpers/reviewers.ts";
import {
  audit,
  fix,
  LOST_SIGN,
  makeCalculator,
  NEGATE_FIXED,
  prompts,
  runLoop,
  script,
  sweep,
} from "../jeffy/helpers.ts";

const KEY = "pay-0123456789abcdef";

test("a secret that jeffy's verify command or a hook prints reaches no file, commit, prompt, evaluator or message", async () => {
  const project = makeCalculator({ "test.sh": 'echo "error? key is $PAY_API_KEY"; [ ! -e broken ]\n' });
  project.env.PAY_API_KEY = KEY;
  const packets = project.outside("packets");
  const hook = `#!/bin/sh\n[ ! -e untidy ] || { echo "hook saw $PAY_API_KEY"; exit 1; }\n`;
  project.write({ ".git/hooks/pre-commit": hook });
  fs.chmodSync(project.path(".git/hooks/pre-commit"), 0o755);
  const findings = [{ ...LOST_SIGN, title: "another fault" }, LOST_SIGN];
  const broken = fix({ broken: "" });
  const moves = [broken, broken, fix({ ...NEGATE_FIXED, untidy: "" }), { ...fix({}), shell: "rm untidy" }];
  const evaluator = shellReviewer("a", `cat "$PROMPT" >> ${packets}; review`);
  script(project, [audit(findings), ...moves, sweep("calc"), audit()], [evaluator]);

  const { text } = await runLoop(project);

  const memory = readMemory(await openProject(project.host));
  const asked = prompts(project).join();
  const [committed, reviewed] = [project.git("log", "--patch"), project.read(packets)];
  expect([committed, reviewed, asked, text, JSON.stringify(memory)].join()).not.toContain(KEY);
  expect(project.git("show", "HEAD:BACKLOG.md")).toContain("key is [PAY_API_KEY]");
  expect(reviewed).toContain("key is [PAY_API_KEY]");
  expect(asked).toContain("hook saw [PAY_API_KEY]");
});

test("no part of a secret is left where long output is cut, or where colours run through it", async () => {
  const { root, host } = makeCalculator();
  const command = `printf %s "$PAY_API_KEY"; printf '%7950s' ''; printf 'pay-\\033[1m${KEY.slice(4)}%16s' ''`;
  const { output } = await runCheck(
    { command, cwd: root, timeoutSeconds: 60 },
    { ...host, env: { ...host.env, PAY_API_KEY: KEY } },
  );
  expect(output.trim().split(/ +/)).toEqual(["[PAY_API_KEY]", "[PAY_API_KEY]"]);
});
