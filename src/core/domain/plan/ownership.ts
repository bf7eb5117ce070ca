// The objects that a plan takes on or destroys, by which another stack that holds them can be found.
import type { Scrubber } from "../scrubber.js";
import type { FingerprintKey } from "./fingerprint.js";
import { identityOf } from "./inventory.js";
import { changedResources, scrubAddress } from "./json/changes.js";
import type { Plan } from "./json/parse.js";

export interface Taken {
  address: string;
  fate: "imports" | "destroys" | "forgets";
  /** Under each key of the ring. */
  identities: string[];
}

export const takenBy = (plan: Plan, keys: FingerprintKey[], scrubber: Scrubber): Taken[] =>
  changedResources(plan).flatMap(({ address, type, change: { actions, before, importing } }) => {
    const fate = actions.includes("delete")
      ? "destroys"
      : actions.includes("forget")
        ? "forgets"
        : importing === null
          ? undefined
          : "imports";
    return fate
      ? {
          address: scrubAddress(address, scrubber),
          fate,
          identities: keys.flatMap((key) => identityOf(key, type, before) ?? []),
        }
      : [];
  });

/** For a plan's record. Undefined where no object has that fate. */
export function identitiesWith(fate: Taken["fate"], taken: Taken[] = []): string[] | undefined {
  const identities = taken.flatMap((each) => (each.fate === fate ? each.identities : []));
  return identities.length > 0 ? identities : undefined;
}
