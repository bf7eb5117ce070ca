// People deal with a write from outside by `planlock accept`, or by closing its issue where it blocks nothing.
import { blockOf, outsideWritesIn } from "../../domain/ledger/contents.js";
import type { Job } from "../../domain/ledger/references.js";
import { splitTag } from "../../domain/ledger/scopes.js";
import type { Command } from "../../domain/rules/commands.js";
import { refused, type Outcome } from "../../domain/rules/outcome.js";
import { select, selectableByName } from "../../domain/rules/selection.js";
import { prose } from "../../domain/text/prose.js";
import { names } from "../../domain/text/quoting.js";
import type { LayoutPorts, Ports, SyncPorts } from "../ports.js";
import { layoutAt, refsOf } from "../stacks/layouts.js";
import { reconcile } from "../sync/reconcile.js";
import { unlessIssuesOff } from "../sync/threads.js";

export async function acceptCommand(s: SyncPorts & LayoutPorts, { selector, reason }: Command): Promise<Outcome> {
  const { states } = await s.ledger.current();
  const due = Object.entries(states).flatMap(([key, { contents }]) =>
    contents && (blockOf(contents) ?? outsideWritesIn(contents).length > 0) ? { key, ...contents } : [],
  );
  const { stacks } = await layoutAt(s, s.defaultCommit, refsOf(s, s.defaultBranch));
  const candidates = selectableByName(
    [...new Set([...due.map(({ stack }) => stack), ...stacks.map(({ name }) => name)])],
    stacks,
  );
  const named = select(selector, candidates);
  const chosen = due.filter(
    ({ key, stack }) =>
      named.includes(stack) || stacks.some(({ name, lockKey }) => lockKey === key && named.includes(name)),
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
  await closeOutsideIssues(
    s,
    chosen.flatMap(({ topic }) => topic ?? []),
    summary,
  );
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

/** An issue stays open while any of its states is not dealt with. Any scope may have opened it. */
export async function closeOutsideIssues(
  s: Ports<"comments" | "issues" | "job" | "ledger">,
  topics: string[],
  why: string,
): Promise<void> {
  const left = Object.values((await s.ledger.current()).states).map(({ contents }) => contents?.topic);
  const done = topics.filter((topic) => !left.includes(topic));
  const issues = done.length > 0 ? await s.issues.listEverywhere().catch(unlessIssuesOff) : [];
  for (const { number } of (issues ?? []).filter(({ open, marker }) => open && done.includes(splitTag(marker).name))) {
    await s.comments.reply(number, `closed-${s.job.run}`, prose(why));
    await s.issues.setState(number, "closed");
  }
}

/** For the sweep, since no event tells that an issue was closed. That of a blocked state is opened again. */
export async function followOutsideIssues(s: Ports<"issues" | "ledger">): Promise<void> {
  const { states, outbox } = await s.ledger.current();
  // A further write is about to open its issue again.
  const isDue = (topic: string) => outbox.some(({ task }) => task.kind === "open-outside" && task.topic === topic);
  const reported = Object.entries(states).flatMap(([key, { contents }]) =>
    contents?.topic && !isDue(contents.topic) ? { key, ...contents } : [],
  );
  for (const { number, open, marker } of reported.length > 0 ? await s.issues.listEverywhere() : []) {
    const own = open ? [] : reported.filter(({ topic }) => topic === splitTag(marker).name);
    if (own.some(({ blocked }) => blocked)) await s.issues.setState(number, "open");
    else if (own.length > 0)
      await s.ledger.commit(
        { kind: "states-accepted", keys: own.map(({ key }) => key) },
        await s.issues.closerOf(number),
      );
  }
}
