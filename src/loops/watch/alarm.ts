// Timers stand still while a laptop sleeps, so a long wait looks at the clock now and then.
const MAX_NAP_MS = 30_000;

/** An alarm clock that can be set earlier, and never later, until it has rung. Times are epoch seconds. */
export function createAlarm(now: () => number, signal: AbortSignal) {
  let ringsAt = Infinity;
  let rouse = () => {};
  signal.addEventListener("abort", () => rouse(), { once: true });
  return {
    ringBy(time: number) {
      if (time >= ringsAt) return;
      ringsAt = time;
      rouse();
    },
    /** Resolves when it rings, or at once when the signal aborts. */
    async wait() {
      while (!signal.aborted && now() < ringsAt) {
        let timer: NodeJS.Timeout | undefined;
        await new Promise<void>((resolve) => {
          rouse = resolve;
          timer = setTimeout(resolve, Math.min((ringsAt - now()) * 1000, MAX_NAP_MS));
        });
        clearTimeout(timer);
      }
      ringsAt = Infinity;
    },
  };
}
