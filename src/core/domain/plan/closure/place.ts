import { parseAddress, type Scope } from "./scope.js";
import { argumentOf, SPLAT, type Block, type Reference } from "./source.js";

/** Where an expression stands: in which module, and in which block, since that says what `each` is. */
export interface Place {
  scope: Scope;
  /** Such as `aws_vpc.main` or `module.network`. */
  name: string;
  blocks: Block[];
}

export function placeOf(root: Scope, text: string): Place {
  const address = parseAddress(text);
  const scope = root.enter(address);
  return { scope, name: address.name, blocks: scope.object(address.name) };
}

export const callOf = ({ name }: Scope, parent: Scope): Place => ({
  scope: parent,
  name: `module.${name}`,
  blocks: parent.declared(`module.${name}`),
});

export const isRepeated = (blocks: Block[]): boolean =>
  ["count", "for_each"].some((name) => argumentOf(blocks, name).length > 0);

/** Which instance and which attribute the steps after an object's name pick, as far as they are constant. */
export function select(blocks: Block[], steps: Reference): { key?: string | number; attribute?: string } {
  const [key, attribute] = isRepeated(blocks) ? steps : [undefined, ...steps];
  // A splat wraps a map in a list, so the step after it is a key.
  if (key === SPLAT && argumentOf(blocks, "for_each").length > 0) return {};
  return {
    key: key === SPLAT ? undefined : (key ?? undefined),
    attribute: typeof attribute === "string" && attribute !== SPLAT ? attribute : undefined,
  };
}

/** A `dynamic` block goes by the name of the blocks that it generates. */
export const nameOf = ({ type, labels: [label] }: Block): string => (type === "dynamic" && label ? label : type);

export const nestedIn = (bodies: Block[], name: string): Block[] =>
  bodies.flatMap(({ blocks }) => blocks).filter((block) => nameOf(block) === name);
