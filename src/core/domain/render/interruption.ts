import { comment, either, inOrder, type Advice } from "../advice.js";
import type { Place } from "../rules/place.js";

/** How to go on after an interrupted apply. On the issue of a merge or a train, `plan` also applies what is approved. */
export function afterInterruption({ kind }: Place, hasLock = true): Advice {
  const applies = kind === "branch" || kind === "train";
  return inOrder(
    "Objects that it created may be missing from the state, so check its log, and import or delete them",
    either(
      comment("plan", { note: applies ? "to apply what is left of the approved changes" : "to see what is left" }),
      hasLock && comment("rollback", { note: "to undo it" }),
    ),
  );
}
