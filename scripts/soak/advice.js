// What a person who reads planlock's comment, and nothing else, would do next.

/** The first that fits. */
const READINGS = [
  // "Or comment ... if its run has died" and the like: left alone, the sweep must see to these.
  [/^(Wait|Nothing to do)/, "wait"],
  [/^Reopen/, "reopen"],
  [/^Merge/, "merge"],
  [/`planlock apply`/, "apply"],
  [/`planlock queue`/, "queue"],
  [/`planlock plan`/, "plan"],
];

/** One of the readings, `silent` where there is no comment, or `none` where it asks for nothing that is known here. */
export function adviceOn({ comment }) {
  if (comment === undefined) return "silent";
  const [, next = ""] = /^\*\*Next:\*\* (.*)$/m.exec(comment) ?? [];
  return READINGS.find(([words]) => words.test(next))?.[1] ?? "none";
}

/** The `unlock-state` command that a reply spells out and that is still of use. */
export function stateUnlockOn({ replies }, stateBackend) {
  const offered = [...replies.join("\n").matchAll(/`(planlock unlock-state (\S+) (\S+)) --reason WHY`/g)];
  const [, command] = offered.find(([, , stack, id]) => stateBackend.lockOf(stack)?.ID === id) ?? [];
  return command && `${command} --reason its runner died`;
}
