// A user who knows nothing of planlock but what it says, and does that.
import { BOT, MAIN } from "../../fake-github/model/hub.js";
import { adviceIn } from "./advice.js";
import { stacksOf } from "./code.js";
import { attempt, AUTHORS, MAINTAINER, propose, pullsOf, push, REVIEWERS, say, threadOf } from "./people.js";
import { repaired, resolved, sameFiles } from "./repair.js";

/** What a thread shows: planlock's replies since a person last acted there, and then its comment or its body. */
export function screenOf(world, thread) {
  const { actedAt = 0 } = thread.record;
  const own = world.hub.comments.filter(({ number, author }) => number === thread.number && author === BOT);
  const isPlan = ({ body }) => body.startsWith("<!-- planlock:plan");
  const replies = own.filter((comment) => !isPlan(comment) && comment.id > actedAt).map(({ body }) => body);
  const main = thread.record.isPull ? (own.find(isPlan)?.body ?? thread.gate?.description) : thread.body;
  return { replies: replies.reverse(), main: main ?? "" };
}

/** Opens a pull request, unless one for the same purpose is open. */
function open(world, purpose, edit) {
  const files = repaired(world.objects.filesOf(world.tip));
  edit?.(files);
  const isOpen = pullsOf(world).some(({ branch }) => branch.startsWith(`${purpose}-`));
  if (isOpen || sameFiles(files, world.objects.filesOf(world.tip))) return undefined;
  return propose(world, `${purpose}-${world.cause}`, files, AUTHORS[0]);
}

export function openFix(world) {
  const pull = open(world, "fix");
  return pull && `${pull.author} opens #${pull.number}, which fixes the code`;
}

