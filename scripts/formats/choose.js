// Picks, from all the states that a ledger went through, a few that show everything.
import { changesIn, entriesIn, fieldsIn, kindOf } from "../../test/unit/compatibility/ledger-fields.js";

const isPlaceholder = (value) => value === "" || value === false;

/** Beside its fields: what each kind of holder has at any depth, its empty values, and what it lacks while open or closed. */
function traitsOf(ledger, recordFields) {
  const ofRecord = ([holder, record]) => {
    const kind = kindOf(holder);
    return [
      ...entriesIn(record, kind).map(([path, value]) => (isPlaceholder(value) ? `${path}=${value}` : path)),
      ...recordFields.map((field) => `${kind} ${record.state} ${field in record ? "has" : "lacks"} ${field}`),
      ...(record.version === 0 ? [`${kind}.version=0`] : []),
    ];
  };
  return new Set([...fieldsIn(ledger), ...Object.entries(changesIn(ledger)).flatMap(ofRecord)]);
}

/** The texts among `states` that add something to `kept`, with none that the others make needless. */
export function choose(states, kept) {
  const ledgers = [...states, ...kept].map((text) => JSON.parse(text));
  const recordFields = [...new Set(ledgers.flatMap((ledger) => Object.values(changesIn(ledger)).flatMap(Object.keys)))];
  const traits = (text) => [...traitsOf(JSON.parse(text), recordFields)];
  const known = new Set(kept.flatMap(traits));
  const candidates = states.map((text) => ({ text, adds: traits(text).filter((trait) => !known.has(trait)) }));
  const beyond = (others, { adds }) => {
    const covered = new Set(others.flatMap((other) => other.adds));
    return adds.filter((trait) => !covered.has(trait)).length;
  };

  const chosen = new Set();
  for (;;) {
    const [best] = candidates
      .map((candidate) => ({ candidate, gain: beyond([...chosen], candidate) }))
      .sort((a, b) => b.gain - a.gain || a.candidate.text.length - b.candidate.text.length);
    if (!best?.gain) break;
    chosen.add(best.candidate);
  }
  for (const candidate of chosen) {
    const others = [...chosen].filter((other) => other !== candidate);
    if (beyond(others, candidate) === 0) chosen.delete(candidate);
  }
  return [...chosen].map(({ text }) => text);
}
