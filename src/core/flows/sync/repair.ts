import { ofKind, pullsIn } from "../../domain/ledger/change.js";
import { holderOf, pullOf, type Holder } from "../../domain/ledger/holder.js";
import { locksOf } from "../../domain/ledger/locks.js";
import { sameJob } from "../../domain/ledger/references.js";
import { isElsewhere } from "../../domain/ledger/seats.js";
import type { Claim } from "../../domain/ledger/state.js";
import type { MergeNews } from "../../domain/rules/request.js";
import type { LayoutPorts, Ports, RepairPorts } from "../ports.js";
import { closePull } from "./close.js";
import { pullOrHidden } from "./hidden-pulls.js";
import { warnOf } from "./warnings.js";

/** Marks claims as interrupted where their job has ended without a result. Returns how many. */
export async function endDeadClaims(
  s: Ports<"job" | "ledger" | "runs">,
  isChosen: (key: string, holder: Holder) => boolean,
  where: "in this scope" | "in any scope" = "in this scope",
): Promise<number> {
  const ledger = await s.ledger.current();
  const claims = new Map<string, Claim>();
  for (const [key, { holder, claim }] of Object.entries(ledger.locks)) {
    // Only its own scope can record in a change how its apply ended.
    if (where === "in this scope" && isElsewhere(ledger, holder)) continue;
    if (claim && isChosen(key, holder)) claims.set(claim.id, claim);
  }
  let reaped = 0;
  for (const { id, job, at } of claims.values()) {
    // A job does one step at a time, so a claim of its own is from a step that has ended.
    const wasHere = sameJob(job, s.job);
    if (!wasHere && !(await s.runs.hasEnded(job, at, s.job))) continue;
    if ((await s.ledger.commit({ kind: "interrupted", claim: id })).kind === "accepted") reaped += 1;
  }
  return reaped;
}

/**
 * Records the close of pull requests whose close event was lost, or whose base may now match what they applied. It tries
 * them all before it throws. `merge` is what a close event says, which the API may not know yet.
 */
export async function recordClosed(
  s: LayoutPorts & Ports<"defaultBranch" | "now" | "pulls" | "runs">,
  holders: Iterable<Holder>,
  merge?: MergeNews,
): Promise<void> {
  await endDeadDrift(s, [...holders]);
  const record = async (number: number) => {
    const read = await pullOrHidden(s, number, await s.ledger.current());
    const pull = merge && read.mergeCommit === undefined ? { ...read, ...merge, state: "merged" as const } : read;
    if (pull.state !== "open") await closePull(s, pull);
  };
  const failures: unknown[] = [];
  for (const number of [...holders].flatMap((holder) => pullOf(holder) ?? []))
    await record(number).catch((error: unknown) => failures.push(error));
  if (failures.length > 0) throw failures[0];
}

/** The push of a merge can arrive before its close event, and must not find the merged pull request open. */
export async function recordClosedInto(
  s: LayoutPorts & Ports<"defaultBranch" | "log" | "now" | "pulls" | "runs">,
  branch: string,
  listing?: Promise<{ number: number }[]>,
): Promise<void> {
  const ledger = await s.ledger.current();
  const appliedForIt = (holder: Holder) => locksOf(ledger, holder).some(([, { dirty }]) => dirty?.baseRef === branch);
  const suspects = pullsIn(ledger).flatMap(([holder, { baseRef, state }]) =>
    (baseRef === branch && (state === "open" || holder in ledger.lockRecords)) || appliedForIt(holder) ? holder : [],
  );
  if (suspects.length === 0) return;
  const open = new Set((await (listing ?? s.pulls.listOpen())).map(({ number }) => holderOf(number)));
  await recordClosed(
    s,
    suspects.filter((holder) => !open.has(holder)),
  ).catch(warnOf(s));
}

/** Nobody should queue behind a pull request that is closed, or an apply that is dead. */
export async function repairBlockers(s: RepairPorts, holder: Holder, keys: string[]): Promise<void> {
  await endDeadClaims(s, (key, owner) => owner === holder || keys.includes(key));
  const { locks, queue } = await s.ledger.current();
  const contested = keys.filter((key) => locks[key]?.holder !== holder);
  const holders = contested.flatMap((key) => locks[key]?.holder ?? []);
  // Only the next waiter could get its locks in this run. The sweep checks the others.
  const next = queue.find(({ wants }) => contested.some((key) => key in wants))?.holder ?? holder;
  await recordClosed(s, new Set([...holders, next].filter((other) => other !== holder))).catch(warnOf(s));
}

/** Closes the drift holders whose job has died, which frees all but a dirty stack. */
async function endDeadDrift(s: Ports<"ledger" | "runs">, holders: Holder[]): Promise<void> {
  for (const holder of holders) {
    const { state, lease } = ofKind((await s.ledger.current()).changes[holder], "drift") ?? {};
    if (state !== "open" || (lease && !(await s.runs.hasEnded(lease.job, lease.since)))) continue;
    await s.ledger.commit({ kind: "drift-ended", holder, lessee: lease?.job });
  }
}
