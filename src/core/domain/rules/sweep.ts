// Which changes have work that no run is going to do, because a run died or an event was lost.
import type { Config } from "../config/schema.js";
import { hasOpenTrain, mergesInto } from "../ledger/branches.js";
import { Change, ofKind, problemOf, pullsIn, type PullRequestChange } from "../ledger/change.js";
import { changeIdOf, holderFor, holderOf, type Holder } from "../ledger/holder.js";
import { wasInterrupted } from "../ledger/interruptions.js";
import { locksOf, waiterOf } from "../ledger/locks.js";
import { sameJob, type Job, type Lease } from "../ledger/references.js";
import { openRuns } from "../ledger/runs.js";
import type { Ledger } from "../ledger/state.js";
import { lineFor } from "../ledger/trains.js";
import type { PullNow } from "./train.js";

export interface SweepFacts {
  ledger: Ledger;
  mode: Config["mode"];
  now: number;
  /** The open pull requests, as GitHub lists them. */
  open: Map<Holder, Omit<PullNow, "state">>;
  /** The tips of the branches that apply their merges: all in `after-merge` mode, or else those with merges left over. */
  tips: Map<string, string | undefined>;
  /** The jobs from `leasesIn` that have ended. */
  ended: Job[];
}

/** The job that is making a change's plans. */
function plannerOf({ stacks, activeAt }: Change): Lease | undefined {
  const planning = stacks.find((record) => record.planning)?.planning;
  return planning && { job: planning.job, since: activeAt };
}

/** The jobs that the ledger takes to be planning a pull request or a run, or applying a branch. */
export const leasesIn = (ledger: Ledger): Lease[] => [
  ...[...pullsIn(ledger), ...openRuns(ledger)].flatMap(([, change]) => plannerOf(change) ?? []),
  ...Object.values(ledger.branches).flatMap(({ lease }) => lease ?? []),
];

export const holdersToWake = (facts: SweepFacts): Holder[] => [
  ...pullsBehind(facts),
  ...branchesBehind(facts),
  ...sandboxesDue(facts),
  ...runsBehind(facts),
];

const hasEnded = ({ ended }: SweepFacts, { job }: Lease): boolean => ended.some((each) => sameJob(each, job));

function pullsBehind(facts: SweepFacts): Holder[] {
  return pullsIn(facts.ledger).flatMap(([holder, pull]) => {
    const now = facts.open.get(holder);
    if (!now) return [];
    const missedEvent =
      pull.state !== "open" || now.head !== pull.head || now.baseRef !== pull.baseRef || now.draft !== pull.draft;
    return missedEvent || lacksPlans(facts, holder, pull) ? holder : [];
  });
}

/** Whether a plan is due that no run is making. */
function lacksPlans(facts: SweepFacts, holder: Holder, pull: PullRequestChange): boolean {
  const { ledger } = facts;
  if (problemOf(pull)) return false;
  const planner = plannerOf(pull);
  if (planner) return hasEnded(facts, planner);
  const hasItsLocks = !waiterOf(ledger, holder) && !pull.cycle && holder in ledger.lockRecords;
  const isReady = !pull.draft && !waiterOf(ledger, holder);
  return pull.stacks.some(({ name, plan, autoplan, presence }) => {
    if (pull.hotfix?.skipped?.includes(name)) return false;
    if (plan?.speculative === "draft") return autoplan && isReady;
    return plan ? plan.speculative === "waiting" && hasItsLocks : autoplan && presence === "present";
  });
}

/** The branches with merges or a train that no job is working on, and the pull requests that a train held back. */
function branchesBehind(facts: SweepFacts): Holder[] {
  const { ledger, mode, tips } = facts;
  return Object.entries(ledger.branches).flatMap(([branch, { lease }]) => {
    const [merges, train] = [holderFor("branch", branch), holderFor("train", branch)];
    const hasTrain = hasOpenTrain(ledger, branch);
    if (lease) {
      const next = tips.has(branch) ? merges : mode === "train" || hasTrain ? train : [];
      return hasEnded(facts, lease) ? next : [];
    }
    // One wake-up serves both the merges and the train.
    const next = hasMergesDue(facts, branch) ? [merges] : hasTrain || lineFor(ledger, branch).length > 0 ? [train] : [];
    return [...next, ...lineFor(ledger, branch, "held").map(([held]) => held)];
  });
}

function hasMergesDue({ ledger, mode, tips }: SweepFacts, branch: string): boolean {
  if (!tips.has(branch)) return false;
  const [holder, tip] = [holderFor("branch", branch), tips.get(branch)];
  const change = ofKind(ledger.changes[holder], "branch");
  return (
    (tip !== undefined && tip !== ledger.branches[branch]?.at) ||
    mergesInto(ledger, branch, "waiting").length > 0 ||
    (change?.state === "open" && !change.outstanding) ||
    (mode !== "after-merge" && !waiterOf(ledger, holder) && locksOf(ledger, holder).some(([, { dirty }]) => !dirty))
  );
}

/** The sandboxes that have outlived their pull request or their time, or have missed a push. */
function sandboxesDue({ ledger, open, now }: SweepFacts): Holder[] {
  return Object.entries(ledger.changes).flatMap(([holder, change]) => {
    const id = changeIdOf(holder);
    if (id?.kind !== "sandbox" || change.kind !== "sandbox" || change.state !== "open") return [];
    const { spec, outstanding, head, stacks } = change;
    if (stacks.some((record) => record.presence === "deleted" && wasInterrupted(record))) return [];
    const isOver = !spec || spec.expires <= now || spec.stacks.length === 0 || Boolean(outstanding?.length);
    return isOver || open.get(holderOf(id.pull))?.head !== head ? holder : [];
  });
}

/** The job that a wake-up has asked for has usually begun by then. */
const WAKE_UP_TAKES = 10 * 60_000;

/** The runs that lack a plan which no job is making, and a schedule's runs that have neither ended nor got an issue. */
function runsBehind(facts: SweepFacts): Holder[] {
  const { ledger, now } = facts;
  return openRuns(ledger).flatMap(([holder, run]) => {
    const planner = plannerOf(run);
    if (planner) return hasEnded(facts, planner) ? holder : [];
    const isBusy = waiterOf(ledger, holder) !== undefined || locksOf(ledger, holder).some(([, { claim }]) => claim);
    const lacksPlan = run.stacks.some(({ plan }) => !plan || plan.speculative === "waiting");
    // It has had its turn, and the job that was to use it has died.
    const hasIdleLocks = !run.spec.locksOnPlan && locksOf(ledger, holder).some(([, { dirty }]) => !dirty);
    return !isBusy && now - run.activeAt > WAKE_UP_TAKES && (lacksPlan || hasIdleLocks || !run.outstanding)
      ? holder
      : [];
  });
}
