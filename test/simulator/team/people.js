// The team, and what each of them can do on GitHub.
import { dispatchEvent } from "../../fake-github/model/events.js";
import { BOT, MAIN } from "../../fake-github/model/hub.js";
import { moveBranch, openPull } from "../../fake-github/model/pulls.js";
import { Issue, Pull } from "../../world/threads.js";

export const AUTHORS = ["mira", "ines"];
/** They write no code, so somebody can always approve. */
export const REVIEWERS = ["tomas", "rana"];
/** They are asked only for an approval by id, where the others may all be behind the change. */
export const OUTSIDERS = ["omar", "lena"];
export const MAINTAINER = "maya";
export const READER = "rex";
export const PEOPLE = {
  mira: "write",
  ines: "write",
  tomas: "write",
  rana: "write",
  maya: "maintain",
  rex: "read",
  omar: "write",
  lena: "write",
};

export const threadOf = ({ hub }, record) =>
  record.isPull ? new Pull(hub, record, (files) => files) : new Issue(hub, record);

/** A name that stays when shrinking renumbers the threads. */
export const nameOf = ({ record }) => record.branch ?? record.title.replace(/#\d+/g, "");

export const pullsOf = (world, state = "open") =>
  world.hub.pulls.map((record) => threadOf(world, record)).filter((pull) => pull.state === state);

/** Nobody comments on a pull request that is hidden or locked, or reopens it. */
export const isWithinReach = ({ record }) => !record.hidden && !record.locked;

/** planlock's open issues, without its lock records. */
export const issuesOf = (world) =>
  world.hub.issues
    .filter(
      ({ isPull, state, author, labels }) =>
        !isPull && state === "open" && author === BOT && labels.includes("planlock"),
    )
    .map((record) => threadOf(world, record));

export function say(world, thread, by, text) {
  thread.say(by, text);
  world.judge.commanded({ thread: thread.number, by, text });
  return `${by} comments \`${text}\` on #${thread.number}`;
}

/** Runs the workflow by hand. */
export function dispatch(world, pull, by, text) {
  world.clock.step();
  dispatchEvent(world.hub, by, MAIN, { command: text.replace("planlock ", ""), "pull-request": pull?.number ?? "" });
  world.judge.commanded({ thread: pull?.number, by, text });
  return `${by} dispatches \`${text}\`${pull ? ` for #${pull.number}` : ""}`;
}

/** Commits all of `files` on top of `parents`. */
export function commit(world, parents, files, by) {
  world.clock.step();
  const id = world.hub.repository.commitTree({
    tree: world.objects.edited(undefined, files),
    parents,
    by,
    message: world.cause,
  });
  if (parents.length === 1) world.judge.authored(by, parents[0], id);
  return id;
}

export const propose = (world, branch, files, author, { from = world.tip, ...more } = {}) =>
  proposeCommit(world, branch, commit(world, [from], files, author), author, more);

export function proposeCommit(world, branch, head, author, more) {
  moveBranch(world.hub, branch, head, author);
  const fields = { author, title: branch, branch, base: MAIN, head, draft: false, fork: false, ...more };
  return threadOf(world, openPull(world.hub, fields));
}

export const push = (world, branch, parents, files, by) =>
  moveBranch(world.hub, branch, commit(world, parents, files, by), by);

/** Does what GitHub may refuse, such as a merge. Undefined if it does. */
export function attempt(act) {
  try {
    return act();
  } catch (error) {
    if (!error.status) throw error;
  }
}
