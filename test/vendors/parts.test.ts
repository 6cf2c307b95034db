import { describe, expect, test } from "vitest";
import { SMALL_PACKETS, threeParts } from "../helpers/large-change.ts";
import { lacksSandbox } from "../helpers/machine.ts";
import { makeProject } from "../helpers/project.ts";
import { reviewResult } from "../helpers/reviewers.ts";
import { modelRequests, useVendor } from "./harness.ts";

describe.each([false, true])("with sandbox %s", (sandbox) => {
  test.skipIf(sandbox && lacksSandbox()).each(["claude", "codex", "gemini"] as const)(
    "%s reviews three parts at once",
    async (preset) => {
      const reviewers = [{ preset, ...SMALL_PACKETS, ...(preset === "gemini" && { model: "gemini-2.5-pro" }) }];
      const project = makeProject({ change: threeParts(), reviewers, sandbox });
      const mock = await useVendor(project, preset, [{ json: reviewResult(project.git("rev-parse", "HEAD")) }]);

      const record = (await project.run()).reviewers[preset];

      expect([record?.status, record?.reason, record?.attempts.length]).toEqual(["completed", undefined, 3]);
      const shown = modelRequests(mock).map((body) => body.match(/(?<=\+\+\+ b\/)\w\/f\.js/g)?.join());
      expect(shown.sort()).toEqual(["a/f.js", "b/f.js", "c/f.js"]);
    },
  );
});
