import { parseArgs } from "node:util";
import { pullOf } from "../core/domain/ledger/holder.js";
import { freezesIn, isInForce } from "../core/domain/ledger/pauses.js";
import { lineFor } from "../core/domain/ledger/trains.js";
import { waitOf } from "../core/domain/ledger/view.js";
import { statusLines } from "../core/domain/render/status.js";
import { fromLedger } from "./ledger.js";

const iso = (time: number) => new Date(time).toISOString();

export async function status(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: { json: { type: "boolean" } } });
  const { ledger } = await fromLedger((ref) => ref.read());

  const now = Date.now();
  const freezes = freezesIn(ledger)
    .filter((freeze) => isInForce(freeze, now))
    .map(({ by, reason, at, until, stacks }) => ({
      ...{ by, reason, at: iso(at) },
      ...{ until: until && iso(until), stacks: stacks && Object.values(stacks) },
    }));
  const json = {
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
    environments: Object.values(ledger.states).flatMap(({ runs }) => (runs ? { ...runs, at: iso(runs.at) } : [])),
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
  process.stdout.write(`${values.json ? JSON.stringify(json) : statusLines(ledger, now).join("\n")}\n`);
  return 0;
}
