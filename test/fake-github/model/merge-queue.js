// Each entry has a commit of its own: its pull request, merged into the entry ahead of it.
import { Refusal } from "../refusal.js";
import { mergeGroupEvent } from "./events.js";
import { testMerge, unmetRule } from "./pulls.js";

/** A push, a new base or a close takes a pull request out of the queue. */
export const queueOf = (hub, branch) =>
  hub.mergeQueue.filter(
    ({ pull, head, base }) => base === branch && pull.base === base && pull.state === "open" && pull.head === head,
  );

export function enqueue(hub, pull, by) {
  const { repository } = hub;
  const { base, head, number } = pull;
  if (pull.state !== "open" || pull.draft || !testMerge(hub, pull).sha) throw new Refusal(422, "It is not mergeable");
  const rule = unmetRule(hub, pull);
  if (rule) throw new Refusal(422, rule);

  const parent = queueOf(hub, base).at(-1)?.commit ?? repository.branch(base);
  const tree = repository.mergeTree(parent, head);
  if (!tree) throw new Refusal(422, "It conflicts with a pull request ahead of it in the queue");
  const message = `Merge pull request #${number}`;
  const commit = repository.commitTree({ tree, parents: [parent, head], by, message });
  const entry = {
    pull,
    head,
    base,
    parent,
    tree,
    commit,
    message,
    branch: `gh-readonly-queue/${base}/pr-${number}-${parent}`,
  };
  repository.setRef(`refs/heads/${entry.branch}`, commit);
  hub.mergeQueue.push(entry);
  mergeGroupEvent(hub, entry, by);
  return entry;
}

/** The entries behind it get new commits. */
export function dequeue(hub, pull, by) {
  const queue = queueOf(hub, pull.base);
  const place = queue.findIndex((entry) => entry.pull === pull);
  if (place < 0) throw new Refusal(422, "It is not in the queue");
  const dropped = queue.slice(place);
  hub.mergeQueue = hub.mergeQueue.filter((entry) => !dropped.includes(entry));
  for (const { branch } of dropped) hub.repository.setRef(`refs/heads/${branch}`, undefined);
  for (const entry of dropped.slice(1)) enqueue(hub, entry.pull, by);
}