const namedPull = (world, thread, text) => {
  const record = world.hub.issues[/#(\d+)/.exec(text)?.[1] - 1];
  return thread.record.isPull ? thread : record?.isPull ? threadOf(world, record) : undefined;
};

function merge(world, pull, options) {
  const isMerged = pull && attempt(() => pull.merge(options ? MAINTAINER : AUTHORS[0], "merge", options));
  return isMerged && `#${pull.number} is merged${options ? " past its gate" : ""}`;
}

/** Each does what one kind of advice says, and tells of it. Where that cannot be done, it returns nothing. */
const ACTS = {
  command({ world, thread, advice: { text }, shown }) {
    if (text.includes(" adopt ") && !thread.record.isPull) return undefined;
    const [, id = "PLAN_ID"] = / as `([0-9a-f]{8})`/.exec(shown) ?? [];
    const typed = text.replace("PLAN_ID", id);
    const said = thread.comments.filter(({ body }) => body === typed).length;
    return say(world, thread, /--reason|unfreeze/.test(text) ? MAINTAINER : REVIEWERS[said % REVIEWERS.length], typed);
  },
  approve({ thread }) {
    if (!thread.record.isPull) return undefined;
    for (const reviewer of REVIEWERS) thread.approve(reviewer);
    return `${REVIEWERS.join(" and ")} approve #${thread.number}`;
  },
  merge: ({ world, thread, shown }) => merge(world, namedPull(world, thread, shown)),
  bypass: ({ world, thread }) => thread.record.isPull && merge(world, thread, { bypass: true }),
  fix({ world, thread }) {
    if (!thread.record.isPull) return openFix(world);
    const { objects, hub } = world;
    const tip = hub.repository.branch(thread.record.base);
    const [merged, { conflicts }] = [resolved(objects, tip, thread.head), objects.merge(tip, thread.head)];
    if (conflicts.length === 0 && sameFiles(merged, repaired(merged))) return undefined;
    push(world, thread.branch, [...new Set([thread.head, tip])], repaired(merged), AUTHORS[0]);
    return `${AUTHORS[0]} pushes a fix to #${thread.number}`;
  },
  ready: ({ thread }) => thread.record.draft && (thread.markReady(), `#${thread.number} is marked ready`),
  reopen({ world, thread }) {
    const pull = namedPull(world, thread, thread.title);
    return pull?.state === "closed" && (pull.reopen(AUTHORS[0]), `#${pull.number} is reopened`);
  },
  retarget: ({ thread }) =>
    thread.record.isPull &&
    thread.record.base !== MAIN &&
    (thread.retarget(MAIN), `#${thread.number} targets main again`),
  repair({ world, thread, shown }) {
    const pull = open(world, `repair${thread.number}`, (files) => (files["README.md"] = `# ${world.cause}\n`));
    const [, adopt] = /`(planlock adopt [^`]+)`/.exec(shown) ?? [];
    return (
      pull &&
      `${pull.author} opens #${pull.number} as a repair${adopt ? `, and ${say(world, pull, pull.author, adopt)}` : ""}`
    );
  },
  touch({ world, thread, shown }) {
    const pull = open(world, `touch${thread.number}`, (files) => {
      const named = stacksOf(files, world.workflows.main).filter(({ name }) => shown.includes(`\`${name}\``));
      for (const { dir } of named) files[`${dir}/notes.tf`] = `# ${world.cause}\n`;
    });
    // Nothing closes such an issue but a person.
    if (!thread.record.isPull) thread.close(AUTHORS[0]);
    return pull
      ? `${pull.author} opens #${pull.number}, which touches the stacks of #${thread.number}`
      : `#${thread.number} names no stack to touch`;
  },
  restore({ world: { cloud } }) {
    const names = [...cloud.unsaved.keys()];
    for (const name of names) cloud.states.set(name, cloud.unsaved.get(name));
    cloud.unsaved.clear();
    return names.length > 0 && `Somebody pushes the unsaved state of ${names.join(" and ")}`;
  },
  "destroy-by-hand"({ world: { cloud }, thread }) {
    const suffix = `/pr-${/#(\d+)/.exec(thread.title)?.[1] ?? thread.number}`;
    const names = [...cloud.states.keys()].filter((name) => name.endsWith(suffix));
    for (const name of names) cloud.states.delete(name);
    cloud.removeOrphans();
    return names.length > 0 && `Somebody destroys ${names.join(" and ")} by hand`;
  },
  wait: () => undefined,
};

/** Overrides and undoing are for when the rest has been tried. */
const isLastResort = ({ kind, text = "" }) =>
  kind === "bypass" || /--force|--next|abandon|rollback|unlock$|--refresh-only/.test(text);

/**
 * Takes the step that a thread advises. `tries` counts what has been tried there, so that advice which did not help
 * gives way to the next. Returns nothing if there is only waiting to do.
 */
export function follow(world, thread, tries) {
  const { replies, main } = screenOf(world, thread);
  const shown = [...replies, main].join("\n\n");
  const next = /\*\*Next:\*\*.*/.exec(main)?.[0] ?? "";
  const isWaiting = replies.length === 0 && adviceIn(next)[0]?.kind === "wait" && adviceIn(next).length === 1;
  const all = isWaiting ? [] : adviceIn([...replies, next, main].join("\n\n"));
  if (thread.gate?.state === "success" && all.length === 0) all.push({ kind: "merge" });

  const keyOf = (advice) => `${thread.number} ${advice.text ?? advice.kind}`;
  const costOf = (advice) => (tries.get(keyOf(advice)) ?? 0) + (isLastResort(advice) ? 2 : 0);
  for (const advice of all.sort((a, b) => costOf(a) - costOf(b))) {
    const actedAt = world.hub.stamp().id;
    const done = ACTS[advice.kind]({ world, thread, advice, shown });
    if (!done) continue;
    thread.record.actedAt = actedAt;
    tries.set(keyOf(advice), (tries.get(keyOf(advice)) ?? 0) + 1);
    world.reached.count("advice", advice.kind);
    return done;
  }
  return undefined;
}
