/** Where CI gets spar from. */
export type SparSource = GitSource | TarballSource;

/** It has no place for a user name or a password, so neither can reach a file. */
export interface GitSource {
  kind: "git";
  host: string;
  /** Such as `owner/repo`. */
  path: string;
  ref: string;
}

export interface TarballSource {
  kind: "tarball";
  bytes: Buffer;
}
