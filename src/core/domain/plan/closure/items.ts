// The things that an expression can depend on, and what each of them depends on in turn.
import type { Plan } from "../json/parse.js";
import { hasMark } from "../json/values.js";
import { constantSteps, type Read } from "./origins.js";
import { callOf, select, type Place } from "./place.js";
import { attributeOf, partOf, PlannedValues, type Instance } from "./planned-values.js";
import { providerBlocks } from "./providers.js";
import { allPatternsOf, patternsOf } from "./read-paths.js";
import { Scope } from "./scope.js";
import { labelOf, signInOf } from "./sign-in.js";
import { argumentOf, codeIn, spell, wordOf, type Block, type Code, type PlanSource, type Reference } from "./source.js";

export interface Item {
  /** Two items with one id are the same. */
  id: string;
  /** The item's name in messages. It holds names from the source, and no value. */
  label: string;
  open: () => { facts: unknown; uses: Item[] };
  /** The resource or data source whose value the item is. */
  object?: string;
  /** The item counts in full: no credential is left out of it, whatever uses it. */
  isExact?: true;
  /** Set on a value: where it comes from. */
  origin?: Origin;
  /** Set on code: all that it refers to. */
  references?: () => Reference[];
}

interface Origin {
  /** Such as `var.region` or `module.app.data.aws_ami.base`. */
  name: string;
  kind: "variable" | "data" | "resource";
  /** The block that asks for the value. A variable has none. */
  code: () => Item[];
}

/** Whether an item's facts hold a planned value that is not known yet. */
export const holdsUnknown = (facts: unknown): boolean =>
  Array.isArray(facts) && facts.some((instance: Partial<Instance>) => hasMark(instance.unknown ?? false));

/** The arguments of a variable's declaration that affect its value. */
const CONVERSIONS = ["type", "default", "nullable"];

const item = (scope: Scope, kind: string, name: string, open: Item["open"], label = name): Item => ({
  id: `${kind} ${scope.prefix}${name}`,
  label: scope.label + label,
  open,
});

export class Items {
  readonly root: Scope;
  private readonly values: PlannedValues;
  private readonly settings = new Map<string, Item>();

  constructor(
    private readonly plan: Plan,
    private readonly source: PlanSource,
    private readonly volatileVariables: string[],
    private readonly credentials: "counted" | "left-out",
    private readonly keys: "followed" | "skipped" = "followed",
  ) {
    this.root = new Scope(source.modules);
    this.values = new PlannedValues(plan, source);
  }

  /**
   * The same, except that an object's bare key, as in `{ data = 1 }`, is not taken for a reference that leads nowhere.
   * That makes all of a module count, which recorded fingerprints rest on, and which no forecast could ever match.
   */
  withoutKeys(): Items {
    return new Items(this.plan, this.source, this.volatileVariables, this.credentials, "skipped");
  }

  /** Some of a block's arguments and nested blocks, under one name. */
  code(place: Place, name: string, code: Code[], blocks: Block[] = []): Item {
    const all = () => [...code, ...codeIn(blocks)];
    const open = () => ({ facts: [code.map(({ text }) => text), spell(blocks)], uses: this.usedBy(place, all()) });
    return {
      ...item(place.scope, "code", [place.name, name].filter(Boolean).join("."), open),
      references: () => all().flatMap(({ references }) => references),
    };
  }

  /** The provider blocks that an object may be served by. */
  providers({ scope, name, blocks }: Place, providerName?: string): Item[] {
    return providerBlocks(this.plan, scope, name, providerName).flatMap((provider) => {
      if (!provider.scope.isParsed) return this.wholeModule(provider.scope);
      if (provider.blocks.length === 0) return [];
      const id = provider.scope.prefix + provider.name;
      const settings = this.settings.get(id) ?? { ...this.settingsOf(provider), isExact: true };
      this.settings.set(id, settings);
      if (argumentOf(provider.blocks, "for_each").length === 0) return settings;
      // OpenTofu repeats providers too, and then an expression picks the instance.
      const passed = scope.chain.flatMap((inner) => this.callArgument(inner, "providers"));
      return [settings, this.code({ scope, name, blocks }, "provider", argumentOf(blocks, "provider")), ...passed];
    });
  }

