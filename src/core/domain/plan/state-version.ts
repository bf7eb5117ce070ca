import * as z from "zod";
import { documentIn } from "../json-document.js";

const StateVersion = z.object({ lineage: z.string(), serial: z.number() });
export type StateVersion = z.infer<typeof StateVersion>;

export const versionOfState = (json: string): StateVersion | undefined => StateVersion.safeParse(documentIn(json)).data;

/** No apply runs on a blocked stack, so only `state push` can have brought the backend this far. */
export const hasCaughtUp = (stored: StateVersion | undefined, unsaved: StateVersion): boolean =>
  stored?.lineage === unsaved.lineage && stored.serial >= unsaved.serial;

/** The id of the backend's lock, from the error of an apply that could not get it. */
export const heldLockIn = (errors: string): string | undefined =>
  /Error acquiring the state lock[\s\S]*Lock Info:\s+ID:\s+(\S+)/.exec(errors)?.[1];
