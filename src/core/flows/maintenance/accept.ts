// People deal with a write from outside by `planlock accept`, or by closing its issue where it blocks nothing.
import { blockOf, outsideWritesIn } from "../../domain/ledger/contents.js";
import { topicIn } from "../../domain/ledger/outside-issues.js";
import type { Job } from "../../domain/ledger/references.js";
import { labelOfScope } from "../../domain/ledger/scope-name.js";
import { otherScopes } from "../../domain/ledger/seats.js";
import type { Command } from "../../domain/rules/commands.js";
import { refused, type Outcome } from "../../domain/rules/outcome.js";
import { select, selectableByName } from "../../domain/rules/selection.js";
import { prose } from "../../domain/text/prose.js";
import { names } from "../../domain/text/quoting.js";
import type { LayoutPorts, Ports, SyncPorts } from "../ports.js";
import { layoutAt, refsOf } from "../stacks/layouts.js";
import { reconcile } from "../sync/reconcile.js";

export async function acceptCommand(s: SyncPorts & LayoutPorts, { selector, reason }: Command): Promise<Outcome> {
  const ledger = await s.ledger.current();
  const { states, changes } = ledger;
  const due = Object.entries(states).flatMap(([key, { contents }]) =>
    contents && (blockOf(contents) ?? outsideWritesIn(contents).length > 0) ? { key, ...contents } : [],
  );
  const { stacks } = await layoutAt(s, s.defaultCommit, refsOf(s, s.defaultBranch));
  const own = [
    ...stacks.map(({ name, lockKey: key }) => ({ name, key })),
    ...Object.values(changes).flatMap((change) => change.stacks),
  ];
  const known = new Set([...due.map(({ stack }) => stack), ...own.map(({ name }) => name)]);
  const named = select(selector, selectableByName([...known], stacks));
  // Another scope may give the same name to another state.
  const others = otherScopes(ledger).map(labelOfScope);
  const goesByName = (stack: string, scope = "") =>
    others.length === 0 || !(others.includes(scope) || own.some(({ name }) => name === stack));
  const chosen = due.filter(
    ({ key, stack, scope }) =>
      (named.includes(stack) && goesByName(stack, scope)) ||
      own.some((each) => each.key === key && named.includes(each.name)),
  );
  if (chosen.length === 0) return refused({ kind: "nothing-to-accept" });

  const keys = chosen.map(({ key }) => key);
  const decision = await s.ledger.commit({
    kind: "states-accepted",
    keys,
    reason,
    ended: await endedRestores(s, keys),
  });
  await reconcile(s);
  if (decision.kind === "refused") return refused(decision.refusal);
  const summary = `The state of ${names(chosen.map(({ stack }) => stack))} is accepted as it is.`;
  return { result: "done", summary, reply: prose(summary) };
}

/** The jobs that began to restore these states, and have ended without saying so. */
export async function endedRestores(s: Ports<"ledger" | "runs">, keys: string[]): Promise<Job[]> {
  const { states } = await s.ledger.current();
  const ended: Job[] = [];
  for (const { job, since } of keys.flatMap((key) => states[key]?.contents?.restore?.running ?? []))
    if (await s.runs.hasEnded(job, since)) ended.push(job);
  return ended;
}

/** For the sweep, since no event tells that an issue was closed. That of a blocked state is opened again. */
export async function followOutsideIssues(s: Ports<"issues" | "ledger">): Promise<void> {
  const { states, outbox } = await s.ledger.current();
  // A further write is about to open its issue again.
  const isDue = (topic: string) => outbox.some(({ task }) => task.kind === "show-outside" && task.topic === topic);
  const reported = Object.entries(states).flatMap(([key, { contents }]) =>
    contents?.topic && !isDue(contents.topic) ? { key, ...contents } : [],
  );
  for (const { number, open, marker } of reported.length > 0 ? await s.issues.listEverywhere() : []) {
    const own = open ? [] : reported.filter(({ topic }) => topic === topicIn(marker));
    if (own.some(({ blocked }) => blocked)) await s.issues.setState(number, "open");
    else if (own.length > 0)
      await s.ledger.commit(
        { kind: "states-accepted", keys: own.map(({ key }) => key) },
        await s.issues.closerOf(number),
      );
  }
}
