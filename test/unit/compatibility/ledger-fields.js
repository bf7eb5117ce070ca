// Names what a stored ledger holds. It reads plain JSON and imports nothing, so no rename in src/ can move it.

const MAPS = [
  ...["locks", "lockRecords", "states", "stats", "drift", "branches", "changes", "wants", "counters", "mended"],
  ...["records", "figures", "pulls"],
];
const ENUMS = ["state", "mode", "stage", "presence", "fate", "outcome", "speculative", "used", "class", "next"];

/** Format 1 calls every change a pull. */
export const changesIn = (ledger) => ledger.changes ?? ledger.pulls;

export const kindOf = (holder) => (holder.startsWith("#") ? "pull" : holder.split(":")[0]);

/** Each `[path, value]` at any depth. A map's keys are `*`, and an outbox task is under its kind. */
export function entriesIn(value, path = "") {
  const name = path.split(".").at(-1);
  const step = (key) => (MAPS.includes(name) ? "*" : key);
  const parent = name === "task" ? `${path}(${value.kind})` : path;
  let children = [];
  if (Array.isArray(value)) children = value.map((item) => [`${path}[]`, item]);
  else if (typeof value === "object")
    children = Object.entries(value).map(([key, item]) => [parent ? `${parent}.${step(key)}` : key, item]);
  return children.flatMap(([below, item]) => [[below, item], ...entriesIn(item, below)]);
}

/** The path of every value that is no list or map, with its value if that is one of a fixed few. */
const leavesIn = (value, path) =>
  entriesIn(value, path)
    .filter(([, item]) => typeof item !== "object")
    .map(([at, item]) => (ENUMS.includes(at.split(".").at(-1)) ? `${at}=${item}` : at));

/** The lines of `fields.txt` that a ledger has: its leaves, and the fields of each kind of holder's record. */
export const fieldsIn = (ledger) => [
  ...leavesIn(ledger),
  ...Object.entries(changesIn(ledger)).flatMap(([holder, record]) =>
    Object.keys(record).map((field) => `${kindOf(holder)} has ${field}`),
  ),
];
