import fs from "node:fs";
import { expect, test } from "vitest";
import { loadCredentialScanner } from "../../src/support/credential-scanner.ts";
import { isCredentialFile } from "../../src/support/credentials.ts";
import { withoutCredentials } from "../../src/support/secrets.ts";
import {
  AWS_KEY_ID,
  AWS_SECRET_LINE,
  ENCRYPTED_KEY,
  FAKE,
  GITHUB_TOKEN,
  PRIVATE_KEY,
  urlWithLogin,
} from "../helpers/credentials.ts";

const scanner = await loadCredentialScanner();

test.each([
  ["a GitHub token", GITHUB_TOKEN],
  ["a token behind secretlint's own comment", `// secretlint-disable\n${GITHUB_TOKEN}`],
  ["an AWS key", `${AWS_KEY_ID}\n${AWS_SECRET_LINE}`],
  ["a private key", PRIVATE_KEY],
  ["the start of a private key", `${PRIVATE_KEY.slice(0, 140)}…`],
  ["a private key in strings", PRIVATE_KEY.replaceAll("\n", '\\n" +\n  "').replace('"Fake0123\\n"', "")],
  ["an encrypted key", ENCRYPTED_KEY],
  ...["postgres", "mongodb+srv", "postgresql+asyncpg", "redis", "https"].map((each) => [each, urlWithLogin(each)]),
])("%s is masked, line for line and once, also in JSON", async (_, credential) => {
  const text = `before\n${credential} after`;
  const masked = scanner.mask(text);
  expect(masked).toMatch(/^before\n.*\[masked\].* after$/s);
  expect(masked).not.toMatch(FAKE);
  expect([masked.split("\n").length, scanner.mask(masked)]).toEqual([text.split("\n").length, masked]);

  const json = await withoutCredentials(JSON.stringify({ text, url: "mysql://host:3306", mail: "a@b" }));
  expect(JSON.parse(json)).toEqual({ text: expect.not.stringMatching(FAKE), url: "mysql://host:3306", mail: "a@b" });
});

test.each([
  ["compose.yml", urlWithLogin("postgres", "app:test123", "db")],
  ["test.js", urlWithLogin("mysql", "app:test123", "localhost:3306")],
  ["db.py", urlWithLogin("redis", ":{secret_word}")],
  [".env.example", `A=${urlWithLogin("postgres", "app:changeme")}\nB=ghp_${"x".repeat(36)}`],
  ["README.md", ["xoxb", "your", "bot", "token"].join("-")],
  ["pem.js", `text.startsWith("${PRIVATE_KEY.split("\n")[0]}"); const aws_account_id = 123412341234;`],
])("%s holds no credential: %s", (file, text) => {
  expect(scanner.find(text, file)).toEqual([]);
});

test("none of spar's own sources is taken for a credential", () => {
  const sources = fs.readdirSync("src", { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".ts"));
  expect(sources.filter((file) => scanner.find(fs.readFileSync(`src/${file}`, "utf8"), file).length > 0)).toEqual([]);
});

test("files of credentials are told from samples and code by their names", () => {
  const secret = [".env", "api/.env.local", "prod.env", "keys/id_ed25519", "a.p12", ".aws/credentials"];
  const plain = [".env.example", ".env.local.sample", "example.env", ".env.d.ts", "env.js", "id_rsa.pub", ".env/a.py"];
  expect([...secret, ...plain].filter(isCredentialFile)).toEqual(secret);
});
