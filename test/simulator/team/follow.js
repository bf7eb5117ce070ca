// A user who knows nothing of planlock but what it says, and does that.
import { BOT } from "../../fake-github/model/hub.js";
import { waysIn, waysInGate } from "./advice.js";
import { DONE_ALREADY, STEPS } from "./steps.js";

/** What a thread shows: its comment or its body, and planlock's replies since advice was last followed there. */
export function screenOf(world, thread) {
  const { followedAt = 0 } = thread.record;
  const own = world.hub.comments.filter(({ number, author }) => number === thread.number && author === BOT);
  const isPlan = ({ body }) => /^<!-- planlock:(plan|scope) /.test(body);
  // Each workflow has a plan comment of its own.
  const plans = own.filter(isPlan);
  const replies = own.filter((comment) => !isPlan(comment) && comment.id > followedAt).map(({ body }) => body);
  const main = thread.record.isPull
    ? plans.map(({ body }) => body).join("\n") || thread.gate?.description
    : thread.body;
  return { replies: replies.reverse(), main: main ?? "" };
}

/** Overrides and undoing are for when the rest has been tried. */
const isLastResort = ({ command = "", text = "" }) =>
  /--force|--next|--break-glass|abandon|rollback|^unlock$|--refresh-only/.test(command) || /bypass/.test(text);

const nameOf = (way) => way.map(({ kind, command, words, ids, text }) => [kind, command, words, ids, text]).join();

/** Takes a way's steps, up to one that cannot be taken. Tells of those that it took. */
function take(way, given) {
  const done = [];
  for (const step of way) {
    const told = STEPS[step.kind]({ ...given, step });
    if (!told) break;
    if (told !== DONE_ALREADY) done.push(told);
    given.world.reached.count("advice", step.kind);
  }
  return done.join(". ");
}

/**
 * Does what a thread advises. `tries` counts what has been tried there, so that a way which did not help gives way to
 * the next. Returns nothing if there is only waiting to do.
 */
export function follow(world, thread, tries) {
  const { replies, main } = screenOf(world, thread);
  const pages = [...replies, main];
  const ways = pages.flatMap((page) => waysIn(world.advised, page));
  // GitHub's merge box shows the gate to whoever is advised to merge.
  const isAtMergeBox = ways.length === 0 || ways.flat().some(({ kind }) => kind === "merge");
  if (thread.record.isPull && isAtMergeBox) ways.push(...waysInGate(thread.gate?.description));
  if (thread.gate?.state === "success" && waysIn(world.advised, main).length === 0) ways.push([{ kind: "merge" }]);

  const keyOf = (way) => `${thread.number} ${nameOf(way)}`;
  const costOf = (way) => (tries.get(keyOf(way)) ?? 0) + (way.some(isLastResort) ? 2 : 0);
  const followedAt = world.hub.stamp().id;
  for (const way of ways.sort((a, b) => costOf(a) - costOf(b))) {
    const done = take(way, { world, thread, page: pages.join("\n") });
    if (!done) continue;
    thread.record.followedAt = followedAt;
    tries.set(keyOf(way), (tries.get(keyOf(way)) ?? 0) + 1);
    return done;
  }
  return undefined;
}
