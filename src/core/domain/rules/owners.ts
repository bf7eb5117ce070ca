// One owner for each object: finds the other stacks that hold what a plan imports or destroys.
import type { Ledger } from "../ledger/state.js";
import { objectsIn } from "../plan/inventory.js";
import type { Taken } from "../plan/ownership.js";

export interface Rival extends Pick<Taken, "address" | "fate"> {
  holder: { stack: string; address: string };
}

interface Taker {
  key: string;
  lineage?: string;
  taken: Taken[];
}

/** For each of one change's plans. An object that another of them forgets is being handed over, and has no rival. */
export function rivalsOf({ states }: Ledger, plans: Taker[]): Rival[][] {
  const wanted = new Set(plans.flatMap(({ taken }) => taken.flatMap(({ identities }) => identities)));
  const held = new Map<string, { key: string; lineage: string; stack: string; address: string }[]>();
  for (const [key, { contents }] of wanted.size > 0 ? Object.entries(states) : []) {
    if (!contents) continue;
    const { stack, inventory } = contents;
    const forgotten = new Set(
      plans
        .flatMap((plan) => (plan.key === key ? plan.taken : []))
        .flatMap(({ fate, identities }) => (fate === "forgets" ? identities : [])),
    );
    for (const { identity, address } of objectsIn(inventory).filter(
      ({ identity }) => wanted.has(identity) && !forgotten.has(identity),
    ))
      held.set(identity, [...(held.get(identity) ?? []), { key, lineage: inventory.lineage, stack, address }]);
  }
  return plans.map(({ key, lineage, taken }) =>
    taken.flatMap(({ address, fate, identities }) => {
      // A state that was moved to another backend has left a copy of itself behind.
      const holder = identities
        .flatMap((identity) => held.get(identity) ?? [])
        .find((other) => other.key !== key && other.lineage !== lineage);
      return holder && fate !== "forgets" ? { address, fate, holder } : [];
    }),
  );
}
