// Which stacks may be parked, and which the schedules park or restore now.
import { lastTime } from "../calendar.js";
import { Schedule } from "../config/operations.js";
import type { Config } from "../config/schema.js";
import { matchesQuery, parseTagQuery, type Tagged } from "../config/tag-query.js";
import { isSameData } from "../digest.js";
import { RunSpec } from "../ledger/change.js";
import type { Holder } from "../ledger/holder.js";
import { isDirty } from "../ledger/locks.js";
import { Refusal } from "../ledger/refusal.js";
import { isParked } from "../ledger/runs.js";
import { changeOf, knownAs } from "../ledger/seats.js";
import { StackRecord, type AffectedStack } from "../ledger/stack-record.js";
import { isDirtyFor } from "../ledger/stack-status.js";
import { Ledger } from "../ledger/state.js";
import { Counts } from "../plan/counts.js";
import type { CodeStatus } from "../plan/recurring/recurs.js";
import type { Layout, Stack } from "../stacks/stack.js";

export const scheduleOf = ({ schedules }: Config, stack: Tagged): Schedule | undefined =>
  schedules.find(({ tag_query }) => matchesQuery(parseTagQuery(tag_query), stack));

/** By name, the stacks that a change brings under a schedule, or under another. */
export function newSchedules(before: Layout, after: Layout): Map<string, NonNullable<AffectedStack["newSchedule"]>> {
  const timesOf = ({ config }: Layout, stack: Stack) => {
    const schedule = scheduleOf(config, stack);
    return schedule && { down: schedule.down, up: schedule.up, timezone: schedule.timezone };
  };
  const former = new Map(before.stacks.map((stack) => [stack.lockKey, stack]));
  return new Map(
    after.stacks.flatMap((stack) => {
      const [times, was] = [timesOf(after, stack), former.get(stack.lockKey)];
      return times && !isSameData([times], [was && timesOf(before, was)]) ? [[stack.name, times] as const] : [];
    }),
  );
}

/** When the stack's schedule took it down. Undefined while the stack is to be up, as one without a schedule always is. */
function downSince(rules: Config, stack: Stack, now: number): number | undefined {
  const schedule = scheduleOf(rules, stack);
  if (!schedule) return undefined;
  const [down = -Infinity, up = -Infinity] = [schedule.down, schedule.up].map((cron) =>
    lastTime(cron, schedule.timezone, now),
  );
  return down > up ? down : undefined;
}

export function dueBySchedule(
  rules: Config,
  ledger: Ledger,
  stack: Stack,
  now: number,
): "park" | "restore" | undefined {
  const { parked, parkedAt = -Infinity } = ledger.states[stack.lockKey] ?? {};
  const since = downSince(rules, stack, now);
  if (parked) return parked.scheduled && since === undefined ? "restore" : undefined;
  return parkedAt < (since ?? -Infinity) ? "park" : undefined;
}

export interface ParkingFacts {
  ledger: Ledger;
  /** All the stacks of the branch. */
  stacks: Stack[];
  /** By stack name, the living stacks of other scopes that read it. */
  readersElsewhere: Map<string, string[]>;
  /** By stack name, the parked stacks of other scopes that it reads. */
  parkedElsewhere: Map<string, string[]>;
  /** The run that asks, whose own locks are no obstacle. */
  holder?: Holder;
}

/** Who has a lock, or else waits for it first. */
export const firstFor = ({ locks, queue }: Ledger, key: string): Holder | undefined =>
  locks[key]?.holder ?? queue.find(({ wants }) => key in wants)?.holder;

type Unparkable = Extract<Refusal, { kind: "unparkable" }>;

/** Why one of the stacks that are to be parked `together` cannot be. */
export function whyUnparkable(
  { ledger, stacks, readersElsewhere, holder }: ParkingFacts,
  together: Stack[],
  { name: stack, lockKey: key }: Stack,
): Unparkable | undefined {
  const refuse = (why: "locked" | "dirty" | "read", ...by: string[]): Unparkable => ({
    kind: "unparkable",
    stack,
    why,
    by,
  });
  const lock = ledger.locks[key];
  const owner = firstFor(ledger, key);
  if (owner !== undefined && owner !== holder) return refuse(lock?.dirty ? "dirty" : "locked", knownAs(ledger, owner));

  // A pull request may have applied a reader that no branch has yet.
  for (const [other, { holder: user, dirty }] of Object.entries(ledger.locks)) {
    const reads = changeOf(ledger, user)?.stacks.some(
      (record) => record.key === other && record.upstream.includes(key),
    );
    if (dirty && user !== holder && reads) return refuse("dirty", knownAs(ledger, user));
  }
  const readers = stacks
    .filter((other) => !together.some(({ name }) => name === other.name) && !isParked(ledger, other.lockKey))
    .flatMap((other) => (other.dependsOn.includes(stack) || other.lockKey === key ? other.name : []))
    .concat(readersElsewhere.get(stack) ?? []);
  return readers.length > 0 ? refuse("read", ...readers) : undefined;
}

