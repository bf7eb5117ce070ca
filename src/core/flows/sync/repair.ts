import { ofKind, pullsIn } from "../../domain/ledger/change.js";
import { holderOf, pullOf, type Holder } from "../../domain/ledger/holder.js";
import { locksOf } from "../../domain/ledger/locks.js";
import { isElsewhere } from "../../domain/ledger/seats.js";
import type { Claim } from "../../domain/ledger/state.js";
import type { LayoutPorts, Ports, RepairPorts } from "../ports.js";
import { closePull } from "./close.js";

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
    // A runner does one job at a time, so a claim from this runner is from a step that has ended.
    const wasHere = job.run === s.job.run && job.attempt === s.job.attempt && job.runner === s.job.runner;
    if (!wasHere && !(await s.runs.hasEnded(job, at))) continue;
    if ((await s.ledger.commit({ kind: "interrupted", claim: id })).kind === "accepted") reaped += 1;
  }
  return reaped;
}

/** Records the close of pull requests whose close event was lost, or whose base may now match what they applied. */
export async function recordClosed(
  s: LayoutPorts & Ports<"defaultBranch" | "now" | "pulls" | "runs">,
  holders: Iterable<Holder>,
): Promise<void> {
  await endDeadDrift(s, [...holders]);
  for (const number of [...holders].flatMap((holder) => pullOf(holder) ?? [])) {
    const pull = await s.pulls.get(number);
    if (pull.state !== "open") await closePull(s, pull);
  }
}

/** The push of a merge can arrive before its close event, and must not find the merged pull request open. */
export async function recordClosedInto(
  s: LayoutPorts & Ports<"defaultBranch" | "now" | "pulls" | "runs">,
  branch: string,
): Promise<void> {
  const ledger = await s.ledger.current();
  const appliedForIt = (holder: Holder) => locksOf(ledger, holder).some(([, { dirty }]) => dirty?.baseRef === branch);
  const suspects = pullsIn(ledger).flatMap(([holder, { baseRef, state }]) =>
    (baseRef === branch && (state === "open" || holder in ledger.lockRecords)) || appliedForIt(holder) ? holder : [],
  );
  if (suspects.length === 0) return;
  const open = new Set((await s.pulls.listOpen()).map(({ number }) => holderOf(number)));
  await recordClosed(
    s,
    suspects.filter((holder) => !open.has(holder)),
  );
}

/** Nobody should queue behind a pull request that is closed, or an apply that is dead. */
export async function repairBlockers(s: RepairPorts, holder: Holder, keys: string[]): Promise<void> {
  await endDeadClaims(s, (key, owner) => owner === holder || keys.includes(key));
  const { locks, queue } = await s.ledger.current();
  const contested = keys.filter((key) => locks[key]?.holder !== holder);
  const holders = contested.flatMap((key) => locks[key]?.holder ?? []);
  // Only the next waiter could get its locks in this run. The sweep checks the others.
  const next = queue.find(({ wants }) => contested.some((key) => key in wants))?.holder ?? holder;
  await recordClosed(s, new Set([...holders, next].filter((other) => other !== holder)));
}

/** Closes the drift holders whose job has died, which frees all but a dirty stack. */
async function endDeadDrift(s: Ports<"ledger" | "runs">, holders: Holder[]): Promise<void> {
  for (const holder of holders) {
    const { state, lease } = ofKind((await s.ledger.current()).changes[holder], "drift") ?? {};
    if (state !== "open" || (lease && !(await s.runs.hasEnded(lease.job, lease.since)))) continue;
    await s.ledger.commit({ kind: "drift-ended", holder, lessee: lease?.job });
  }
}
