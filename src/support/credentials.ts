// What counts as a credential in a text or by a file's name, and how one is masked.

const MASK = "[masked]";

const SAMPLE_FILE = /(^|[/._-])(example|sample|template|tmpl|tpl|dist|defaults?|schema)(\.[^/]*)?$/i;
const CODE_FILE = /\.([cm]?[jt]sx?|py|rb|md)$/i;
const CREDENTIAL_FILE =
  /(^|\/)(\.env([._-][^/]*)?|[^/]+\.(env|p12|pfx|ppk|jks)|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|[._]netrc|\.(pgpass|pypirc|git-credentials)|\.aws\/credentials)$/i;

const URL_LOGIN = /^(?<scheme>[\w+:]+:\/\/)(?<login>(?<user>[^:/"]*):(?<password>[^@"]+))@(?<host>[\w.-]*)/;
const LOCAL_HOST = /^([\w-]+|127\.0\.0\.1|0\.0\.0\.0|host\.docker\.internal)$/;
const PLACEHOLDER = /(?<![a-z0-9])(your|change.?me)|:[<[{%$#]|:(pass|password|secret)$|EXAMPLE$/i;

/** What a rule reports. `key` is the credential itself, if the rule says so. */
export interface RuleMatch {
  kind: string;
  start: number;
  end: number;
  key?: string;
}

export interface Credential {
  start: number;
  value: string;
  /** It has the form, but is a placeholder or the login of a database on the developer's machine. */
  isSample: boolean;
}

/** Whether files of this name exist to hold credentials, as `.env` does and `.env.example` does not. */
export function isCredentialFile(file: string): boolean {
  return CREDENTIAL_FILE.test(file) && !isSampleFile(file) && !CODE_FILE.test(file);
}

export function isCredentialSample(file: string): boolean {
  return CREDENTIAL_FILE.test(file) && isSampleFile(file);
}

export function isSampleFile(file: string): boolean {
  return SAMPLE_FILE.test(file);
}

/** The secret part of a match, such as the login of a URL. Undefined if it has none. */
export function narrowCredential(text: string, match: RuleMatch, file: string): Credential | undefined {
  const { kind, key } = match;
  // The ids of accounts, users and roles open nothing.
  if (kind === "AWSAccountID" || (kind === "AWSAccessKeyID" && !/^A[KS]IA/.test(text.slice(match.start, match.end))))
    return undefined;
  // This rule's range begins at the name of the setting, and ends too early.
  if (kind === "AWSSecretAccessKey" && key) return credentialAt(text.indexOf(key, match.start), key, file);
  const value = text.slice(match.start, match.end);
  if (!/Connection$|^BasicAuth$/.test(kind)) return credentialAt(match.start, value, file);
  const { scheme = "", login, user, password, host = "" } = URL_LOGIN.exec(value)?.groups ?? {};
  if (!login) return undefined;
  const credential = credentialAt(match.start + scheme.length, login, file);
  return { ...credential, isSample: credential.isSample || user === password || LOCAL_HOST.test(host) };
}

/** Every line of the text keeps its number. Masking twice changes nothing more. */
export function maskCredentials(text: string, credentials: readonly Credential[]): string {
  let [masked, done] = ["", 0];
  for (const { start, value } of credentials.toSorted((a, b) => a.start - b.start || b.value.length - a.value.length)) {
    const end = start + value.length;
    if (end <= done) continue;
    masked += text.slice(done, start) + text.slice(Math.max(start, done), end).replace(/[^\r\n]+/g, MASK);
    done = end;
  }
  return masked + text.slice(done);
}

function credentialAt(start: number, value: string, file: string): Credential {
  const isFilledIn = /(.)\1{9}/.test(value) && (isSampleFile(file) || file.endsWith(".md"));
  return { start, value, isSample: isFilledIn || (value.length < 200 && PLACEHOLDER.test(value)) };
}
