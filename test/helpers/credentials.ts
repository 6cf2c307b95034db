// Fakes that have the form of credentials. They are put together here, so that no scanner flags the repository.

const filler = (length: number) => "Fake0123".repeat(length).slice(0, length);
const pem = (kind: string, lines: string[]) =>
  [`-----BEGIN ${kind} KEY-----`, ...lines, `-----END ${kind} KEY-----\n`].join("\n");

/** Every fake holds this, so a text without it has no part of one. */
export const FAKE = /Fake0123|FAKE0123/;

export const GITHUB_TOKEN = `ghp_${filler(36)}`;
export const AWS_KEY_ID = `AKIA${filler(16).toUpperCase()}`;
export const AWS_SECRET_LINE = `aws_secret_access_key = ${filler(40)}`;
export const PRIVATE_KEY = pem("RSA PRIVATE", [`MI${filler(62)}`, ...Array(20).fill(filler(64)), "Fake0123"]);
export const ENCRYPTED_KEY = pem("RSA PRIVATE", ["Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,00", "", filler(64)]);

export function urlWithLogin(scheme: string, login = `app:${filler(12)}`, host = "db.corp.invalid"): string {
  return `${scheme}://${login}@${host}/shop`;
}
