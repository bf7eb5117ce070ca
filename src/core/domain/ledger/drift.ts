// Records drift checks in the ledger.
import type { Drift, DriftClass } from "../plan/drift.js";
import { VersionUsed } from "../plan/versions-used.js";
import type { Found, KnownDrift } from "./drift-state.js";
import type { EventOf } from "./events.js";
import { changeIdOf, type Holder } from "./holder.js";
import { release } from "./locks.js";
import { recordSightings, type Seen } from "./sightings.js";
import type { AffectedStack } from "./stack-record.js";
import { appliesOf } from "./stack-status.js";
import type { Ledger } from "./state.js";
import { statsOf } from "./stats.js";
import { markOf } from "./view.js";

const MOST_MARKS = 200;
const MENDED_KEPT_FOR = 90 * 86_400_000;

/** A stack as a check saw it, with the apply counters of its own and its upstream states from before the plan. */
export interface CheckedStack extends Pick<AffectedStack, "key" | "inputs"> {
  holder: Holder;
  counters: Record<string, number>;
}

export type DriftFinding =
  | { kind: "clean" }
  | { kind: "failed" }
  /** `matches` is set where the plan has nothing to apply, and only a `check` block fails. */
  | ({ kind: DriftClass; matches?: boolean } & Pick<Found, "marks" | "report" | "fingerprint">);

export interface DriftChecked {
  kind: "drift-checked";
  began: number;
  head: string;
  scope: string;
  refreshOnly: boolean;
  /** False for a check that a comment asked for, whose options say nothing about the scheduled check's. */
  scheduled: boolean;
  checks: (CheckedStack &
    Pick<AffectedStack, "queries"> & { finding: DriftFinding; seen?: Seen; versions?: VersionUsed[] })[];
  /** Stacks that the branch no longer has. */
  gone: Holder[];
}

export const attributeMark = (address: string, path = ""): string => markOf(`${address} ${path}`);

export const marksOf = (drift: Drift | undefined, failedChecks: { address: string }[] = []): string[] =>
  (drift?.objects ?? [])
    .flatMap(({ address, kind, attributes }) =>
      kind === "deleted" ? attributeMark(address) : attributes.map(({ path }) => attributeMark(address, path)),
    )
    .concat(failedChecks.map(({ address }) => attributeMark(address)))
    .slice(0, MOST_MARKS);

/**
 * The holder whose work a plan of the branch would mistake for drift. Either it has applied code to these states that
 * the branch may lack, or it is the branch's own apply, which reports its outstanding changes itself. `own` does not
 * count.
 */
export function obstacleTo(ledger: Ledger, { counters }: CheckedStack, own?: Holder): Holder | undefined {
  return Object.keys(counters)
    .flatMap((key) => ledger.locks[key] ?? [])
    .find(({ holder, dirty, claim }) => claim ?? (holder !== own && (dirty ?? changeIdOf(holder)?.kind === "branch")))
    ?.holder;
}

/** Whether an apply, or a check that began later, has made a result worthless. */
export function isOvertaken(ledger: Ledger, subject: CheckedStack, began: number): boolean {
  const applied = Object.entries(subject.counters).some(([key, count]) => appliesOf(ledger, key) !== count);
  const checked = (ledger.drift?.[subject.holder]?.checkedAt ?? 0) > began;
  return applied || checked || obstacleTo(ledger, subject, subject.holder) !== undefined;
}

export function recordChecks(ledger: Ledger, event: EventOf<"drift-checked">): undefined {
  recordSightings(
    ledger,
    event.checks.flatMap(({ seen }) => seen ?? []),
    event,
  );
  const all = new Map(Object.entries(ledger.drift ?? {}));
  for (const holder of event.gone) all.delete(holder);
  for (const check of event.checks.filter((check) => !isOvertaken(ledger, check, event.began))) {
    const known = nextKnown(ledger, check, event);
    const isBlank = !known.found && !known.failingSince && Object.keys(known.mended).length === 0;
    if (isBlank) all.delete(check.holder);
    else all.set(check.holder, known);
    const matches = check.finding.kind === "clean" || ("matches" in check.finding && check.finding.matches);
    if (matches && !event.refreshOnly) noteMatch(ledger, check, event.head);
    if (check.versions) (ledger.states[check.key] ??= { applies: 0 }).versions = check.versions;
  }
  ledger.drift = all.size > 0 ? Object.fromEntries(all) : undefined;
}

function noteMatch(ledger: Ledger, { holder, key, inputs }: CheckedStack, commit: string): void {
  const stats = statsOf(ledger, key);
  if (stats.matched?.inputs !== inputs || !stats.matched.commit) stats.matched = { inputs, commit };
  // An empty plan shows that a failed apply from the issue has left nothing to do.
  if (ledger.locks[key]?.holder === holder && ledger.changes[holder]?.state === "closed") release(ledger, key);
}

function nextKnown(
  ledger: Ledger,
  { holder, key, inputs, finding }: DriftChecked["checks"][number],
  { began, head, scope, refreshOnly, scheduled, at }: EventOf<"drift-checked">,
): KnownDrift {
  const before = ledger.drift?.[holder];
  const options = scheduled || !before ? { scope, refreshOnly: scheduled && refreshOnly } : before;
  const common = { checkedAt: began, scope: options.scope, refreshOnly: options.refreshOnly };
  if (finding.kind === "failed") return { mended: {}, ...before, ...common, failingSince: before?.failingSince ?? at };

  const { appliedAt = 0, matched } = ledger.stats?.[key] ?? {};
  const earlier = before?.found;
  const marks = finding.kind === "clean" ? [] : finding.marks;
  // An apply between two checks has reverted all the earlier drift, even in attributes that have drifted again since.
  const reverted = earlier !== undefined && appliedAt > earlier.seenAt;
  // A refresh-only plan also lists noise. That always comes back, and must not be reported as having two owners.
  const putRight = earlier?.refreshOnly
    ? []
    : (earlier?.marks ?? []).filter((mark) => reverted || !marks.includes(mark));
  const remembered = Object.entries(before?.mended ?? {}).filter(
    ([mark, time]) => marks.includes(mark) || at - time < MENDED_KEPT_FOR,
  );
  const mended = Object.fromEntries([...remembered, ...putRight.map((mark) => [mark, at] as const)].slice(-MOST_MARKS));
  if (finding.kind === "clean") return { ...common, mended };

  const { kind, report, fingerprint } = finding;
  const found: Found = {
    ...{ class: kind, head, marks, report, fingerprint, refreshOnly, seenAt: at },
    since: earlier && !reverted ? earlier.since : at,
    sameCode: matched?.inputs === inputs,
    approvers: earlier && !reverted && earlier.fingerprint === fingerprint ? earlier.approvers : [],
  };
  return { ...common, mended, found };
}

/** The short fingerprint by which a comment names the plan on a drift issue. */
export const driftPlanId = ({ fingerprint = "" }: Found): string => fingerprint.slice(0, 8);
