// `plantimestamp()` is known in a plan, and is another in the next one. So its text is replaced by a stamp, which says
// how the text follows from the plan's time. Whatever else is computed from that time stays as it is, and counts.
import type { Expression } from "../../stacks/hcl/syntax.js";
import { partsOf } from "../closure/origins.js";
import type { Code } from "../closure/source.js";
import type { Change } from "../format.js";
import type { Plan } from "../parse.js";
import { isMap, type Value } from "../values.js";
import { ANYTHING, type Pattern } from "./pattern.js";
import { addDuration, formatDate, isDuration, RFC_3339 } from "./time-functions.js";

const STAMP = /\0[^\0]*\0/;

/** A text with the day and the minute is not the plan's time by chance. A coarser one lasts long enough to be applied. */
const isExactFormat = (text: string): boolean => text.length < 80 && /YY/.test(text) && /D.*mm|mm.*D/.test(text);

/** The same plan where the code does not ask for its time. */
export function withStamps(plan: Plan, code: Code[]): Plan {
  const time = new Date(plan.timestamp ?? NaN);
  if (Number.isNaN(time.getTime()) || !code.some(({ text }) => /\bplantimestamp\b/.test(text))) return plan;

  const given = Object.values(plan.variables).map(({ value }) => value);
  const constants = [...code.flatMap(({ expression }) => literalsIn(expression())), ...given];
  const texts = [...new Set(constants)].filter((value) => typeof value === "string").sort();
  const stamps = ["0s", ...texts.filter(isDuration)]
    .flatMap((duration) =>
      [RFC_3339, ...texts.filter(isExactFormat)].map((format) => ({
        text: formatDate(format, addDuration(time, duration)),
        stamp: `\0${duration} ${format}\0`,
      })),
    )
    .sort((a, b) => b.text.length - a.text.length);

  const stamped = (value: Value): Value => {
    if (typeof value === "string") return stamps.reduce((rest, { text, stamp }) => rest.replaceAll(text, stamp), value);
    if (Array.isArray(value)) return value.map(stamped);
    return isMap(value) ? Object.fromEntries(Object.entries(value).map(([key, it]) => [key, stamped(it)])) : value;
  };
  const within = (change: Change): Change => ({ ...change, after: stamped(change.after) });
  return {
    ...plan,
    resource_changes: plan.resource_changes.map((it) => ({ ...it, change: within(it.change) })),
    output_changes: Object.fromEntries(Object.entries(plan.output_changes).map(([name, it]) => [name, within(it)])),
  };
}

/** What a stamped value looked like at another time. Undefined where it has no stamp. */
export function patternOfStamped(value: Value): Pattern | undefined {
  if (typeof value !== "string" || !STAMP.test(value)) return undefined;
  return value.split(STAMP).flatMap((text, index): Pattern => (index === 0 ? [text] : [ANYTHING, text]));
}

const literalsIn = (expression: Expression): Value[] =>
  expression.kind === "literal" && typeof expression.value === "string"
    ? [expression.value]
    : partsOf(expression).flatMap(literalsIn);
