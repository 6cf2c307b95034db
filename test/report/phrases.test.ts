import { expect, test } from "vitest";
import type { Finding } from "../../src/formats/schemas/findings.ts";
import { describeAgreement } from "../../src/report/phrases.ts";

test.each<[Partial<Finding>[], string]>([
  [[{ severity: "major" }, {}], "a, b agree"],
  [[{}, { class: "note", proposed_class: "defect" }], "a, b agree"],
  [[{ severity: "critical" }, { severity: "minor" }], "a calls it a critical defect; b calls it a minor defect"],
  [[{}, { class: "hardening" }, {}], "a and c call it a defect; b calls it hardening"],
])("the opinions %j read: %s", (opinions, text) => {
  const findings = opinions.map((each, index) => ({
    reviewer: "abc".charAt(index),
    class: "defect" as const,
    ...each,
  }));
  expect(describeAgreement({ reviewers: findings.map(({ reviewer }) => reviewer), findings })).toBe(text);
});