  /**
   * A provider's settings without its credential. These still count: what the credential's data source asks for, the
   * provider that it asks, and any other value that is read from it.
   */
  private settingsOf(provider: Place): Item {
    const code = (place: Place) => this.code(place, "", [], place.blocks);
    if (this.credentials === "counted") return code(provider);
    const { issuers, counted } = signInOf(provider, this.volatileVariables);
    if (issuers.length === 0) return code(provider);

    return item(provider.scope, "sign-in", provider.name, () => ({
      facts: null,
      uses: [
        ...without(new Set(issuers.map(labelOf)), labelOf(provider), [provider, ...issuers].map(code)),
        ...issuers.flatMap((issuer) => this.providers(issuer)),
        ...counted.map((read) => this.part(read)),
      ],
    }));
  }

  private part({ place: { scope, name }, key, path }: Read): Item {
    const steps = constantSteps(path);
    const open = () => ({ facts: this.values.of(scope, name, key).map((it) => partOf(it, steps)), uses: [] });
    const label = [name, ...steps.slice(0, 1)].join(".");
    return {
      ...item(scope, "part", JSON.stringify([name, key, steps]), open, label),
      origin: this.origin(scope, name),
    };
  }

  private origin(scope: Scope, name: string): Origin {
    const place = { scope, name, blocks: scope.object(name) };
    const kind = name.startsWith("data.") ? "data" : "resource";
    return { name: scope.label + name, kind, code: () => [this.code(place, "", [], place.blocks)] };
  }

  /** The fallback where a name cannot be followed: all of the module's source, inputs, values and children. */
  wholeModule(scope: Scope): Item {
    const whole = item(scope, "module", "*", () => {
      const { blocks, unparsed } = scope.module;
      return {
        facts: [spell(blocks), unparsed, this.values.within(scope)],
        uses: [
          ...this.inputsOf(scope),
          ...allPatternsOf(scope).map((pattern) => this.files(pattern)),
          ...scope.called.map((child) => this.wholeModule(child)),
        ],
      };
    });
    return { ...whole, isExact: true };
  }

  private inputsOf(scope: Scope): Item[] {
    if (!scope.parent) return Object.keys(this.plan.variables).map((name) => this.variable(scope, name));
    const call = callOf(scope, scope.parent);
    return [call.scope.isParsed ? this.code(call, "", [], call.blocks) : this.wholeModule(call.scope)];
  }

  private usedBy(place: Place, code: Code[]): Item[] {
    const { scope } = place;
    return [
      ...code
        .flatMap(({ references }) => references)
        .flatMap((it) => this.follow(place, it) ?? this.wholeModule(scope)),
      ...patternsOf(scope, code).map((pattern) => this.files(pattern)),
    ];
  }

  /** Undefined where the reference leads nowhere that is known. */
  private follow(place: Place, reference: Reference): Item | Item[] | undefined {
    const { scope } = place;
    const [kind, name, ...steps] = reference;
    if (name === undefined && this.keys === "skipped") return [];
    switch (kind) {
      case "local":
        return this.local(scope, String(name));
      case "var":
        return scope.declared(`variable.${name}`).length > 0 ? this.variable(scope, String(name)) : undefined;
      case "each":
        // The key is part of the address.
        return name === "key" ? [] : this.code(place, "for_each", argumentOf(place.blocks, "for_each"));
      case "path":
        return name === "module"
          ? item(scope, "path", "path.module", () => ({ facts: scope.module.dir, uses: [] }))
          : [];
      case "module":
        return this.outputs(scope.child(String(name)), scope, steps);
      case "data":
        return this.planned(scope, `data.${name}.${steps[0]}`, steps.slice(1));
      case "ephemeral":
        return this.ephemeral(scope, `ephemeral.${name}.${steps[0]}`);
      case "resource":
        return this.planned(scope, `${name}.${steps[0]}`, steps.slice(1));
      default:
        // The plan succeeded, so a name that is no resource type is a loop's variable, or `count`, `self` or `terraform`.
        return scope.declared(`resource.${kind}`).length > 0 ? this.planned(scope, `${kind}.${name}`, steps) : [];
    }
  }

