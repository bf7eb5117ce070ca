// The way out for a sandbox that cannot be destroyed: a person destroys it by hand, and forces its locks.
import { ofKind, type SandboxChange } from "./change.js";
import type { EventOf } from "./events.js";
import type { Holder } from "./holder.js";
import { askedBy } from "./locks.js";
import { enqueue } from "./outbox.js";
import type { Ledger } from "./state.js";

/** The stacks that `unlock` may free. A sandbox keeps the copies that are still in use, or they would never be destroyed. */
export function unlockableBy(ledger: Ledger, holder: Holder): string[] {
  const { stacks = [], problem } = ofKind(ledger.changes[holder], "sandbox") ?? {};
  const lost = problem?.kind === "code-lost" ? problem.stacks : [];
  const inUse = stacks.filter(({ name, presence }) => presence === "present" && !lost.includes(name));
  return Object.entries(askedBy(ledger, holder)).flatMap(([key, stack]) =>
    inUse.some((copy) => copy.key === key) ? [] : stack,
  );
}

/** Forgets the copies whose locks were forced. The sandbox ends with its last copy, and otherwise a run sees to the rest. */
export function forgetCopies(ledger: Ledger, sandbox: SandboxChange, event: EventOf<"unlocked">): void {
  const asked = askedBy(ledger, event.holder);
  sandbox.stacks = sandbox.stacks.filter(({ key }) => key in asked);
  if (Object.keys(asked).length > 0) return enqueue(ledger, event.holder, { kind: "wake" }, event);
  // An empty list says that there is an issue to close.
  const outstanding = sandbox.outstanding && [];
  Object.assign(sandbox, { state: "closed", closedAt: event.at, problem: undefined, outstanding });
}
