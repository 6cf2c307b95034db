import fc from "fast-check";
import { expect, test } from "vitest";
import { typedSettings } from "../../../src/cli/jarvis/arguments.ts";
import { resolveSettings } from "../../../src/loops/watch/settings.ts";
import { formatKeyValues, parseKeyValues } from "../../../src/loops/watch/state/key-values.ts";

function resolve(line: string) {
  const warnings: string[] = [];
  return { ...resolveSettings(parseKeyValues(line), (warning) => warnings.push(warning)), warnings };
}

test.each([
  [
    "",
    {
      strength: "medium",
      active: 240,
      idle: 1500,
      debounce: 90,
      warmup: 3,
      mirror: true,
      threshold: "medium",
      warnings: [],
    },
  ],
  ["strength=느슨", { strength: "low", active: 480, idle: 2400, debounce: 120 }],
  ["active=5 strength=3", { strength: "high", active: 300, idle: 720, debounce: 60 }],
  ["strength=HIGH debounce=5s idle=0.5h", { strength: "high", idle: 1800, debounce: 5, warnings: [] }],
  [
    "active=1s idle=9h",
    { active: 60, idle: 3600, warnings: [expect.stringContaining("60 s"), expect.stringContaining("3600 s")] },
  ],
  ["strength=max", { strength: "medium", warnings: [expect.stringContaining('"max"')] }],
  ["colour=red", { warnings: [expect.stringContaining('"colour"')] }],
  ['mirror=off plan=off reviewers="a, b"', { mirror: false, reviewsPlan: false, reviewers: ["a", "b"] }],
])("%j", (line, expected) => {
  expect(resolve(line)).toMatchObject(expected);
});

test.each([
  "active=soon",
  "warmup=-1",
  "mirror=maybe",
  "threshold=urgent",
  "paths=../up",
  "risk=/etc",
  "risk=*.{js,ts}",
  "paths=!docs",
  "ignore=!keep.log",
])("%s is a usage error that names its key", (line) => {
  expect(() => resolve(line)).toThrow(new RegExp(`^${line.split("=")[0]}: `));
});

test.each([
  ["src", "src/deep/a.js", true],
  ["./src/", "src/a.js", true],
  ["src", "src2/a.js", false],
  ["src", "lib/src/a.js", false],
  [".", "a.js", true],
  ["docs,src/a.js", "src/a.js", true],
  ["*.sql", "db/up.sql", true],
  ["src/*.js", "src/deep/a.js", false],
  ["**/auth/**", "a/auth/b.js", true],
  ["app/[id]", "app/[id]/page.js", true],
])("risk=%s on %s is %s", (risk, path, expected) => {
  expect(resolve(`risk=${risk}`).isRisky(path)).toBe(expected);
});

test("settings are typed as words, as flags, or all in one word", () => {
  const typed = typedSettings({ settings: ["강", "focus=my notes paths=src", ""], risk: "db" });
  expect(formatKeyValues(typed)).toBe('strength=강 focus="my notes" paths=src risk=db\n');
  expect(() => typedSettings({ settings: ["risk=a"], risk: "b" })).toThrow("more than once");
  expect(() => typedSettings({ settings: ["src"] })).toThrow("is not a setting");
});

test("any value is restored as it was saved", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: fc.constantFrom(...'a= "\\\n강') })), (values) => {
      const pairs = new Map(values.map((value, index) => [`key${index}`, value]));
      expect(parseKeyValues(formatKeyValues(pairs))).toEqual(pairs);
    }),
  );
});
