// A change in enough detail to tell whether a real plan stays within a forecast. Only the plans of stacks that depend
// on others carry it. Like the rest of a fingerprint, it is keyed digests alone.
import * as z from "zod";
import type { ChangedObject } from "./changed-objects.js";
import { oncePerItem } from "./closure/closure.js";
import { holdsUnknown, type Item } from "./closure/items.js";
import type { Action } from "./json/changes.js";
import { childOf, maskAt } from "./json/values.js";
import { digestValue, fillsIn, ValueDigests } from "./value-digests.js";

export const Extent = z.object({
  identity: z.string(),
  actions: z.string(),
  attributes: z.record(z.string(), z.object({ before: z.string(), after: ValueDigests })),
  /** The change's key in the plan's `sources`. */
  source: z.string(),
});
export type Extent = z.infer<typeof Extent>;

/** A label for each digest. */
const Labelled = z.record(z.string(), z.string());

/** The source of the changes of one block. */
export const Source = z.object({
  /** The arguments and blocks that the diff does not show, by name alone. */
  unshown: Labelled,
  /** In a forecast: all that those lead to, except the values that the real plan is to fill in. */
  fixed: Labelled.optional(),
  /** All that the whole block leads to. */
  reached: z.array(z.string()),
});
export type Source = z.infer<typeof Source>;

export interface Upstream {
  /** In a forecast: the data sources and variables that were given planned outputs, such as `var.subnet`. */
  assumed?: string[];
  /** A digest of what a Terragrunt unit makes its inputs from. */
  unit?: string;
}

/** Gives each change its extent, and collects in `sources` what the instances of one block share. */
export function extents(
  { assumed, unit }: Upstream,
  sign: (facts: object) => string,
  scrub: (label: string) => string,
) {
  const sources: Record<string, Source> = {};
  const unitFiles: Item = { id: "unit", label: "terragrunt.hcl", open: () => ({ facts: unit, uses: [] }) };

  const open = oncePerItem(({ id, label, origin, open }) => {
    const { facts, uses } = open();
    const isOpen =
      origin !== undefined && (!!assumed?.includes(origin.name) || (origin.kind !== "variable" && holdsUnknown(facts)));
    // A resource with an unknown value is changing, and so has an extent of its own.
    const asks = origin?.kind === "variable" ? [unitFiles] : origin?.kind === "data" ? origin.code() : [];
    return { digest: sign({ id, facts }), label: scrub(label), isOpen, uses, asks };
  });

  function reach(roots: Item[], followsAll: boolean) {
    const reached = new Set(roots.map(open));
    // Where a value is open, the code that asks for it counts in its place.
    for (const { isOpen, uses, asks } of reached)
      for (const item of followsAll || isOpen ? [...uses, ...asks] : uses) reached.add(open(item));
    return [...reached];
  }

  function extentOf({ name, identity, actions, attributes, values, unshown, source }: ChangedObject): Extent {
    const [whole, ids] = [source(), (items: Item[]) => items.map(({ id }) => id)];
    const key = sign([ids(unshown), ids(whole)]);
    sources[key] ??= {
      unshown: Object.fromEntries(unshown.map(({ id, label }) => [sign({ id }), scrub(label)])),
      fixed:
        assumed &&
        Object.fromEntries(
          reach(unshown, false).flatMap(({ digest, label, isOpen }) => (isOpen ? [] : [[digest, label]])),
        ),
      reached: reach(whole, true).map(({ digest }) => digest),
    };
    const digestsOf = (attribute: string) => {
      const signHere = (facts: object) => sign([name, attribute, facts]);
      return {
        before: signHere({ before: childOf(values.before, attribute) }),
        after: digestValue(childOf(values.after, attribute), maskAt(values.after_unknown, [attribute]), signHere),
      };
    };
    return {
      identity: sign([name, identity]),
      actions: actions.join(),
      attributes: Object.fromEntries([...attributes.keys()].map((attribute) => [attribute, digestsOf(attribute)])),
      source: key,
    };
  }
  return { extentOf, sources };
}

export interface Measured {
  action: Action;
  /** The digest of each attribute's change. */
  attributes: Record<string, string>;
  extent: Extent;
  source: Source;
}

/** The actions that do less than a replacement, and no more than an update. */
const LESSER: Action[] = ["update", "import", "move"];

export const doesNoMore = (real: Action, forecast: Action): boolean =>
  real === forecast || ((forecast === "replace" || forecast === "update") && LESSER.includes(real));

/** How a change whose action `doesNoMore` goes beyond its forecast. Undefined if it only fills in unknown values. */
export function excessOf(real: Measured, forecast: Measured): { attributes: string[]; source: string[] } | undefined {
  const isCovered = ([name, { before, after }]: [string, Extent["attributes"][string]]) => {
    const open = forecast.extent.attributes[name];
    if (!open) return false;
    return (
      real.attributes[name] === forecast.attributes[name] ||
      open.after === null ||
      (open.before === before && fillsIn(after, open.after))
    );
  };
  const attributes = Object.entries(real.extent.attributes).flatMap((each) => (isCovered(each) ? [] : each[0]));
  const reached = new Set(real.source.reached);
  const lacking = (labelled: Record<string, string>, isThere: (digest: string) => boolean) =>
    Object.entries(labelled).flatMap(([digest, label]) => (isThere(digest) ? [] : label));
  const source = [
    ...lacking(real.source.unshown, (digest) => digest in forecast.source.unshown),
    ...lacking(forecast.source.fixed ?? {}, (digest) => reached.has(digest)),
  ];
  const isWithin =
    attributes.length + source.length === 0 &&
    (real.action !== forecast.action || real.extent.actions === forecast.extent.actions) &&
    real.extent.identity === forecast.extent.identity;
  return isWithin ? undefined : { attributes: attributes.sort(), source: [...new Set(source)].sort() };
}