  private local(scope: Scope, name: string): Item | undefined {
    const code = argumentOf(scope.declared("locals"), name);
    return code.length > 0 ? this.code({ scope, name: "local", blocks: [] }, name, code) : undefined;
  }

  private variable(scope: Scope, name: string): Item {
    const variable = item(scope, "variable", `var.${name}`, () => {
      const declared = scope.declared(`variable.${name}`);
      const conversions = CONVERSIONS.map((setting) => argumentOf(declared, setting).map(({ text }) => text));
      if (scope.parent) return { facts: conversions, uses: this.callArgument(scope, name) };
      // An apply takes any value for an ephemeral variable, so the planned one says nothing.
      const isVolatile = this.volatileVariables.includes(name) || wordOf(declared, "ephemeral") === "true";
      return { facts: isVolatile ? null : [conversions, this.plan.variables[name]], uses: [] };
    });
    return scope.parent
      ? variable
      : { ...variable, origin: { name: variable.label, kind: "variable", code: () => [] } };
  }

  private callArgument(scope: Scope, name: string): Item[] {
    if (!scope.parent) return [];
    const call = callOf(scope, scope.parent);
    return [call.scope.isParsed ? this.code(call, name, argumentOf(call.blocks, name)) : this.wholeModule(call.scope)];
  }

  private outputs(child: Scope, parent: Scope, steps: Reference): Item[] | undefined {
    const { blocks } = callOf(child, parent);
    if (blocks.length === 0) return undefined;
    const repetition = [...this.callArgument(child, "count"), ...this.callArgument(child, "for_each")];
    if (!child.isParsed) return [...repetition, this.wholeModule(child)];

    const { attribute } = select(blocks, steps);
    const names = child.declared("output").flatMap(({ labels }) => labels);
    const wanted = attribute !== undefined && names.includes(attribute) ? [attribute] : names;
    return [...repetition, ...wanted.map((name) => this.output(child, name))];
  }

  output(scope: Scope, name: string): Item {
    const blocks = scope.declared(`output.${name}`);
    if (!scope.isParsed || blocks.length === 0) return this.wholeModule(scope);
    return this.code({ scope, name: "output", blocks: [] }, name, [
      ...argumentOf(blocks, "value"),
      ...argumentOf(blocks, "type"),
    ]);
  }

  /** Where a value is unknown its object is changing too, and has a closure of its own. */
  private planned(scope: Scope, name: string, steps: Reference): Item | undefined {
    const blocks = scope.object(name);
    if (blocks.length === 0) return undefined;
    const { key, attribute } = select(blocks, steps);
    const open = () => ({ facts: this.values.of(scope, name, key).map((it) => attributeOf(it, attribute)), uses: [] });
    const label = attribute ? `${name}.${attribute}` : name;
    const value = item(scope, "value", JSON.stringify([name, key, attribute]), open, label);
    return { ...value, object: scope.label + name, origin: this.origin(scope, name) };
  }

  /** No plan holds an ephemeral resource's values, so its source stands in for them. */
  private ephemeral(scope: Scope, name: string): Item[] | undefined {
    const place = { scope, name, blocks: scope.object(name) };
    return place.blocks.length > 0 ? [this.code(place, "", [], place.blocks), ...this.providers(place)] : undefined;
  }

  private files(pattern: string): Item {
    return item(this.root, "files", `file("${pattern}")`, () => ({ facts: this.source.files.get(pattern), uses: [] }));
  }
}

/** The same items and all that they use, but for the values of some data sources. */
function without(labels: Set<string>, view: string, items: Item[]): Item[] {
  return items.flatMap((it) => {
    if (it.isExact) return it;
    if (it.object !== undefined && labels.has(it.object)) return [];
    const open = () => {
      const { facts, uses } = it.open();
      return { facts, uses: without(labels, view, uses) };
    };
    return { id: `${view} ${it.id}`, label: it.label, origin: it.origin, open };
  });
}
