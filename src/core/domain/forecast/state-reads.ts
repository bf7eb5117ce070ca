// The expressions by which a `terraform_remote_state` gives an upstream's planned outputs. The engine itself works out
// which state each instance reads, so this holds for any variables, modules and `for_each`.
import { parseAddress } from "../plan/closure/scope.js";
import { resourcesIn } from "../plan/json/format.js";
import type { Plan } from "../plan/json/parse.js";
import { childOf, isMap, valueAt } from "../plan/json/values.js";
import { readOf, REMOTE_STATE, type StateRead } from "../plan/state-secrets.js";
import { backendIdentity, type Spelling } from "../stacks/backend.js";
import { withoutKeys } from "./causes.js";
import { hclString, literalOf } from "./literals.js";
import { changedIn, type PlannedOutputs } from "./planned-outputs.js";

/** `emptyState` is the path of a state to read in the place of one that may not exist. */
export type Assumed = PlannedOutputs & { emptyState?: string };

const spellingsFor = ({ spellings, emptyState }: Assumed): Spelling[] => [
  ...spellings,
  ...(emptyState ? [localSpelling(emptyState)] : []),
];

const localSpelling = (path: string): Spelling => ({
  backend: "local",
  workspace: "default",
  settings: [{ name: "path", value: path, fallback: "" }],
});

const withoutSlashes = (text: string) => text.replace(/^\/+|\/+$/g, "");

/** Whether `read`, a name in HCL, is spelled so. `isSpelled` makes the same test on a plan. */
const conditionOf = ({ backend, workspace, settings }: Spelling): string =>
  [
    `read.backend == ${hclString(backend)}`,
    `try(coalesce(read.workspace), "default") == ${hclString(workspace)}`,
    ...settings.map(
      ({ name, value, fallback }) =>
        `trim(try(coalesce(read.config.${name}), ${hclString(fallback)}), "/") == ${hclString(withoutSlashes(value))}`,
    ),
  ].join(" && ");

function isSpelled(read: StateRead, { backend, workspace, settings }: Spelling): boolean {
  const has = ({ name, value, fallback }: Spelling["settings"][number]) => {
    const given = valueAt(read.config, name.split("."));
    return withoutSlashes(typeof given === "string" && given !== "" ? given : fallback) === withoutSlashes(value);
  };
  return read.backend === backend && read.workspace === workspace && settings.every(has);
}

/** The choice for the upstream that `read` names, or else `otherwise`. A secret in its settings must not mark the result. */
function choose(upstreams: Assumed[], choiceOf: (upstream: Assumed) => string, otherwise: string): string {
  const tests = upstreams.flatMap((upstream, index) =>
    spellingsFor(upstream).map((spelling) => `${conditionOf(spelling)} ? ${index} :\n`),
  );
  const choices = [...upstreams.map(choiceOf), otherwise].join(",\n");
  return `[\n${choices}\n][nonsensitive(sensitive(\n${tests.join("")}${upstreams.length}))]`;
}

function changesOf(upstream: Assumed): string {
  const lines = changedIn(upstream)
    .filter(({ change }) => change !== "removed")
    .map(
      (output) =>
        `${hclString(output.name)} = ${output.sensitive ? `sensitive(${literalOf(output)})` : literalOf(output)}\n`,
    );
  return `{\n${lines.join("")}}`;
}

const removedFrom = (upstream: Assumed): string =>
  literalOf({
    value: changedIn(upstream).flatMap(({ name, change }) => (change === "removed" ? name : [])),
    unknown: false,
  });

/** The data source at `address` as it will be. The outputs that do not change are its own, with their types and marks. */
export function readAsPlanned(
  address: string,
  repeats: "count" | "for_each" | undefined,
  upstreams: Assumed[],
): string {
  const removes = upstreams.some((upstream) => changedIn(upstream).some(({ change }) => change === "removed"));
  const kept = removes
    ? `read.defaults, { for name, value in read.outputs : name => value if !contains(${choose(upstreams, removedFrom, "[]")}, name) }`
    : "read.outputs";
  const others = ["backend", "config", "defaults", "workspace"].map((name) => `${name} = read.${name}\n`).join("");
  const planned = `{\n${others}outputs = merge(${kept}, ${choose(upstreams, changesOf, "{}")})\n}`;
  if (repeats === "for_each") return `{ for key, read in ${address} : key => ${planned} }`;
  return repeats ? `[for read in ${address} : ${planned}]` : `[for read in [${address}] : ${planned}][0]`;
}

export const LOCATING = ["backend", "config", "workspace"] as const;
export type Locating = Record<(typeof LOCATING)[number], string>;

/** A block's arguments, changed so that it reads an empty state where its upstream may have none. */
export function readingEmptyStates(written: Partial<Locating>, upstreams: Assumed[]): Locating | undefined {
  const absent = upstreams.filter(({ emptyState }) => emptyState !== undefined);
  if (absent.length === 0) return undefined;
  const read = `{\n${LOCATING.map((name) => `${name} = (${written[name] ?? "null"}\n)\n`).join("")}}`;
  const argument = (name: string, instead: (path: string) => string) =>
    `[for read in [${read}] : ${choose(absent, ({ emptyState = "" }) => instead(emptyState), `read.${name}`)}][0]`;
  return {
    backend: argument("backend", () => '"local"'),
    config: argument("config", (path) => `{ path = ${hclString(path)} }`),
    workspace: argument("workspace", () => "null"),
  };
}

export interface Reader {
  /** The data source's address without instance keys. */
  name: string;
  /** False where it reads the upstream's state under a spelling that the expressions above do not know. */
  isSpelled: boolean;
}

/** The data sources of a plan that read this upstream's state, now or during the apply. */
export function readersOf(plan: Plan, upstream: Assumed): Reader[] {
  const sources = [
    ...resourcesIn(plan.prior_state.values.root_module),
    ...plan.resource_changes.map(({ address, change }) => ({ address, values: change.after })),
  ];
  return sources.flatMap(({ address, values }) => {
    if (!parseAddress(address).name.startsWith(`data.${REMOTE_STATE}.`) || childOf(values, "backend") === null)
      return [];
    const [read, name] = [readOf(values), withoutKeys(address)];
    if (spellingsFor(upstream).some((spelling) => isSpelled(read, spelling))) return { name, isSpelled: true };
    const identity = backendIdentity(read.backend, isMap(read.config) ? read.config : {}, read.workspace);
    return identity !== undefined && identity === upstream.identity ? { name, isSpelled: false } : [];
  });
}
