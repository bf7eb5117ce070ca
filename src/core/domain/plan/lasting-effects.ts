// The effects of an apply that no later plan can undo.
import { stringify } from "safe-stable-stringify";
import * as z from "zod";
import { parseAddress } from "./closure/scope.js";
import { changedResources, objectName } from "./json/changes.js";
import type { ResourceChange } from "./json/format.js";
import type { Plan } from "./json/parse.js";
import { childOf, childrenOf, valueAt } from "./json/values.js";

export const Lasting = z.object({ kind: z.enum(["destroyed", "provisioner", "action"]), address: z.string() });
export type Lasting = z.infer<typeof Lasting>;

/** Only a rollback's plan tells which objects are gone. Nothing tells whether a command ran. */
export function lastingEffects(applied: Plan[], rollback: Plan | undefined): Lasting[] {
  const living = new Set(rollback?.resource_changes.map(identityOf));
  const effects = applied.flatMap((plan): Lasting[] => {
    const changes = changedResources(plan);
    const doing = (...actions: string[]) => changes.filter(({ action }) => actions.includes(action));
    return [
      ...doing("delete", "replace")
        .filter(({ change }) => change.actions.includes("delete"))
        .filter((resource) => rollback && !living.has(identityOf(resource)))
        .map((resource) => ({ kind: "destroyed" as const, address: objectName(resource) })),
      ...doing("create", "delete", "replace")
        .filter(({ address }) => hasProvisioner(plan, address))
        .map(({ address }) => ({ kind: "provisioner" as const, address })),
      ...plan.action_invocations.map(({ address }) => ({ kind: "action" as const, address })),
    ];
  });
  return [...new Map(effects.map((effect) => [stringify(effect), effect])).values()];
}

const identityOf = ({ address, change: { before } }: ResourceChange): string =>
  stringify([address, childOf(before, "id") ?? before]);

function hasProvisioner({ configuration }: Plan, address: string): boolean {
  const { calls, name } = parseAddress(address);
  const path = ["root_module", ...calls.flatMap((call) => ["module_calls", call.name, "module"]), "resources"];
  return childrenOf(valueAt(configuration, path)).some(
    ([, block]) => childOf(block, "address") === name && childOf(block, "provisioners") !== null,
  );
}
