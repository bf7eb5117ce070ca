// Where one part of an expression's value comes from. Unlike a closure, it tells an object's fields apart.
import { literal, type Expression } from "../../stacks/hcl/syntax.js";
import { callOf, isRepeated, type Place } from "./place.js";
import type { Scope } from "./scope.js";
import { argumentOf, COMPUTED, type Block, type Reference } from "./source.js";

/** `loops` has the collection of each `dynamic` block around the expression, by its iterator's name. */
export type Site = Place & { loops?: ReadonlyMap<string, [outside: Site, collection: Expression]> };

/** A part of a resource, a data source or an ephemeral resource. */
export interface Read {
  place: Place;
  key?: string | number;
  path: Reference;
}

export type Origin =
  /** `code` makes the value. `choice` only picks among the other origins, as a condition or an index does. */
  | { kind: "code" | "choice"; site: Site; expression: Expression }
  | ({ kind: "object" } & Read)
  | { kind: "input"; name: string; path: Reference }
  /** `fixed` follows from the object's address, as `each.key` and `path.module` do. */
  | { kind: "fixed" | "lost" };

const LOST: Origin[] = [{ kind: "lost" }];
const FIXED: Origin[] = [{ kind: "fixed" }];

/** These functions return one of their arguments unchanged. */
const PASSES = /^(try|coalesce|sensitive|nonsensitive|ephemeralasnull|tomap|tolist|tostring)$/;
/** Each part of these functions' results is the same part of an argument. */
const PASSES_PARTS = /^(merge|jsondecode)$/;

export const partsOf = (expression: Expression): Expression[] => {
  if (expression.kind === "get") return [expression.from, expression.key];
  return expression.kind === "object" ? expression.entries.flat() : "parts" in expression ? expression.parts : [];
};

export const originsOfArgument = (site: Site, blocks: Block[], name: string, path: Reference): Origin[] =>
  argumentOf(blocks, name).flatMap(({ expression }) => originsOf(site, expression(), path));

/** Empty where the value has no such part. */
export function originsOf(site: Site, expression: Expression, path: Reference = []): Origin[] {
  const itself: Origin[] = [{ kind: "code", site, expression }];
  switch (expression.kind) {
    case "name":
      return follow(site, [expression.name, ...path]);
    case "get":
      return indexed(site, expression.from, expression.key, path);
    case "object":
      return path.length > 0 ? picked(site, expression.entries, path) : itself;
    case "list": {
      const entries = expression.parts.map((part, index): Entry => [literal(index), part]);
      return path.length > 0 ? picked(site, entries, path) : itself;
    }
    case "template": {
      const [only, ...rest] = expression.parts;
      return only && rest.length === 0 ? originsOf(site, only, path) : itself;
    }
    case "call":
      return passedOn(site, expression.name, expression.parts, path) ?? itself;
    default:
      return itself;
  }
}

type Entry = [key: Expression, value: Expression];

const stepOf = (key: Expression): Reference[number] =>
  key.kind === "literal" && key.value !== null && typeof key.value !== "boolean" ? key.value : COMPUTED;

const choosing = (site: Site, expression: Expression): Origin[] =>
  expression.kind === "literal" ? [] : [{ kind: "choice", site, expression }];

const indexed = (site: Site, from: Expression, key: Expression, path: Reference): Origin[] => [
  ...choosing(site, key),
  ...originsOf(site, from, [stepOf(key), ...path]),
];

function picked(site: Site, entries: Entry[], [step = COMPUTED, ...path]: Reference): Origin[] {
  const mayBe = (key: Reference[number]) => step === COMPUTED || key === COMPUTED || String(key) === String(step);
  return entries
    .filter(([key]) => mayBe(stepOf(key)))
    .flatMap(([key, value]) => [...choosing(site, key), ...originsOf(site, value, path)]);
}

