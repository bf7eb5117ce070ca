import { play } from "./history.js";
import { Reached } from "./reached.js";

const MOST_TRIES = 250;

/** Takes steps out of a failing history, in halves and then one by one, while it breaks the promise in the same way. */
export async function shrink(product, history, failed) {
  let [{ steps }, world, tries] = [history, failed, 0];
  steps = steps.slice(0, steps.findIndex(({ tag }) => tag === failed.cause) + 1 || undefined);
  for (let size = Math.ceil(steps.length / 2); size > 0 && tries < MOST_TRIES;) {
    const before = steps.length;
    for (let end = steps.length; end > 0 && tries++ < MOST_TRIES; end -= size) {
      const fewer = steps.filter((_, at) => at < end - size || at >= end);
      const again = await play(product, new Reached(), { ...history, steps: fewer, isShrunk: true });
      if (again.violation?.kind === failed.violation.kind) [steps, world] = [fewer, again];
    }
    if (size > 1 || steps.length === before) size = Math.floor(size / 2);
  }
  return world;
}
