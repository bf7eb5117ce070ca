// Which of a Terragrunt unit's inputs its dependencies' planned outputs reach, and which they leave unknown.
import { resolve } from "node:path/posix";
import type { OutputName } from "../plan/forecast.js";
import { childOf, childrenOf, hasMark, type Mask, type Value } from "../plan/json/values.js";
import { placeholdersIn } from "./placeholders.js";
import { changedIn, type PlannedOutputs } from "./planned-outputs.js";

/** A place where a unit's files mention a dependency's outputs. */
export interface Mention {
  /** The block's label. */
  dependency?: string;
  /** Absent where all the outputs are taken at once. */
  output?: string;
  /** The top-level block or attribute, such as `inputs` or `generate`. */
  within: string;
  input?: string;
  /** The value is only passed on, so a placeholder in it arrives whole. */
  isPassedOn: boolean;
}

export interface Input {
  name: string;
  value: Value;
  unknown: Mask;
}

/** A unit whose backend comes from a changed output would open another state. */
export const locatesStateBy = (mentions: Mention[], upstreams: PlannedOutputs[]): boolean =>
  mentions.some(
    ({ within, output }) =>
      within === "remote_state" && upstreams.flatMap(changedIn).some(({ name }) => (output ?? name) === name),
  );

/** These parts of a rendered configuration only repeat or carry values. Terragrunt acts on the others. */
const CARRIERS = ["inputs", "dependency", "locals", "include"];

/**
 * `rendered` is the configuration of the unit in `dir`, made from the placeholders. Undefined where Terragrunt itself
 * would need an unknown value, or where nothing tells which input a computation with one ends in.
 */
export function inputsOf(
  rendered: Value,
  mentions: Mention[],
  upstreams: PlannedOutputs[],
  { root, dir }: { root: string; dir: string },
): { unknown: Input[]; feeds: Map<string, OutputName[]> } | undefined {
  const meantBy = ({ dependency = "", output }: Mention) => {
    const path = childOf(childOf(childOf(rendered, "dependency"), dependency), "config_path");
    return upstreams
      .filter((upstream) => typeof path !== "string" || resolve(root, dir, path) === resolve(root, upstream.dir))
      .flatMap((upstream) => changedIn(upstream).map((each) => ({ ...each, stack: upstream.stack })))
      .filter(({ name }) => (output ?? name) === name);
  };
  const computed = mentions.filter(
    (mention) => !mention.isPassedOn && meantBy(mention).some(({ unknown }) => hasMark(unknown)),
  );
  const isActedOn = childrenOf(rendered).some(
    ([part, value]) => !CARRIERS.includes(String(part)) && hasMark(placeholdersIn(value)),
  );
  if (isActedOn || computed.some(({ input }) => input === undefined)) return undefined;

  const unknown = childrenOf(childOf(rendered, "inputs")).flatMap(([key, value]) => {
    const name = String(key);
    const mask = computed.some(({ input }) => input === name) || placeholdersIn(value);
    return hasMark(mask) ? { name, value, unknown: mask } : [];
  });
  const feeds = new Map<string, OutputName[]>();
  for (const mention of mentions) {
    for (const { stack, name: output } of meantBy(mention)) {
      // Outputs that are merged into the inputs keep their names.
      const variable = `var.${mention.input ?? output}`;
      feeds.set(variable, [...(feeds.get(variable) ?? []), { stack, output }]);
    }
  }
  return { unknown, feeds };
}
