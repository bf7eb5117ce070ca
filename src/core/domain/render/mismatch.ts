import type { Refusal } from "../ledger/refusal.js";
import type { Mismatch } from "../rules/joint-plan.js";
import { quote } from "../text/quoting.js";
import { describeDifference } from "./differences.js";
import { explainStatus } from "./stack-status.js";

/** Why a stack's plan in a merge group or a train is not what was reviewed. */
export function describeMismatch(stack: string, mismatch: Mismatch): string {
  const say = (text: string) => `${quote(stack)}: ${text}`;
  switch (mismatch.kind) {
    case "not-planned":
      return say("It was not planned.");
    case "failed":
      return say(`${mismatch.cause} The log has its output.`);
    case "denied":
      return say("A policy denies its plan.");
    case "unapplied":
      return say("It has changes that have not been applied.");
    case "steps-unshown":
      return say("Its last apply left steps undone, and no reviewed plan said that they run again.");
    case "no-key":
      return say("Its plan cannot be compared without the encryption key.");
    case "not-ready":
      return explainStatus(mismatch.status, [stack]).cause;
    case "differs":
      return say(describeDifference(mismatch.difference));
  }
}

/** A stack's mismatches as refusals, which the ledger can keep. */
export function refusalsFor(stack: string, mismatches: Mismatch[]): Refusal[] {
  const differences = mismatches.flatMap((each) => (each.kind === "differs" ? each.difference : []));
  const others = mismatches.flatMap((each): Refusal[] => {
    if (each.kind === "differs") return [];
    if (each.kind === "not-ready") return [{ kind: "not-ready", stack, status: each.status }];
    return [{ kind: "problem", problem: { cause: describeMismatch(stack, each) } }];
  });
  return differences.length > 0 ? [{ kind: "differs", stack, differences }, ...others] : others;
}
