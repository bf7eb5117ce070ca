// Cron expressions in a time zone: when a window is open, and which of a schedule's two times came last.
import { Cron } from "croner";
import * as z from "zod";

/** From each time that `cron` names, for `duration` milliseconds, applies are allowed or denied. */
export const Window = z.object({
  effect: z.enum(["allow", "deny"]),
  cron: z.string(),
  duration: z.number(),
  timezone: z.string(),
});
export type Window = z.infer<typeof Window>;

const MINUTE = 60_000;
/** Windows that shut each other out this many times in a row are taken never to open. */
const MOST_STEPS = 400;

const cronIn = (timezone: string, cron: string) => new Cron(cron, { timezone, mode: "5-part" });

/** Throws if the expression or the time zone is not valid. Undefined if the time never comes. */
export const nextTime = (cron: string, timezone: string, after: number): number | undefined =>
  cronIn(timezone, cron).nextRun(new Date(after))?.getTime();

/** The latest time that is not after `now`. */
export const lastTime = (cron: string, timezone: string, now: number): number | undefined =>
  cronIn(timezone, cron)
    .previousRuns(1, new Date(now + 1000))[0]
    ?.getTime();

/** The start of the window's period that includes `time`, or else of its next one. */
const startOf = ({ cron, timezone, duration }: Window, time: number): number =>
  nextTime(cron, timezone, time - duration) ?? Infinity;

/** `time` if these windows let an apply begin then. Otherwise a later time before which they do not. */
function notBefore(windows: Window[], time: number): number {
  const allowing = windows.filter(({ effect }) => effect === "allow");
  const allowed = allowing.length > 0 ? Math.min(...allowing.map((window) => startOf(window, time))) : time;
  const denied = windows.flatMap((window) => {
    const start = window.effect === "deny" ? startOf(window, time) : Infinity;
    return start <= time ? start + window.duration : [];
  });
  return Math.max(time, allowed, ...denied);
}

function search(sets: Window[][], from: number): number | undefined {
  for (let time = from, steps = 0; steps < MOST_STEPS && time < Infinity; steps++) {
    const next = Math.max(...sets.map((windows) => notBefore(windows, time)));
    if (next === time) return time;
    time = next;
  }
  return undefined;
}

/** Many stacks have the same windows, and a run asks about each many times. */
const searched = new Map<string, number | undefined>();

/**
 * The first time, from the minute of `now` on, at which each set of windows is open. A set is open during any of its
 * `allow` windows, or always if it has none, and never during a `deny` window. Undefined if no such time is in sight.
 */
export function nextOpening(sets: Window[][], now: number): number | undefined {
  const from = now - (now % MINUTE);
  const key = JSON.stringify([sets, from]);
  if (!searched.has(key)) searched.set(key, search(sets, from));
  return searched.get(key);
}
