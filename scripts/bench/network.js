// A network that takes time, between the action and the fake GitHub.
import { setTimeout as sleep } from "node:timers/promises";

const API_MS = 150;
const GIT_MS = 600;

/** A fetch or a push is several requests, of which the first stands for it. */
function delayOf({ kind, operation }) {
  if (kind === "git") return operation === "git/advertise" ? GIT_MS : 0;
  return kind === "state" ? 0 : API_MS;
}

/** Delays every call from now on. Returns the list to which each is added, with its `start` and `end`. */
export function slowDown(world) {
  const spans = [];
  const delay = async ({ call, perform }) => {
    const start = performance.now();
    await sleep(delayOf(call));
    const answer = await perform();
    spans.push({ ...call, start, end: performance.now() });
    return answer;
  };
  world.faults.intercept(() => true, delay, { times: Infinity });
  return spans;
}

/** The most operations of which none overlaps another. */
export function inSequence(spans) {
  let [count, free] = [0, 0];
  for (const { start, end } of spans.filter(delayOf).sort((a, b) => a.end - b.end))
    if (start >= free) [count, free] = [count + 1, end];
  return count;
}
