// Why a value is unknown in a plan, and whether the old one was made in the same way.
import type { Expression } from "../../stacks/hcl/syntax.js";
import type { ChangedResource } from "../changes.js";
import { constantSteps, originsOf, partsOf, type Origin, type Read, type Site } from "../closure/origins.js";
import type { PlannedValues } from "../closure/planned-values.js";
import type { Plan } from "../parse.js";
import { hasMark, maskAt, valueAt, type Value } from "../values.js";
import { ANYTHING, EVER_NEW, fits, textOf, type Pattern } from "./pattern.js";
import type { Hides } from "./recurs.js";

/** `clock` is new at every apply, `change` waits for a change of another kind, and `value` comes from outside the code. */
export type Feed = "clock" | "change" | "value";

interface Facts {
  plan: Plan;
  values: PlannedValues;
  changeAt: (address: string) => ChangedResource | undefined;
  /** What the unknown attributes of a changing object follow from. */
  feedsOf: (resource: ChangedResource) => Feed[];
}

/** Their other arguments only say how the time is written. */
const OF_TIME = /^(formatdate|timeadd)$/;

const functionOf = (expression: Expression): string =>
  expression.kind === "call" ? expression.name.replace(/^core::/, "") : "";

export class Unknowns {
  private readonly known = new Map<Expression, Map<string, Feed[]>>();

  constructor(private readonly facts: Facts) {}

  feeds(origins: Origin[]): Feed[] {
    const feeds = origins.flatMap((origin): Feed[] => {
      if ("expression" in origin) return this.feedsOfCode(origin.site, origin.expression, origin.kind === "choice");
      if (origin.kind === "object") return this.feedsOfObject(origin);
      return origin.kind === "fixed" ? [] : [origin.kind === "lost" ? "change" : "value"];
    });
    return [...new Set(feeds)];
  }

  /** For a value that only the clock makes unknown. Undefined where `before` shows that something else has changed. */
  hidden(origins: Origin[], before: Value): Hides | undefined {
    const candidates = origins.filter((origin) => this.feeds([origin]).includes("clock"));
    const patterns = candidates.map((origin) => this.patterns(origin));
    if (patterns.some((some) => some?.some((pattern) => fits(before, pattern)))) return "nothing";
    if (!patterns.includes(undefined)) return undefined;
    return this.feeds(origins).includes("value") ? "values" : "code";
  }

  private feedsOfCode(site: Site, expression: Expression, isUnfollowed: boolean): Feed[] {
    if (isUnfollowed) return this.feeds(originsOf(site, expression));
    if (EVER_NEW.has(functionOf(expression))) return ["clock"];
    if (functionOf(expression) === "bcrypt") return ["change"];

    const byScope = this.known.get(expression) ?? new Map<string, Feed[]>();
    let feeds = byScope.get(site.scope.prefix);
    if (!feeds) {
      // A loop's variable can have the name of something that leads back here.
      this.known.set(expression, byScope.set(site.scope.prefix, ["change"]));
      feeds = this.feeds(partsOf(expression).flatMap((part) => originsOf(site, part)));
      byScope.set(site.scope.prefix, feeds);
    }
    return feeds;
  }

  private feedsOfObject({ place, key, path }: Read): Feed[] {
    return this.facts.values.of(place.scope, place.name, key).flatMap(({ address, unknown }): Feed[] => {
      if (!hasMark(maskAt(unknown, constantSteps(path)))) return ["value"];
      const resource = this.facts.changeAt(address);
      return resource ? this.facts.feedsOf(resource) : ["change"];
    });
  }

  /** Undefined where it cannot be told. */
  private patterns(origin: Origin): Pattern[] | undefined {
    if (origin.kind === "fixed") return [[ANYTHING]];
    if (origin.kind === "code") return this.patternsOfCode(origin.site, origin.expression);
    if (!("path" in origin)) return undefined;
    const path = constantSteps(origin.path);
    if (path.length < origin.path.length) return undefined;
    if (origin.kind === "input")
      return [[textOf(valueAt(this.facts.plan.variables[origin.name]?.value ?? null, path))]];

    const instances = this.facts.values.of(origin.place.scope, origin.place.name, origin.key);
    const patterns = instances.flatMap(({ address, value, unknown }): Pattern[] => {
      if (!hasMark(maskAt(unknown, path))) return instances.length === 1 ? [[textOf(valueAt(value, path))]] : [];
      // The last apply gave both objects the same value. No plan says what a data source gave then.
      const resource = this.facts.changeAt(address);
      return resource && resource.action !== "read" ? [[textOf(valueAt(resource.change.before, path))]] : [];
    });
    return patterns.length === instances.length ? patterns : undefined;
  }

  private patternsOfCode(site: Site, expression: Expression): Pattern[] | undefined {
    if (expression.kind === "literal") return [[textOf(expression.value)]];
    const shape = EVER_NEW.get(functionOf(expression));
    if (shape) return [[shape]];

    const parts = partsOf(expression).map((part) => this.onlyPattern(site, part));
    if (expression.kind === "template") return parts.every((part) => part !== undefined) ? [parts.flat()] : undefined;
    const isClock = (part: Pattern | undefined) => part?.every((piece) => typeof piece !== "string") === true;
    const isPlain = (part: Expression, index: number) =>
      part.kind === "literal" || isClock(parts[index]) || OF_TIME.test(functionOf(expression));
    const isOfClock = expression.kind === "call" && parts.some(isClock) && expression.parts.every(isPlain);
    return isOfClock && this.feedsOfCode(site, expression, false).includes("clock") ? [[ANYTHING]] : undefined;
  }

  private onlyPattern(site: Site, expression: Expression): Pattern | undefined {
    const [origin, another] = originsOf(site, expression);
    const patterns = origin && !another ? this.patterns(origin) : undefined;
    return patterns?.length === 1 ? patterns[0] : undefined;
  }
}