/** Splits stacks into those that can be parked together, and the refusals of the rest. */
export function parkableAmong(around: ParkingFacts, asked: Stack[]): { stacks: Stack[]; refusals: Refusal[] } {
  const refusals = asked.map((stack) => whyUnparkable(around, asked, stack));
  const stacks = asked.filter((_, index) => !refusals[index]);
  if (stacks.length === asked.length) return { stacks, refusals: [] };
  // A stack that stays up keeps up whatever it reads.
  const rest = parkableAmong(around, stacks);
  return { stacks: rest.stacks, refusals: [...refusals.filter((refusal) => refusal !== undefined), ...rest.refusals] };
}

/** The stacks that a parking which has begun gives up, since it could otherwise never end. It keeps the dirty ones. */
export function givenUpBy(around: ParkingFacts & { holder: Holder }, asked: Stack[]): Stack[] {
  const { ledger, holder } = around;
  if (!isDirty(ledger, holder)) return [];
  const out = asked.filter(
    (stack) => !isDirtyFor(ledger, holder, { key: stack.lockKey }) && whyUnparkable(around, asked, stack),
  );
  return out.length === 0
    ? []
    : [
        ...out,
        ...givenUpBy(
          around,
          asked.filter((stack) => !out.includes(stack)),
        ),
      ];
}

/** Why a run may not go on to park these stacks. */
export const obstaclesToParking = (
  around: ParkingFacts & { holder: Holder },
  stacks: Stack[],
  scheduled?: true,
): Refusal[] =>
  stacks.flatMap((stack): Refusal | [] => {
    const refusal = whyUnparkable(around, stacks, stack);
    if (!refusal || !isDirtyFor(around.ledger, around.holder, { key: stack.lockKey })) return refusal ?? [];
    const { why, by } = refusal;
    return {
      kind: "half-parked",
      scheduled,
      stack: stack.name,
      ...(why === "read" ? { readers: by } : { readers: [], holder: by[0] }),
    };
  });

/** The parked stacks that a stack reads, and that are not among those `restored` with it. */
export function upstreamsDown(
  { ledger, stacks, parkedElsewhere }: ParkingFacts,
  restored: Stack[],
  { name, dependsOn }: Stack,
): string[] {
  const own = stacks.filter(
    (other) => dependsOn.includes(other.name) && isParked(ledger, other.lockKey) && !restored.includes(other),
  );
  return [...own.map((other) => other.name), ...(parkedElsewhere.get(name) ?? [])];
}

/** The stacks that can be restored together: each reads only stacks that are up, or among them. */
export function restorableAmong(around: ParkingFacts, asked: Stack[]): Stack[] {
  const ready = asked.filter((stack) => upstreamsDown(around, asked, stack).length === 0);
  return ready.length === asked.length ? ready : restorableAmong(around, ready);
}

/** A schedule needs no review to destroy its stacks, and none to restore them as long as that only creates. */
export function isWithinSchedule({ presence, plan }: StackRecord): boolean {
  const { create: _created, outputs: _set, ...others } = plan?.counts ?? { create: 0, outputs: 0, unknown: 1 };
  return presence === "deleted" || Object.values(others).every((count) => count === 0);
}

/**
 * Whether a run's plan may apply code that has never been applied. Where nothing records what the state matches, it may
 * unless it only replaces what was asked for.
 */
export function mayBringNewCode(code: CodeStatus, spec: RunSpec, counts: Counts | undefined): boolean {
  if (spec.destroy ?? spec.scheduled) return false;
  if (code !== "unrecorded" || !counts) return code === "changed";
  const { replace, outputs: _set, ...others } = counts;
  return replace > (spec.options?.replace?.length ?? 0) || Object.values(others).some((count) => count > 0);
}
