import { changeIdOf, holderOf, pullOf, type Holder } from "../../domain/ledger/holder.js";
import type { Claim } from "../../domain/ledger/state.js";
import type { Services } from "../ports.js";
import { closePull } from "./close.js";

/** Marks claims as interrupted where their job has ended without a result. Returns how many. */
export async function endDeadClaims(s: Services, isChosen: (key: string, holder: Holder) => boolean): Promise<number> {
  const claims = new Map<string, Claim>();
  for (const [key, { holder, claim }] of Object.entries((await s.books.current()).locks)) {
    if (claim && isChosen(key, holder)) claims.set(claim.id, claim);
  }
  let reaped = 0;
  for (const { id, job, at } of claims.values()) {
    // A runner does one thing at a time, and now it is running this.
    const wasHere = job.run === s.job.run && job.attempt === s.job.attempt && job.runner === s.job.runner;
    if (!wasHere && !(await s.runs.hasEnded(job, at))) continue;
    if ((await s.books.commit({ kind: "interrupted", claim: id })).kind === "accepted") reaped += 1;
  }
  return reaped;
}

/** Catches up with pull requests whose close event was lost, or whose base may have caught up with them. */
export async function recordClosed(s: Services, holders: Iterable<Holder>): Promise<void> {
  await endDeadDrift(s, [...holders]);
  for (const number of [...holders].flatMap((holder) => pullOf(holder) ?? [])) {
    const pull = await s.pulls.get(number);
    if (pull.state !== "open") await closePull(s, pull);
  }
}

/** The push of a merge can arrive before its close event, and must not find the merged pull request open. */
export async function recordClosedInto(s: Services, branch: string): Promise<void> {
  const { pulls, records } = await s.books.current();
  const suspects = Object.entries(pulls).flatMap(([holder, { baseRef, state }]) =>
    pullOf(holder) && baseRef === branch && (state === "open" || holder in records) ? holder : [],
  );
  if (suspects.length === 0) return;
  const open = new Set((await s.pulls.listOpen()).map(({ number }) => holderOf(number)));
  await recordClosed(
    s,
    suspects.filter((holder) => !open.has(holder)),
  );
}

/** Nobody should queue behind a pull request that is closed, or an apply that is dead. */
export async function repairBlockers(s: Services, holder: Holder, keys: string[]): Promise<void> {
  await endDeadClaims(s, (key, owner) => owner === holder || keys.includes(key));
  const { locks, queue } = await s.books.current();
  const contested = keys.filter((key) => locks[key]?.holder !== holder);
  const holders = contested.flatMap((key) => locks[key]?.holder ?? []);
  // Only the next in line could be served in this run. The sweep looks at the others.
  const next = queue.find(({ wants }) => contested.some((key) => key in wants))?.holder ?? holder;
  await recordClosed(s, new Set([...holders, next].filter((other) => other !== holder)));
}

/** Closes the drift holders whose job has died, which frees all but a dirty stack. */
export async function endDeadDrift(s: Services, holders: Holder[]): Promise<void> {
  for (const holder of holders.filter((holder) => changeIdOf(holder).kind === "drift")) {
    const { state, worker } = (await s.books.current()).pulls[holder] ?? {};
    if (state !== "open" || (worker && !(await s.runs.hasEnded(worker.job, worker.since)))) continue;
    await s.books.commit({ kind: "drift-ended", holder, worker: worker?.job });
  }
}
