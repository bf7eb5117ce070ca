// A ledger of 1,000 stacks, in which something of every kind needs a person.
import { change, CLAIM, DIRTY, ledgerOf, lock, NOW, pull, stack } from "../ledger/guards/parts.js";

const ENVIRONMENTS = ["dev", "stage", "prod"];
const names = Array.from({ length: 1000 }, (_, index) => `live/${ENVIRONMENTS[index % 3]}/service-${index}`);
const write = { kind: "outside", changes: [], from: NOW - 1, to: NOW };

const stateOf = (name, index) => ({
  applies: 1,
  runs: {
    ...{
      stack: name,
      commit: ((index % 40) * 7654321 + 16777216).toString(16),
      at: NOW - (index % 40) * 3_600_000,
      outcome: "applied",
    },
    ...{ environment: ENVIRONMENTS[index % 3], by: "mira", pull: 140 - (index % 40), run: 900 - (index % 40) },
  },
  versions: [
    { kind: "engine", name: "tofu", version: index < 2 ? "1.9.0" : "1.11.5" },
    { kind: "provider", name: "hashicorp/aws", version: `6.${index % 7}.0` },
    { kind: "module", name: `acme/part-${index % 50}/aws`, version: index === 7 ? "1.0.0" : "2.0.0" },
  ],
});

export function largeLedger() {
  const states = Object.fromEntries(names.map((name, index) => [name, stateOf(name, index)]));
  const [unsaved, blocked, outside, failed, left, merged, run, reminded, applying, failing] = names;
  states[unsaved].unsaved = { lineage: "one", serial: 1 };
  states[blocked].contents = { stack: blocked, blocked: "emptied", writes: [write], restore: { id: "1f" } };
  states[outside].contents = { stack: outside, writes: [write] };
  states[failed].lastApplyIncomplete = true;
  const locks = [
    ["#1", failed, { dirty: DIRTY }],
    ["#2", left, { dirty: DIRTY }],
    ["#3", reminded, { dirty: { ...DIRTY, reminded: true } }],
    ["#4", applying, { claim: { ...CLAIM, at: NOW } }],
  ];
  const unplanned = (name) => ({ outstanding: [], stacks: [stack({ plan: undefined }, name)] });
  return ledgerOf({
    states,
    locks: Object.fromEntries(locks.map(([holder, name, more]) => [name, lock(holder, more, name)])),
    queue: [{ holder: "#5", wants: { [failed]: failed }, since: NOW }],
    changes: {
      ...{ "#1": pull(), "#2": pull({ state: "closed" }), "#3": pull(), "#4": pull() },
      "branch:main": change("branch", unplanned(merged)),
      "run:main:9": change("run", { ...unplanned(run), issue: 9 }),
    },
    signOffs: [{ holder: "#6", stacks: [run] }],
    drift: Object.fromEntries([
      ...names.slice(700).map((name) => [`drift:main:${name}`, { found: { since: NOW } }]),
      [`drift:main:${failing}`, { failingSince: NOW }],
    ]),
  });
}
