import type { SecretLintRuleContext, SecretLintRuleCreator, SecretLintSourceCode } from "@secretlint/types";
import { type Credential, maskCredentials, narrowCredential, type RuleMatch } from "./credentials.ts";

/** Knows credentials by their form, whoever they belong to. */
export interface CredentialScanner {
  /** Those that may be real. `file` is the text's name, if it has one, since some rules are about one kind of file. */
  find(text: string, file?: string): Credential[];
  /** Masks samples too, which costs nothing in a text that is only read. */
  mask(text: string, file?: string): string;
}

// The comment filter would let the text itself switch the rules off.
const isScanner = ({ meta }: SecretLintRuleCreator) => meta.type === "scanner";

// secretlint knows a private key only if it is whole and unencrypted. A quotation is often cut, or split into strings.
const KEY_GAP = String.raw`(?:\s|\\?["'](?: ?[+,])?){1,200}`;
const KEY_HEADERS = String.raw`(?:\s+(?:Proc-Type|DEK-Info|Version|Comment): [\w ,.:/@()-]{1,80}?(?=\s\s|\n)){0,4}`;
const KEY_BODY = String.raw`${KEY_GAP}[A-Za-z0-9+/=]{32,}(?:${KEY_GAP}[A-Za-z0-9+/=]{20,})*(?:\s+[A-Za-z0-9+/=]+(?=\s+-----END))?`;
const OWN_RULES = {
  PrivateKey: new RegExp(`-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----${KEY_HEADERS}${KEY_BODY}`, "g"),
  // It knows the plain URLs of PostgreSQL, MySQL and MongoDB only.
  OtherConnection:
    /\b(?:rediss?|amqps?|mariadb|mssql|sqlserver|(?:postgresql|mysql|mssql)\+\w{1,20}):\/\/[^\s:/@]{0,100}:[^\s/@]{4,200}@[\w.-]+/g,
};

/** Loads secretlint's recommended rules, which are not in the bundle. Call it only when there is a text to scan. */
export async function loadCredentialScanner(): Promise<CredentialScanner> {
  const { rules } = await import("@secretlint/secretlint-rule-preset-recommend");
  const match = matcherOf(rules.filter(isScanner));
  function scan(text: string, file = "text"): Credential[] {
    // In JSON and in code, a line break is an escape. Spaces keep every position.
    const plain = text.replace(/\\{1,4}[nrt]/g, ({ length }) => " ".repeat(length));
    const more = Object.entries(OWN_RULES).flatMap(([kind, pattern]) =>
      [...plain.matchAll(pattern)].map(({ index, 0: { length } }) => ({ kind, start: index, end: index + length })),
    );
    return [...match(plain, file), ...more].flatMap((each) => narrowCredential(text, each, file) ?? []);
  }
  return {
    find: (text, file) => scan(text, file).filter(({ isSample }) => !isSample),
    mask: (text, file) => maskCredentials(text, scan(text, file)),
  };
}

/**
 * Runs the rules directly, so no configuration is read. secretlint's own runner keeps a profile of every text that it
 * has seen, and gets slower with each.
 */
function matcherOf(rules: readonly SecretLintRuleCreator[]): (content: string, file: string) => RuleMatch[] {
  const matches: RuleMatch[] = [];
  const context: SecretLintRuleContext = {
    sharedOptions: {},
    createTranslator: () => (id, data) => ({ message: "", messageId: String(id), data }),
    report: ({ message, range: [start, end] }) =>
      matches.push({ kind: message.messageId, start, end, key: message.data?.KEY }),
    ignore() {},
  };
  const handlers = rules.map((rule) => rule.create(context, { enableIDScanRule: true }));
  return (content, filePath) => {
    // The rules read only these fields. Given the extension .p12, one of them would read the disk.
    const source = { content, filePath, ext: filePath.endsWith(".json") ? ".json" : "" } as SecretLintSourceCode;
    for (const handler of handlers) void handler.file?.(source);
    return matches.splice(0);
  };
}
