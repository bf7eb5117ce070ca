import { checkGates } from "./gates.js";
import { checkLockRecords } from "./leftovers.js";
import { checkTurns } from "./turns.js";

/** Gates and turns can be judged whenever every run has ended, unless a fault has left work for the sweep. */
export function checkIfAtRest({ judge, isAtRest, needsSweep }) {
  if (needsSweep) judge.lastQueue = undefined;
  else if (isAtRest) for (const check of [checkGates, checkTurns, checkLockRecords]) check(judge);
}
