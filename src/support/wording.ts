export const MEGABYTE = 1_000_000;

export function formatBytes(bytes: number): string {
  if (bytes >= 1000 * MEGABYTE) return `${Number((bytes / 1000 / MEGABYTE).toFixed(1))} GB`;
  if (bytes >= MEGABYTE) return `${Number((bytes / MEGABYTE).toFixed(2))} MB`;
  return bytes >= 1000 ? `${Number((bytes / 1000).toFixed(1))} KB` : `${bytes} bytes`;
}

export function formatSeconds(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole >= 3600) return `${Math.floor(whole / 3600)}h ${Math.floor((whole % 3600) / 60)}m`;
  return whole < 60 ? `${whole}s` : `${Math.floor(whole / 60)}m ${whole % 60}s`;
}

export function countOf(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

export function shortId(commit: string): string {
  return commit.slice(0, 7);
}

/** Shows a value inside a message so that its ends and any odd characters can be seen. */
export function quote(value: string): string {
  return JSON.stringify(truncate(value, 200));
}

export function nameSome(paths: readonly string[]): string {
  const named = paths.slice(0, 3).map(quote).join(", ");
  return paths.length > 3 ? `${named} and ${paths.length - 3} more` : named;
}

export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

export function isBlank(text: string | undefined): boolean {
  return text === undefined || text.trim() === "";
}
