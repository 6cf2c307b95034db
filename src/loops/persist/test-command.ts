import fs from "node:fs";
import path from "node:path";
import { asObject, asText, parseJson } from "../../support/json.ts";
import { readRegularFile } from "../shared/files.ts";

const PACKAGE_MANAGERS = {
  "pnpm-lock.yaml": "pnpm",
  "yarn.lock": "yarn",
  "bun.lock": "bun run",
  "bun.lockb": "bun run",
};

const SIGNS: [file: string, content: RegExp, command: string][] = [
  ["Makefile", /^test\s*:/m, "make test"],
  ["Cargo.toml", /^/, "cargo test"],
  ["go.mod", /^/, "go test ./..."],
  ["pytest.ini", /^/, "pytest"],
  ["pyproject.toml", /pytest/, "pytest"],
  ["gradlew", /^/, "./gradlew test"],
  ["pom.xml", /^/, "mvn test"],
];

/** The usual way to run the tests of the project at `root`, if its files show one. */
export function findTestCommand(root: string): string | undefined {
  const read = (name: string) =>
    readRegularFile(path.join(root, name))
      ?.toString()
      .replace(/^\uFEFF/, "");
  const script = asText(asObject(asObject(parseJson(read("package.json") ?? "")).scripts).test);
  // `npm init` writes a test script that only fails.
  if (script && !script.includes("no test specified")) {
    const manager = Object.entries(PACKAGE_MANAGERS).find(([lockFile]) => fs.existsSync(path.join(root, lockFile)));
    return `${manager?.[1] ?? "npm"} test`;
  }
  return SIGNS.find(([file, content]) => read(file)?.match(content))?.[2];
}
