import { stringify } from "lossless-json";
import * as z from "zod";
import type { Scrubber } from "../scrubber.js";
import type { Change, ResourceChange } from "./json/format.js";
import { changedPaths, hasMark, maskAt, valueAt, type Path, type Value } from "./json/values.js";

const MOST_ATTRIBUTES = 5;
const LONGEST_VALUE = 60;

export const Shown = z.union([
  z.object({ kind: z.literal("value"), text: z.string() }),
  z.object({ kind: z.enum(["sensitive", "unknown"]) }),
]);
export type Shown = z.infer<typeof Shown>;

const ForcingAttribute = z.object({ path: z.string(), before: Shown, after: Shown });
export type ForcingAttribute = z.infer<typeof ForcingAttribute>;

const Cause = z.enum([
  "tainted",
  "requested",
  "triggered",
  "deposed",
  "unconfigured",
  "module-gone",
  "index-gone",
  "key-gone",
  "repetition-changed",
  "move-target-missing",
  "disabled",
  "kept",
]);
export type Cause = z.infer<typeof Cause>;

/** Why an object is destroyed, replaced or forgotten. */
export const Why = z.union([
  z.object({ kind: z.literal("attributes"), attributes: z.array(ForcingAttribute), more: z.number() }),
  z.object({ kind: Cause }),
]);
export type Why = z.infer<typeof Why>;

const CAUSES = new Map<string | undefined, Cause>([
  ["replace_because_tainted", "tainted"],
  ["replace_by_request", "requested"],
  ["replace_by_triggers", "triggered"],
  ["delete_because_no_resource_config", "unconfigured"],
  ["delete_because_no_module", "module-gone"],
  ["delete_because_count_index", "index-gone"],
  ["delete_because_each_key", "key-gone"],
  ["delete_because_wrong_repetition", "repetition-changed"],
  ["delete_because_no_move_target", "move-target-missing"],
  ["delete_because_enabled_false", "disabled"],
  ["forgot_because_lifecycle_destroy_in_config", "kept"],
  ["forgot_because_lifecycle_destroy_in_state", "kept"],
]);

export function whyOf({ change, deposed, action_reason }: ResourceChange, scrubber: Scrubber): Why | undefined {
  const cause = deposed ? "deposed" : CAUSES.get(action_reason);
  if (cause) return { kind: cause };

  const paths = change.replace_paths.flatMap((steps) => forcingPaths(change, steps));
  const distinct = [...new Map(paths.map((path) => [spell(path), path])).values()];
  if (distinct.length === 0) return undefined;
  const attributes = distinct.slice(0, MOST_ATTRIBUTES).map((path) => describe(change, path, scrubber));
  return { kind: "attributes", attributes, more: distinct.length - attributes.length };
}

/** The engine names a whole map; a reviewer wants the keys that changed. */
function forcingPaths(change: Change, steps: Value[]): Path[] {
  // A step into a set is the element itself, which may be anything.
  const intoSet = steps.findIndex((step) => typeof step !== "string" && typeof step !== "number");
  const path = (intoSet < 0 ? steps : steps.slice(0, intoSet)) as Path;
  const { before, after, after_unknown } = change;
  const changed = changedPaths(valueAt(before, path), valueAt(after, path), maskAt(after_unknown, path), path);
  return (changed.length > 0 ? changed : [path]).map((found) => upToFirstMark(change, found));
}

const masksAt = (change: Change, path: Path) => [
  maskAt(change.before_sensitive, path),
  maskAt(change.after_sensitive, path),
];

/** The keys of a sensitive map are as secret as its values. */
export function upToFirstMark(change: Change, path: Path): Path {
  const marked = path.findIndex((_, depth) => masksAt(change, path.slice(0, depth + 1)).includes(true));
  return marked < 0 ? path : path.slice(0, marked + 1);
}

export function describe(change: Change, path: Path, scrubber: Scrubber): ForcingAttribute {
  const sensitive = hasMark(masksAt(change, path));
  const show = (value: Value): Shown =>
    sensitive
      ? { kind: "sensitive" }
      : { kind: "value", text: shorten(scrubber.scrub(stringify(valueAt(value, path)) ?? "null")) };
  return {
    path: scrubber.scrub(spell(path)),
    before: show(change.before),
    after: hasMark(maskAt(change.after_unknown, path)) ? { kind: "unknown" } : show(change.after),
  };
}

export function spell(path: Path): string {
  const steps = path.map((step) =>
    typeof step === "string" && /^[a-z_][\w-]*$/i.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`,
  );
  return steps.join("").replace(/^\./, "");
}

const shorten = (text: string): string =>
  text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE - 1).replace(/\p{Surrogate}$/u, "")}…` : text;
