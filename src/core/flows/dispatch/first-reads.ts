import { LedgerRef, type Tip } from "../../adapters/git/ledger-ref.js";
import { allDone } from "../../domain/all-done.js";
import { pullReadBy, type Actionable } from "../../domain/rules/request.js";
import type { Ports } from "../ports.js";

interface Expected {
  /** Set where this step carries out all of the request. */
  request?: Actionable;
  /** As the event has it, which may be old. */
  defaultBranch?: string;
}

/** Makes the reads that a run begins with in one round trip. A read that fails is left for whatever needs it. */
export async function firstReads(
  s: Ports<"pulls" | "repository" | "workspace">,
  ledger: LedgerRef,
  { request, defaultBranch: guess }: Expected,
): Promise<{ defaultBranch: string; firstRead?: { tip: Tip | undefined } }> {
  const pull = request && pullReadBy(request);
  const commenter = pull !== undefined && request?.kind === "command" && request.comment ? request.actor : undefined;
  const [confirmed, firstRead] = await allDone(
    guess === undefined
      ? undefined
      : s.workspace.fetchAhead(guess, pull).then((isDefault) => (isDefault ? guess : undefined)),
    ledger.read().then(
      (tip) => ({ tip }),
      () => undefined,
    ),
    // The run goes by GitHub's clock, which only an answer from the API tells.
    pull === undefined ? s.repository.readClock() : s.pulls.readAhead(pull),
    commenter !== undefined && s.repository.readRoleAhead(commenter),
  );
  return { defaultBranch: confirmed ?? (await s.repository.defaultBranch()), firstRead };
}
