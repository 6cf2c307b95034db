// GitHub allows 80 requests a minute that create content, and GitLab more. These come to at most 75.
const BURST = 15;
const INTERVAL_MS = 1000;

const busyUntil = new Map<string, number>();

/** Books one write to a server, and gives the milliseconds to wait first. A few go at once, and then one a second. */
export function bookWrite(origin: string, now: number): number {
  const until = Math.max(busyUntil.get(origin) ?? now, now) + INTERVAL_MS;
  busyUntil.set(origin, until);
  return Math.max(0, until - now - BURST * INTERVAL_MS);
}
