// Judges by the state backend's own history and by what people saw. It never reads the ledger, and knows no mode.

import { STACKS } from "./change.js";

const SCORED = ["overlappingApplies", "unreviewedApplies", "overtakes", "stuckLocks"];

export const scoreOf = (findings) =>
  Object.fromEntries(SCORED.map((scored) => [scored, findings.filter(({ kind }) => kind === scored).length]));

/** Returns `{ kind, what }` for each broken promise. */
export function judge(record) {
  const facts = { ...record, edits: editsIn(record.history, record.changes) };
  const checks = {
    overlappingApplies,
    unreviewedApplies,
    overtakes,
    stuckLocks,
    falseGreens,
    baseNotEmpty,
    brokenRuns,
  };
  return Object.entries(checks).flatMap(([kind, check]) => check(facts).map((what) => ({ kind, what })));
}

const valuesIn = (state) =>
  Object.fromEntries(
    (state?.resources ?? []).map(({ name, instances }) => [name, instances[0]?.attributes.input.value]),
  );

/** What each write did to each change's resource. `value` is undefined where it was destroyed. */
function editsIn(history, changes) {
  const latest = {};
  return history
    .filter(({ type }) => type === "write" || type === "delete")
    .flatMap(({ name: stack, at, runId, lock, state }) => {
      const [before = {}, after] = [latest[stack], valuesIn(state)];
      latest[stack] = after;
      return changes
        .filter(({ resource }) => before[resource] !== after[resource])
        .map((change) => ({ stack, at, runId, apply: `${runId} ${lock?.ID}`, change, value: after[change.resource] }));
    });
}

function overlappingApplies({ history, edits, endedAt, rollbacks }) {
  // The backend's lock turns the second engine away, but planlock should never have started it.
  const collisions = history.flatMap(({ type, name, at, runId }, index) => {
    if (type !== "conflict") return [];
    const owner = history.slice(0, index).findLast((entry) => entry.name === name && entry.type === "lock")?.runId;
    return owner !== runId && at < endedAt.get(owner) ? `run ${runId} applied ${name} while run ${owner} did` : [];
  });
  // A run may roll back its own apply, or one that a person asks it to.
  const isRollback = ({ runId, change, stack, at }) =>
    rollbacks.includes(runId) ||
    edits.findLast((edit) => edit.change === change && edit.stack === stack && edit.at < at)?.runId === runId;
  const undone = edits
    .filter((edit) => edit.value === undefined && !isRollback(edit))
    .map(({ runId, change, stack }) => `run ${runId} undid what ${change.name} had applied to ${stack}`);
  return [...new Set(collisions), ...undone];
}

function unreviewedApplies({ edits }) {
  const wasReviewed = ({ change, at, value }) =>
    change.approvals.some((approval) => approval.at < at && approval.shown.includes(`"${value}"`));
  return edits
    .filter((edit) => edit.value !== undefined && !wasReviewed(edit))
    .map(({ runId, change, value }) => `run ${runId} applied ${value}, which no approver of ${change.name} was shown`);
}

/** Where two arrivals race, either order is fair. So only one that was in line before the other existed comes first. */
function overtakes({ edits, changes }) {
  const firstEdit = (change, stack) => edits.find((edit) => edit.change === change && edit.stack === stack);
  return changes.flatMap((later) =>
    later.stacks.flatMap((stack) => {
      const { at: served, apply } = firstEdit(later, stack) ?? {};
      const isPassed = (earlier) =>
        earlier.stacks.includes(stack) &&
        firstEdit(earlier, stack)?.apply !== apply &&
        earlier.inLineAt < later.openedAt &&
        served < Math.min(firstEdit(earlier, stack)?.at ?? Infinity, earlier.leftAt ?? Infinity);
      return changes.filter(isPassed).map((earlier) => `${later.name} overtook ${earlier.name} on ${stack}`);
    }),
  );
}

/** By now the faults have stopped, sweeps have run, and people have done all that planlock asked of them. */
function stuckLocks({ history, changes, lockRecords }) {
  const locking = history.filter(({ type }) => type === "lock" || type === "unlock");
  const held = [...new Map(locking.map((entry) => [entry.name, entry])).values()].filter(({ type }) => type === "lock");
  const headingOf = ({ comment = "" }) => /^### (.*)$/m.exec(comment)?.[1] ?? "no comment";
  return [
    ...held.map(({ name, runId }) => `the backend still has ${name} locked for run ${runId}`),
    ...lockRecords.map((description) => `a lock record is still active: ${description}`),
    ...changes
      .filter(({ pull }) => pull.state === "open")
      .map(({ name, pull }) => `${name} is stuck: ${headingOf(pull)}`),
  ];
}

/** In the end the states hold what was merged, and nothing else. */
function falseGreens({ edits, changes }) {
  return changes.flatMap((change) =>
    change.stacks.flatMap((stack) => {
      const live = edits.findLast((edit) => edit.change === change && edit.stack === stack)?.value;
      const due = change.pull.state === "merged" ? change.valueIn(stack) : undefined;
      const agrees = change.pull.state === "open" || live === due;
      return agrees ? [] : `${change.name} is ${change.pull.state}, and ${stack} has ${live ?? "nothing"} of it`;
    }),
  );
}

/** The last pull request adds one object to each stack, so its plan shows whatever else the base would change. */
function baseNotEmpty({ lastPlan }) {
  const [, heading = "no plan"] = /^### (.*)$/m.exec(lastPlan) ?? [];
  return heading === `Plan: ${STACKS.length} to add` ? [] : [`the last pull request was shown: ${heading}`];
}

const brokenRuns = ({ hung, violations }) => [...hung.map((id) => `run ${id} hung`), ...violations];
