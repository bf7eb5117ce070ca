import type { Plan } from "../json/parse.js";
import { childOf, childrenOf, valueAt, type Value } from "../json/values.js";
import type { Scope } from "./scope.js";
import { codeIn, wordOf, type Block } from "./source.js";

interface Provider {
  scope: Scope;
  /** Such as `provider.aws.west`. */
  name: string;
  blocks: Block[];
}

/**
 * The engine has followed aliases, inheritance and `providers` maps, and says where each object ended up. The engine
 * does not say so for an object that has left the configuration, and then any block of its provider may be the one.
 */
export function providerBlocks(plan: Plan, scope: Scope, name: string, providerName?: string): Provider[] {
  const configurations = childOf(plan.configuration, "provider_config");
  const key = childOf(configurationOf(plan, scope, name), "provider_config_key");
  const [chosen] = typeof key === "string" ? blocksFor(scope, childOf(configurations, key)) : [];
  if (chosen && !isPlaceholder(chosen)) return [chosen];

  return childrenOf(configurations)
    .filter(([, configuration]) => providerName === undefined || childOf(configuration, "full_name") === providerName)
    .flatMap(([, configuration]) => blocksFor(scope, configuration));
}

function configurationOf(plan: Plan, scope: Scope, name: string): Value {
  const calls = scope.path.split(".").flatMap((call) => (call ? ["module_calls", call, "module"] : []));
  const module = valueAt(plan.configuration, ["root_module", ...calls]);
  const objects = childrenOf(childOf(module, name.startsWith("action.") ? "actions" : "resources"));
  return objects.find(([, object]) => childOf(object, "address") === name)?.[1] ?? null;
}

function blocksFor(from: Scope, configuration: Value): Provider[] {
  const [name, alias, module] = ["name", "alias", "module_address"].map((field) => {
    const value = childOf(configuration, field);
    return typeof value === "string" ? value : undefined;
  });
  const scope = from.chain.find(({ label }) => label === (module ? `${module}.` : ""));
  if (!scope || !name) return [];
  const blocks = scope.declared(`provider.${name}`).filter((block) => wordOf([block], "alias") === alias);
  return [{ scope, name: ["provider", name, alias ?? []].flat().join("."), blocks }];
}

/** A child module's block without settings stands for one that its caller passes. */
const isPlaceholder = ({ scope, blocks }: Provider): boolean =>
  scope.parent !== undefined &&
  (!scope.isParsed || codeIn(blocks).length === blocks.filter((block) => block.attributes.has("alias")).length);
