// Traces each destroy and replacement of a forecast back, through the source, to the changed outputs that lead to it.
import { Items, type Item } from "../plan/closure/items.js";
import { callOf, nestedIn, placeOf, type Place } from "../plan/closure/place.js";
import { parseAddress } from "../plan/closure/scope.js";
import { argumentOf, type PlanSource } from "../plan/closure/source.js";
import type { OutputName } from "../plan/forecast.js";
import { changedResources, objectName, scrubAddress, type ChangedResource } from "../plan/json/changes.js";
import type { Plan } from "../plan/json/parse.js";
import type { PlannedChange } from "../plan/summary.js";
import type { Scrubber } from "../scrubber.js";

/** By the name of a data source or a variable: the changed outputs that it may give. */
export type Feeds = ReadonlyMap<string, OutputName[]>;

/** The plan's `changes`, in which each destroy and replacement names the outputs that it follows from. */
export function withCauses(
  changes: PlannedChange[],
  plan: Plan,
  source: PlanSource,
  feeds: Feeds,
  scrubber: Scrubber,
): PlannedChange[] {
  const items = new Items(plan, source, [], "counted").withoutKeys();
  const changed = changedResources(plan);
  const changing = new Set(changed.map(({ address }) => withoutKeys(address)));
  const known = new Map<string, OutputName[]>();

  const causes = new Map<string, OutputName[]>();
  for (const resource of changed.filter(({ action }) => action === "delete" || action === "replace")) {
    const roots = decidersOf(items, resource);
    const key = roots.map(({ id }) => id).join();
    const outputs = known.get(key) ?? trace(roots, feeds, changing);
    known.set(key, outputs);
    if (outputs.length > 0) causes.set(scrubAddress(objectName(resource), scrubber), outputs);
  }
  return changes.map((change) => {
    const follows = causes.get(objectName(change));
    return follows ? { ...change, follows } : change;
  });
}

export function withoutKeys(address: string): string {
  const { calls, name } = parseAddress(address);
  return calls.map((call) => `module.${call.name}.`).join("") + name;
}

/** The code that decides that the object goes: the arguments that force it, its triggers, or its repetition. */
function decidersOf(items: Items, { address, action, change }: ChangedResource): Item[] {
  const place = placeOf(items.root, address);
  const codeOf = (at: Place, name: string) =>
    items.code(at, name, argumentOf(at.blocks, name), nestedIn(at.blocks, name));
  if (action === "replace") {
    const forcing = change.replace_paths.flatMap(([name]) => (typeof name === "string" ? name : []));
    return (forcing.length > 0 ? forcing : ["lifecycle"]).map((name) => codeOf(place, name));
  }
  const calls = place.scope.chain.flatMap((scope) => (scope.parent ? callOf(scope, scope.parent) : []));
  return [place, ...calls].flatMap((at) => ["count", "for_each", "lifecycle"].map((name) => codeOf(at, name)));
}

/** A resource passes a cause on only if it changes too. */
function trace(roots: Item[], feeds: Feeds, changing: Set<string>): OutputName[] {
  const reached = new Map(roots.map((item) => [item.id, item]));
  const [sources, words] = [new Set<string>(), new Set<unknown>()];
  for (const { origin, references, open } of reached.values()) {
    for (const step of references?.().flat() ?? []) words.add(step);
    if (origin) sources.add(origin.name);
    const asks = origin && (origin.kind === "data" || changing.has(origin.name)) ? origin.code() : [];
    for (const item of [...open().uses, ...asks]) if (!reached.has(item.id)) reached.set(item.id, item);
  }
  // A data source gives all the outputs of its stack. The code on the way names those that it takes, unless it takes all.
  const outputs = [...sources].flatMap((name) => {
    const given = feeds.get(name) ?? [];
    const named = given.filter(({ output }) => words.has(output));
    return named.length > 0 ? named : given;
  });
  return [...new Map(outputs.map((each) => [JSON.stringify(each), each])).values()];
}
