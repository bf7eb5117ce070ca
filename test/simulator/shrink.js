import { play } from "./history.js";
import { Reached } from "./reached.js";

/** Shrinking ends after this many runs, wherever it has got to. */
const MOST_RUNS = 2500;

/** Takes steps out of a failing history, in halves and then one by one, while it breaks the promise in the same way. */
export async function shrink(product, history, failed) {
  const spent = new Reached();
  let world = failed;
  let steps = history.steps.slice(0, history.steps.findIndex(({ tag }) => tag === failed.cause) + 1 || undefined);
  for (let size = Math.ceil(steps.length / 2); size > 0 && spent.runs < MOST_RUNS;) {
    const before = steps.length;
    for (let end = steps.length; end > 0 && spent.runs < MOST_RUNS; end -= size) {
      const fewer = steps.filter((_, at) => at < end - size || at >= end);
      const again = await play(product, spent, { ...history, steps: fewer, isShrunk: true });
      if (again.violation?.kind === failed.violation.kind) [steps, world] = [fewer, again];
    }
    if (size > 1 || steps.length === before) size = Math.floor(size / 2);
  }
  return world;
}
