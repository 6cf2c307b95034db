// Package managers fill node_modules by the lock file, so a pull request could have records installed there.
const FORBIDDEN_FOLDERS = ["..", ".git", "node_modules"];

/** Why the project key `records` cannot have this value, as a phrase. A pull request can write anything there. */
export function recordsKeyProblem(value: string): string | undefined {
  if (/^[/~-]/.test(value)) return `starts with "${value[0]}"`;
  if (/[\p{C}\\:]/u.test(value)) return "has a control character, a backslash or a colon";
  const names = value.split("/").filter((name) => name !== "" && name !== ".");
  if (names.length === 0) return "is the top of the repository";
  if (Buffer.byteLength(value) > 200) return "is longer than 200 bytes";
  const forbidden = names.find((name) => FORBIDDEN_FOLDERS.includes(name.toLowerCase()));
  return forbidden && `leads through "${forbidden}"`;
}

export const RECORDS_KEY_HINT = 'Name a folder inside the repository, such as records = ".reviews".';
