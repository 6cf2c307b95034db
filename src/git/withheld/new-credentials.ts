import { loadCredentialScanner } from "../../support/credential-scanner.ts";
import { type Credential, maskCredentials } from "../../support/credentials.ts";
import { secretVariables } from "../../support/secrets.ts";
import { decodeUtf16 } from "../../support/text-file.ts";
import { MEGABYTE } from "../../support/wording.ts";
import { streamBlobs } from "../blobs.ts";
import { blobOf, type ChangedFile, type FileVersion } from "../file-versions.ts";
import { findTextsInTree } from "../known-content.ts";
import type { Repo } from "../repository.ts";
import { git } from "../runner.ts";

const MAX_SCANNED_BYTES = 32 * MEGABYTE;
// Any other name that ends in KEY may be that of a project or a cache, and a file may well hold such a value.
const SURELY_SECRET = /(TOKEN|SECRET|PASSWORD|(API|ACCESS|SECRET|PRIVATE)_KEY)$/;

interface CredentialHolder {
  file: ChangedFile;
  /** A stored copy without the credentials. There is none of a new file that holds nothing else, such as a key. */
  masked?: FileVersion;
}

/** A file's bytes as text. `encode` writes them back as they were. */
interface Reading {
  text: string;
  encode(text: string): Buffer;
}

interface ScannedFile extends Reading {
  file: ChangedFile;
  credentials: Credential[];
}

/** The files that hold a credential which is nowhere in the committed tree `base`. */
export async function findNewCredentials(
  repo: Repo,
  base: string,
  files: readonly ChangedFile[],
): Promise<CredentialHolder[]> {
  const scanned = await scanFiles(repo, files);
  const values = scanned.flatMap(({ credentials }) => credentials.map(({ value }) => value));
  const committed = await findTextsInTree(repo, base, values);
  const holders: CredentialHolder[] = [];
  for (const each of scanned) {
    const credentials = each.credentials.filter(({ value }) => !committed.has(value));
    if (credentials.length === 0) continue;
    const masked = holdsNothingElse(each) ? undefined : await storeMasked(repo, { ...each, credentials });
    holders.push({ file: each.file, masked });
  }
  return holders;
}

/** Returns only the files in which something was found. */
async function scanFiles(repo: Repo, files: readonly ChangedFile[]): Promise<ScannedFile[]> {
  if (files.length === 0) return [];
  const scanner = await loadCredentialScanner();
  const secrets = secretVariables(repo.env).flatMap(([name, value]) => (SURELY_SECRET.test(name) ? [value] : []));
  const scanned: ScannedFile[] = [];
  function scan(file: ChangedFile, bytes: Buffer): void {
    for (const { text, encode } of readingsOf(bytes)) {
      const credentials = [...scanner.find(text, file.path), ...secrets.flatMap((value) => mentionsOf(value, text))];
      if (credentials.length > 0) return void scanned.push({ file, text, encode, credentials });
    }
  }
  const ids = files.map(({ after }) => blobOf(after));
  await streamBlobs(repo, ids, (index) => {
    const parts: Buffer[] = [];
    let size = 0;
    return {
      write(bytes) {
        size += bytes.length;
        if (size <= MAX_SCANNED_BYTES) parts.push(bytes);
      },
      end: () => size <= MAX_SCANNED_BYTES && files[index] && scan(files[index], Buffer.concat(parts)),
    };
  });
  return scanned;
}

/** A byte-order mark may also stand before plain bytes, and a packet then shows those. */
function readingsOf(bytes: Buffer): Reading[] {
  const plain = { text: bytes.toString("latin1"), encode: (text: string) => Buffer.from(text, "latin1") };
  const text = decodeUtf16(bytes.subarray(0, bytes.length - (bytes.length % 2)));
  const inOrder = (littleEndian: Buffer) => (bytes[0] === 0xff ? littleEndian : littleEndian.swap16());
  return text ? [{ text, encode: (masked) => inOrder(Buffer.from(masked, "utf16le")) }, plain] : [plain];
}

function mentionsOf(value: string, text: string): Credential[] {
  const mentions: Credential[] = [];
  for (let start = text.indexOf(value); start !== -1; start = text.indexOf(value, start + value.length))
    mentions.push({ start, value, isSample: false });
  return mentions;
}

function holdsNothingElse({ file, text, credentials }: ScannedFile): boolean {
  const isKey = /^\s*-----BEGIN /.test(text) || credentials.some(({ value }) => value.trim() === text.trim());
  return file.before === "" && (isKey || /(^|\/)\.(npmrc|envrc)$/.test(file.path));
}

async function storeMasked(repo: Repo, { file, text, encode, credentials }: ScannedFile): Promise<FileVersion> {
  const input = encode(maskCredentials(text, credentials));
  return file.after.replace(blobOf(file.after), await git(repo, ["hash-object", "-w", "--stdin"], { input }));
}
