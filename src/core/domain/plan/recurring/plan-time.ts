// `plantimestamp()` and Terragrunt's `timestamp()` are known in a plan, and differ in the next one. So their text is
// replaced by a stamp, which says how it follows from the plan's time. Whatever else is computed from them counts.
import type { Expression } from "../../stacks/hcl/syntax.js";
import { partsOf } from "../closure/origins.js";
import type { Code } from "../closure/source.js";
import type { Change } from "../json/format.js";
import type { Plan } from "../json/parse.js";
import { isMap, leavesOf, type Value } from "../json/values.js";
import { ANYTHING, TIMESTAMP, type Pattern } from "./pattern.js";
import { addDuration, formatDate, isDuration, RFC_3339 } from "./time-functions.js";

const STAMP = /\0[^\0]*\0/;

/** A text with the day and the minute is not the plan's time by chance. A coarser one lasts long enough to be applied. */
const isExactFormat = (text: string): boolean => text.length < 80 && /YY/.test(text) && /D.*mm|mm.*D/.test(text);

/** Terragrunt works out a unit's inputs before its hooks, and the engine's plan, have run. */
const INPUTS_LEAD = 15 * 60_000;

interface Stamp {
  text: string;
  stamp: string;
}

const stampOf = (text: string, how: string): Stamp => ({ text, stamp: `\0${how}\0` });

function stampsOfCode(time: Date, code: Code[], given: string[]): Stamp[] {
  if (!code.some(({ text }) => /\bplantimestamp\b/.test(text))) return [];
  const texts = [...new Set([...code.flatMap(({ expression }) => literalsIn(expression())), ...given])].sort();
  return ["0s", ...texts.filter(isDuration)].flatMap((duration) =>
    [RFC_3339, ...texts.filter(isExactFormat)].map((format) =>
      stampOf(formatDate(format, addDuration(time, duration)), `${duration} ${format}`),
    ),
  );
}

const stampsOfInputs = (time: Date, given: string[]): Stamp[] =>
  given
    .flatMap((text) => text.match(new RegExp(TIMESTAMP, "g")) ?? [])
    .filter((text) => Date.parse(text) <= time.getTime() && Date.parse(text) > time.getTime() - INPUTS_LEAD)
    .map((text) => stampOf(text, `0s ${RFC_3339}`));

/** Replaces the plan's time with stamps. Returns the same plan if no code asks for that time. */
export function withStamps(plan: Plan, code: Code[], inputsTellTime = false): Plan {
  const time = new Date(plan.timestamp ?? NaN);
  if (Number.isNaN(time.getTime())) return plan;
  const given = leavesOf(Object.values(plan.variables)).filter((leaf) => typeof leaf === "string");
  const stamps = [...stampsOfCode(time, code, given), ...(inputsTellTime ? stampsOfInputs(time, given) : [])];
  if (stamps.length === 0) return plan;
  stamps.sort((a, b) => b.text.length - a.text.length);

  const stamped = (value: Value): Value => {
    if (typeof value === "string") return stamps.reduce((rest, { text, stamp }) => rest.replaceAll(text, stamp), value);
    if (Array.isArray(value)) return value.map(stamped);
    return isMap(value) ? Object.fromEntries(Object.entries(value).map(([key, it]) => [key, stamped(it)])) : value;
  };
  const within = (change: Change): Change => ({ ...change, after: stamped(change.after) });
  return {
    ...plan,
    variables: Object.fromEntries(
      Object.entries(plan.variables).map(([name, { value }]) => [name, { value: stamped(value) }]),
    ),
    resource_changes: plan.resource_changes.map((it) => ({ ...it, change: within(it.change) })),
    output_changes: Object.fromEntries(Object.entries(plan.output_changes).map(([name, it]) => [name, within(it)])),
  };
}

/** A pattern for a stamped value at another time. Undefined where the value has no stamp. */
export function patternOfStamped(value: Value): Pattern | undefined {
  if (typeof value !== "string" || !STAMP.test(value)) return undefined;
  return value.split(STAMP).flatMap((text, index): Pattern => (index === 0 ? [text] : [ANYTHING, text]));
}

const literalsIn = (expression: Expression): string[] =>
  expression.kind === "literal" && typeof expression.value === "string"
    ? [expression.value]
    : partsOf(expression).flatMap(literalsIn);