function passedOn(site: Site, name: string, parts: Expression[], path: Reference): Origin[] | undefined {
  const either = (some: Expression[]) => some.flatMap((part) => originsOf(site, part, path));
  const [first, second, ...rest] = parts;
  if (!first) return undefined;
  if (PASSES.test(name) || (PASSES_PARTS.test(name) && path.length > 0)) return either(parts);
  if (name === "?") return [...choosing(site, first), ...either(parts.slice(1))];
  if (name === "lookup" && second) return [...indexed(site, first, second, path), ...either(rest)];
  // This is how a string of the JSON syntax is read.
  if (name !== "chomp" || first.kind !== "template") return undefined;
  const last = first.parts.at(-1);
  if (last?.kind !== "literal") return undefined;
  const end = String(last.value).replace(/[\r\n]+$/, "");
  return originsOf(site, { ...first, parts: [...first.parts.slice(0, -1), ...(end ? [literal(end)] : [])] }, path);
}

function follow(site: Site, [kind, name, ...steps]: Reference): Origin[] {
  const { scope, blocks } = site;
  if (!scope.isParsed) return LOST;
  const loop = site.loops?.get(String(kind));
  if (loop) return name === "key" ? FIXED : originsOf(...loop, name === "value" ? [COMPUTED, ...steps] : []);

  switch (kind) {
    case "local": {
      const locals = scope.declared("locals");
      if (typeof name !== "string" || argumentOf(locals, name).length === 0) return LOST;
      return originsOfArgument({ scope, name: "local", blocks: [] }, locals, name, steps);
    }
    case "var":
      return typeof name === "string" ? variable(scope, name, steps) : LOST;
    case "each":
      if (name === "key") return FIXED;
      return originsOfArgument(site, blocks, "for_each", name === "value" ? [COMPUTED, ...steps] : []);
    case "module":
      return outputs(scope.child(String(name)), scope, steps);
    case "data":
    case "ephemeral":
      return object(scope, `${kind}.${name}.${steps[0]}`, steps.slice(1));
    case "resource":
      return object(scope, `${name}.${steps[0]}`, steps.slice(1));
    default:
      // A name that is no resource type is `path`, `count`, `terraform`, or a loop's variable, whose collection is
      // followed separately.
      return scope.declared(`resource.${kind}`).length > 0 ? object(scope, `${kind}.${name}`, steps) : FIXED;
  }
}

function variable(scope: Scope, name: string, path: Reference): Origin[] {
  if (!scope.parent) return [{ kind: "input", name, path }];
  const call = callOf(scope, scope.parent);
  if (!call.scope.isParsed) return LOST;
  if (argumentOf(call.blocks, name).length > 0) return originsOfArgument(call, call.blocks, name, path);
  return originsOfArgument({ scope, name: "var", blocks: [] }, scope.declared(`variable.${name}`), "default", path);
}

function outputs(child: Scope, parent: Scope, steps: Reference): Origin[] {
  const call = callOf(child, parent);
  if (call.blocks.length === 0 || !child.isParsed) return LOST;
  const [name = COMPUTED, ...path] = isRepeated(call.blocks) ? steps.slice(1) : steps;
  const repetition = ["count", "for_each"].flatMap((setting) => argumentOf(call.blocks, setting));
  const declared = child.declared(name === COMPUTED ? "output" : `output.${name}`);
  if (declared.length === 0 && name !== COMPUTED) return LOST;
  return [
    ...repetition.flatMap(({ expression }) => choosing(call, expression())),
    ...originsOfArgument({ scope: child, name: "output", blocks: [] }, declared, "value", path),
  ];
}

function object(scope: Scope, name: string, steps: Reference): Origin[] {
  const blocks = scope.object(name);
  if (blocks.length === 0) return LOST;
  const [key, ...path] = isRepeated(blocks) ? steps : [COMPUTED, ...steps];
  return [{ kind: "object", place: { scope, name, blocks }, key: key ?? undefined, path }];
}

/** The steps up to the first that is computed. */
export function constantSteps(path: Reference): (string | number)[] {
  const end = path.indexOf(COMPUTED);
  return path.slice(0, end < 0 ? undefined : end).flatMap((step) => step ?? []);
}
