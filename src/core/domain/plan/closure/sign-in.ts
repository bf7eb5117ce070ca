// Which of the values that a provider block reads from data sources are credentials, and which say where it acts.
import type { Expression } from "../../stacks/hcl/syntax.js";
import { isSecretName, takesCredential, takesLabels } from "./credential-names.js";
import { constantSteps, originsOf, partsOf, type Read, type Site } from "./origins.js";
import { isRepeated, nameOf, type Place } from "./place.js";
import { Scope } from "./scope.js";
import { argumentOf, COMPUTED, wordOf, type Block, type Modules } from "./source.js";

export interface SignIn {
  /**
   * The data sources that give the provider a credential, each with the part of its block that says what it asks for.
   */
  issuers: Place[];
  /** The other values that the provider reads from those data sources. */
  counted: Read[];
}

/** The use of a value. A `request` is an argument of an issuer. No name below a `choice` makes a credential. */
type Use = "setting" | "request" | "credential" | "choice";

export const labelOf = ({ scope, name }: Place): string => scope.label + name;

/** Returns no issuers if any reference cannot be followed, so that every value counts. */
export function signInOf(provider: Place, volatile: string[]): SignIn {
  const walk = new Walk(volatile);
  walk.blocks(provider, provider.blocks, "setting");
  if (walk.isLost) return { issuers: [], counted: [] };

  const spell = ({ place, key, path }: Read) => JSON.stringify([labelOf(place), key, path]);
  const credentials = new Set(walk.reads.filter(({ use }) => use === "credential").map(spell));
  // A condition may ask whether the credential, or its data source, is there.
  const isPresence = (read: Read) => read.path.length === 0 || (isCertain(read) && credentials.has(spell(read)));
  const counted = walk.reads
    .filter(({ place, use }) => use !== "credential" && walk.issuers.has(labelOf(place)))
    .filter((read) => read.use !== "choice" || !isPresence(read));
  return { issuers: [...walk.issuers.values()], counted };
}

/** Two reads with computed steps may be spelled alike, and differ. */
const isCertain = ({ place, key, path }: Read): boolean =>
  isSecretName(String(path.at(-1))) || (!path.includes(COMPUTED) && (key !== undefined || !isRepeated(place.blocks)));

/** Whether a saved plan would hand a provider a credential that was read when the plan was made. */
export function signsInWithData(modules: Modules, volatile: string[]): boolean {
  const within = (scope: Scope): boolean =>
    scope.declared("provider").some((block) => {
      const walk = new Walk(volatile);
      walk.blocks({ scope, name: "provider", blocks: [block] }, [block], "setting");
      return walk.issuers.size > 0;
    }) || scope.called.some(within);
  return within(new Scope(modules));
}

class Walk {
  readonly reads: (Read & { use: Use })[] = [];
  readonly issuers = new Map<string, Place>();
  isLost = false;
  private readonly seen = new Map<Expression, Set<string>>();

  constructor(private readonly volatile: string[]) {}

  blocks(site: Site, blocks: Block[], use: Use): void {
    for (const { attributes, blocks: nested } of blocks) {
      for (const [name, { expression }] of attributes) this.value(site, expression(), below(use, name));
      for (const block of nested) this.nested(site, block, below(use, nameOf(block)));
    }
  }

  private nested(site: Site, block: Block, use: Use): void {
    const collection = argumentOf([block], "for_each").at(-1)?.expression();
    if (block.type !== "dynamic" || !collection) return this.blocks(site, [block], use);
    this.value(site, collection, "choice");
    const loops = new Map(site.loops).set(wordOf([block], "iterator") ?? nameOf(block), [site, collection]);
    this.blocks({ ...site, loops }, block.blocks, use);
  }

  private value(site: Site, expression: Expression, use: Use): void {
    const seen = this.seen.get(expression) ?? new Set();
    const visit = `${use} ${site.scope.prefix}`;
    if (seen.has(visit)) return;
    this.seen.set(expression, seen.add(visit));

    for (const origin of originsOf(site, expression)) {
      if (origin.kind === "lost") this.isLost = true;
      else if (origin.kind === "choice") this.value(origin.site, origin.expression, "choice");
      else if (origin.kind === "code") this.parts(origin.site, origin.expression, use);
      else if (origin.kind === "object") this.read(origin, use);
    }
  }

  private parts(site: Site, expression: Expression, use: Use): void {
    if (expression.kind !== "object") return partsOf(expression).forEach((part) => this.value(site, part, use));
    for (const [key, value] of expression.entries) {
      this.value(site, key, "choice");
      this.value(site, value, key.kind === "literal" ? below(use, String(key.value)) : use);
    }
  }

  private read(read: Read, given: Use): void {
    const { place, path } = read;
    const request = { ...place, blocks: place.blocks.map(requestIn) };
    if (place.name.startsWith("ephemeral.")) return this.blocks(request, request.blocks, "request");
    if (!place.name.startsWith("data.")) return;

    const address = [labelOf(place), ...constantSteps(path)].join(".");
    const isNamed = this.volatile.some((name) => `${address}.`.startsWith(`${name}.`) && name.includes("."));
    const use = isNamed || (given !== "choice" && isSecretName(String(path.at(-1)))) ? "credential" : given;
    this.reads.push({ ...read, use });
    if (use !== "credential" || this.issuers.has(labelOf(place))) return;
    this.issuers.set(labelOf(place), request);
    this.blocks(request, request.blocks, "request");
  }
}

function below(use: Use, name: string): Use {
  if (use === "credential" || use === "choice") return use;
  if (takesLabels(name)) return "choice";
  return (use === "setting" ? takesCredential(name) : isSecretName(name)) ? "credential" : use;
}

/**
 * A data source's block without the arguments that only say when it is read and by which provider. The provider is
 * followed separately.
 */
const requestIn = (block: Block): Block => ({
  ...block,
  attributes: new Map([...block.attributes].filter(([name]) => name !== "depends_on" && name !== "provider")),
  blocks: block.blocks.filter(({ type }) => type !== "lifecycle"),
});
