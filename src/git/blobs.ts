import { createHash, type Hash } from "node:crypto";
import { Refusal } from "../support/errors.ts";
import type { Repo } from "./repository.ts";
import { configFlags, gitBytes } from "./runner.ts";

export interface BlobSink {
  write(bytes: Buffer): void;
  end(): void;
}

/** Streams blobs in order, byte for byte: no filter, attribute or line-ending setting applies. */
export async function streamBlobs(
  repo: Repo,
  ids: readonly string[],
  open: (index: number, size: number) => BlobSink,
  type: "blob" | "tree" = "blob",
): Promise<void> {
  if (ids.length === 0) return;
  let index = 0;
  let header = "";
  let blob: { sink: BlobSink; remaining: number } | undefined;

  // Each answer is "<id> blob <size>\n", the content, and one more line feed.
  function onOutput(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; ) {
      if (!blob) {
        const end = chunk.indexOf(0x0a, at);
        header += chunk.toString("latin1", at, end === -1 ? undefined : end);
        if (end === -1) return;
        const size = blobSize(header, type);
        blob = { remaining: size, sink: open(index++, size) };
        header = "";
        at = end + 1;
      } else if (blob.remaining > 0) {
        const bytes = chunk.subarray(at, at + blob.remaining);
        blob.sink.write(bytes);
        blob.remaining -= bytes.length;
        at += bytes.length;
      } else {
        blob.sink.end();
        blob = undefined;
        at++;
      }
    }
  }

  // Without the limits, git keeps as much of a large pack in memory as it has read.
  const limits = configFlags("core.packedGitLimit=64m", "core.packedGitWindowSize=8m", "core.deltaBaseCacheLimit=32m");
  await gitBytes(repo, [...limits, "cat-file", "--batch", "--buffer"], { input: `${ids.join("\n")}\n`, onOutput });
}

export async function readBlobs(repo: Repo, ids: readonly string[], type?: "tree"): Promise<Buffer[]> {
  const blobs: Buffer[] = [];
  const collect = (): BlobSink => {
    const parts: Buffer[] = [];
    return { write: (bytes) => parts.push(bytes), end: () => blobs.push(Buffer.concat(parts)) };
  };
  await streamBlobs(repo, ids, collect, type);
  return blobs;
}

export async function writeBlob(repo: Repo, content: Buffer): Promise<void> {
  await gitBytes(repo, ["hash-object", "-w", "--stdin"], { input: content });
}

/** A hash that gives a blob's id once it has been fed the blob's content. `likeId` tells the repository's algorithm. */
export function startBlobHash(size: number, likeId: string): Hash {
  return createHash(likeId.length === 64 ? "sha256" : "sha1").update(`blob ${size}\0`);
}

function blobSize(header: string, expected: string): number {
  const [id, type, size] = header.split(" ");
  if (type === expected) return Number(size);
  throw new Refusal(`The repository lacks the file content ${id}.`, {
    hint: "Run git fetch, or git fsck if it is damaged.",
  });
}
