import { parseArgs } from "node:util";
import pMap from "p-map";
import { pullOf } from "../core/domain/ledger/holder.js";
import { Ledger } from "../core/domain/ledger/state.js";
import { lineFor } from "../core/domain/ledger/trains.js";
import { waitOf } from "../core/domain/ledger/view.js";
import { boardAsText } from "../core/domain/render/board.js";
import { statusLines } from "../core/domain/render/status.js";
import { boardOf, type Board } from "../core/domain/rules/board.js";
import { sentence } from "../core/domain/text/prose.js";
import { UserError } from "../core/domain/user-error.js";
import { fromLedger } from "./ledger.js";
import { stacksAtHead } from "./stacks-at-head.js";

const iso = (time: number) => new Date(time).toISOString();

/** One clone that cannot be read does not hide the others. */
export async function status(args: string[]): Promise<number> {
  const { values, positionals: clones } = parseArgs({
    args,
    options: { json: { type: "boolean" } },
    allowPositionals: true,
  });
  if (clones.length === 0) {
    const { text, data } = await statusOf();
    console.log(values.json ? JSON.stringify(data) : text);
    return 0;
  }
  const read = (clone: string) =>
    statusOf(clone).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      return { text: sentence(error.problem), data: { error: sentence(error.problem) } };
    });
  const all = await pMap(clones, async (clone) => ({ clone, ...(await read(clone)) }), { concurrency: 4 });
  console.log(
    values.json
      ? JSON.stringify(all.map(({ clone, data }) => ({ clone, ...data })))
      : all.map(({ clone, text }) => `== ${clone}\n\n${text}`).join("\n\n"),
  );
  return Number(all.some(({ data }) => "error" in data));
}

async function statusOf(clone?: string) {
  const { ledger } = await fromLedger((ref) => ref.read(), clone);
  const now = Date.now();
  const board = boardOf(
    ledger,
    now,
    (await stacksAtHead(clone)).map(({ name }) => name),
  );
  return {
    text: boardAsText(board, statusLines(ledger, now)),
    data: { ...locksAsData(ledger, board), ...boardAsData(board) },
  };
}

const boardAsData = ({ attention, stacks, applies, versions }: Board) => ({
  attention: attention.map(({ kind, stacks, holder = null, scope: workflow = null, since, issues = [] }) => ({
    kind,
    stacks,
    workflow,
    holder,
    issues,
    since: since === undefined ? null : iso(since),
  })),
  stacks: stacks.map(({ name, scope: workflow = null, last, lockedBy = null, isParked, needs, versions }) => ({
    ...{
      name,
      workflow,
      commit: last?.commit ?? null,
      base: last?.base ?? null,
      environment: last?.environment ?? null,
    },
    ...{ at: last ? iso(last.at) : null, outcome: last?.outcome ?? null, lockedBy, parked: isParked, needs, versions },
  })),
  applies: applies.map(({ at, stacks, outcome, commit, by = null, pull = null, run = null }) => ({
    at: iso(at),
    stacks,
    outcome,
    commit,
    by,
    pull,
    run,
  })),
  versions,
});

function locksAsData(ledger: Ledger, board: Board) {
  const freezes = board.freezes.map(({ by, reason, at, until, stacks }) => ({
    ...{ by, reason, at: iso(at) },
    ...{ until: until && iso(until), stacks: stacks && Object.values(stacks) },
  }));
  return {
    freeze: freezes.find(({ stacks }) => !stacks) ?? null,
    freezes,
    locks: Object.values(ledger.locks).map(({ stack, holder, since, dirty, claim }) => ({
      stack,
      holder,
      pull: pullOf(holder) ?? null,
      since: iso(since),
      dirty: dirty !== undefined,
      applying: claim !== undefined,
    })),
    environments: Object.values(ledger.states).flatMap(({ runs }) =>
      runs && runs.environment !== null
        ? { stack: runs.stack, commit: runs.commit, base: runs.base, at: iso(runs.at), outcome: runs.outcome }
        : [],
    ),
    parked: Object.values(ledger.states).flatMap(({ parked }) =>
      parked ? { stack: parked.stack, commit: parked.commit, scheduled: parked.scheduled ?? false } : [],
    ),
    train: Object.keys(ledger.branches).flatMap((branch) =>
      lineFor(ledger, branch).map(([holder], index) => ({ branch, pull: pullOf(holder), position: index + 1 })),
    ),
    queue: ledger.queue.map(({ holder, wants, since }) => ({
      holder,
      pull: pullOf(holder) ?? null,
      stacks: Object.values(wants),
      since: iso(since),
      position: waitOf(ledger, holder)?.position,
    })),
  };
}
