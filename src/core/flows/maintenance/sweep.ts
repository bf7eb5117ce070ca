import type { Pull } from "../../domain/ledger/change.js";
import { changeIdOf, holderFor, holderOf, type Holder } from "../../domain/ledger/holder.js";
import { waiterOf } from "../../domain/ledger/locks.js";
import { mergesInto } from "../../domain/ledger/merges.js";
import type { Ledger } from "../../domain/ledger/state.js";
import { lineFor } from "../../domain/ledger/trains.js";
import type { Outcome } from "../../domain/rules/outcome.js";
import { plural } from "../../domain/text/markdown.js";
import type { Services } from "../ports.js";
import { followBase } from "../sync/follow-base.js";
import { reconcileAll } from "../sync/reconcile.js";
import { endDeadClaims, recordClosed } from "../sync/repair.js";

/** Repairs whatever a dead run or a lost event left undone. */
export async function sweep(s: Services): Promise<Outcome> {
  const reaped = await endDeadClaims(s, () => true);
  const open = new Map((await s.pulls.listOpen()).map((pull) => [holderOf(pull.number), pull]));
  const tracked = async () => Object.entries((await s.books.current()).pulls);
  await recordClosed(
    s,
    (await tracked()).flatMap(([holder]) => (open.has(holder) ? [] : holder)),
  );
  for (const branch of new Set((await tracked()).map(([, { baseRef }]) => baseRef))) await followBase(s, branch);

  const wake: Holder[] = [];
  for (const [holder, pull] of await tracked()) {
    const now = open.get(holder);
    if (!now) continue;
    const missedEvent =
      pull.state !== "open" || now.head !== pull.head || now.baseRef !== pull.baseRef || now.draft !== pull.draft;
    if (missedEvent || (await lacksPlans(s, await s.books.current(), holder, pull))) wake.push(holder);
  }
  wake.push(...(await branchesBehind(s)), ...sandboxesDue(await s.books.current(), open, s.now()));
  await s.books.commit({ kind: "swept", idleTimeout: s.rules.locks.idle_timeout, wake });
  await reconcileAll(s);

  const summary = `Swept: ${plural(reaped, "dead claim")} found, ${plural(wake.length, "holder")} woken.`;
  return { result: reaped > 0 ? "interrupted" : "done", summary };
}

/** The branches with merges or a train that no job is going to see to. */
async function branchesBehind(s: Services): Promise<Holder[]> {
  const ledger = await s.books.current();
  const behind: Holder[] = [];
  for (const [branch, { at, worker }] of s.rules.mode === "before-merge" ? [] : Object.entries(ledger.branches)) {
    const holder = holderFor(s.rules.mode === "train" ? "train" : "branch", branch);
    const known = ledger.pulls[holder];
    const hasWork = async () =>
      s.rules.mode === "train"
        ? known?.state === "open" || lineFor(ledger, branch).length > 0
        : ((await s.workspace.tipOf(branch)) ?? at) !== at ||
          mergesInto(ledger, branch, "queued").length > 0 ||
          (known?.state === "open" && !known.outstanding);
    if (worker ? await s.runs.hasEnded(worker.job, worker.since) : await hasWork()) behind.push(holder);
    if (!worker) behind.push(...lineFor(ledger, branch, "held").map(([held]) => held));
  }
  return behind;
}

/** Those that have outlived their pull request or their time, or missed a push. */
function sandboxesDue(ledger: Ledger, open: Map<Holder, { head: string }>, now: number): Holder[] {
  return Object.entries(ledger.pulls).flatMap(([holder, { state, sandbox, head, outstanding }]) => {
    const changeId = changeIdOf(holder);
    if (changeId.kind !== "sandbox" || state !== "open") return [];
    const isOver = !sandbox || sandbox.expires <= now || sandbox.stacks.length === 0 || outstanding !== undefined;
    return isOver || open.get(holderOf(changeId.pull))?.head !== head ? holder : [];
  });
}

/** Whether a plan is due that no run is making. */
async function lacksPlans(s: Services, ledger: Ledger, holder: Holder, pull: Pull): Promise<boolean> {
  if (pull.problem || pull.clash) return false;
  const planner = pull.stacks.find(({ planning }) => planning)?.planning;
  if (planner) return s.runs.hasEnded(planner.job, pull.activeAt);
  const served = !waiterOf(ledger, holder) && !pull.cycle;
  return pull.stacks.some(({ plan, autoplan, presence }) =>
    plan
      ? plan.speculative === "waiting" && served && ledger.records[holder] !== undefined
      : autoplan && presence === "present",
  );
}
