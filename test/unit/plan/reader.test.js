import fc from "fast-check";
import { isSafeNumber, LosslessNumber, parse } from "lossless-json";
import { readJson } from "../../../src/core/domain/plan/json/reader.js";
import { ENGINES, fixture } from "./plans.js";

const SEEDED = { seed: 1, numRuns: 500 };
const read = (text) => readJson(Buffer.from(text));
const parseNumber = (digits) => (isSafeNumber(digits) ? Number(digits) : new LosslessNumber(digits));
const lossless = (text) => parse(text, null, { parseNumber });

/** JSON texts whose keys are often those that the reader walks into, and whose strings hold what it looks for. */
const { json } = fc.letrec((tie) => {
  const space = fc.constantFrom("", "", " ", "\n\t", "\r\n");
  const letters = fc.constantFrom(...'"\\{}[],: é😀\n', ":12345678901234567", "x".repeat(300));
  const string = fc.string({ unit: letters, maxLength: 4 });
  const key = fc.oneof(fc.constantFrom("resources", "change", "prior_state", "values", "__proto__"), string);
  const numbers = ["0", "-0", "1.5", "1e3", "1E400", "9007199254740991", "-9007199254740993", "0.10000000000000000001"];
  const leaf = fc.oneof(fc.constantFrom("null", "true", "false", ...numbers), string.map(JSON.stringify));
  const list = fc.array(tie("json"), { maxLength: 3 }).map((items) => `[${items}]`);
  const map = fc
    .uniqueArray(fc.tuple(key, space, tie("json")), { maxLength: 3, selector: ([name]) => name })
    .map((entries) => `{${entries.map(([name, gap, value]) => `${gap}${JSON.stringify(name)}${gap}:${value}`)}}`);
  return { json: fc.tuple(space, fc.oneof({ maxDepth: 4 }, leaf, list, map), space).map((parts) => parts.join("")) };
});

test("any JSON is read as a lossless parser reads it", () => {
  fc.assert(
    fc.property(json, (text) => void expect(read(text)).toStrictEqual(lossless(text))),
    SEEDED,
  );
});

test("damaged JSON is refused exactly where `JSON.parse` refuses it", () => {
  const accepts = (parser, text) => {
    try {
      return (parser(text), true);
    } catch {
      return false;
    }
  };
  const property = fc.property(
    json,
    fc.nat(),
    fc.nat(2),
    fc.constantFrom("", ...'"\\{}[],: 1x'),
    (text, n, cut, put) => {
      const at = n % text.length;
      const damaged = text.slice(0, at) + put + text.slice(at + cut);
      expect(accepts(read, damaged)).toBe(accepts(JSON.parse, damaged));
    },
  );
  fc.assert(property, { ...SEEDED, numRuns: 2000 });
});

test.each(ENGINES)("%s: a plan's copies of an object's values are one object", (engine) => {
  const text = fixture(engine, "mixed.json");
  const plan = read(text);
  const { address, change } = plan.resource_changes.find((each) => each.change.actions[0] === "no-op");
  const valuesIn = ({ root_module }) => root_module.resources.find((each) => each.address === address).values;

  expect(plan).toEqual(lossless(text));
  for (const copy of [change.after, valuesIn(plan.planned_values), valuesIn(plan.prior_state.values)])
    expect(copy).toBe(change.before);
});

test("long values are told apart by any one byte", () => {
  const long = "x".repeat(1000);
  const values = [`${long}a${long}`, `${long}b${long}`, `${long}a${long}`].map((text) => ({ text }));
  const { resources } = read(JSON.stringify({ resources: values.map((each) => ({ values: each })) }));
  expect(resources.map((each) => each.values)).toEqual(values);
  expect(resources[2].values).toBe(resources[0].values);
});
