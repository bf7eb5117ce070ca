// The issues about writes from outside. The states in which one step finds a write share one, and later writes join it.
import { groupBy } from "../stacks/group-by.js";
import { outsideWritesIn, type Contents } from "./contents.js";
import type { Event, Stamp } from "./events.js";
import { NOBODY } from "./holder.js";
import { enqueue } from "./outbox.js";
import { writesFoundIn } from "./sightings.js";
import type { Ledger } from "./state.js";

/** An issue lists no more than this. The history has the rest. */
const [STACKS_LISTED, CHANGES_LISTED] = [100, 50];

const byTopic = ({ states }: Ledger): Map<string, Contents[]> =>
  groupBy(
    Object.values(states).flatMap(({ contents }) => contents ?? []),
    ({ topic }) => (topic === undefined ? [] : [topic]),
  );

/** Follows every step. An apply leaves an issue open, since somebody has still to find out who wrote. */
export function keepOutsideIssues(before: Ledger, ledger: Ledger, event: Event & Stamp): void {
  const [was, now] = [byTopic(before), byTopic(ledger)];
  const written = writesFoundIn(ledger, ledger.sequence + 1).flatMap(({ contents, write }) =>
    write.kind === "outside" ? (contents.topic ?? []) : [],
  );
  const dealtWith = [...was].flatMap(([topic, own]) =>
    event.kind !== "claimed" && (now.get(topic)?.length ?? 0) < own.length ? topic : [],
  );
  for (const topic of new Set([...written, ...dealtWith])) {
    const left = now.get(topic) ?? [];
    const states = left.slice(0, STACKS_LISTED).map((contents) => ({
      stack: contents.stack,
      blocked: contents.blocked,
      writes: outsideWritesIn(contents).map((write) => ({
        ...write,
        changes: write.changes.slice(0, CHANGES_LISTED),
        count: write.changes.length,
      })),
    }));
    ledger.outbox = ledger.outbox.filter(({ task }) => task.kind !== "show-outside" || task.topic !== topic);
    enqueue(ledger, NOBODY, { kind: "show-outside", topic, states, count: left.length }, event);
  }
}
