// What an apply of a configuration would do to a state.
import { hash } from "node:crypto";
import { EngineError, evaluate } from "./configuration.js";
import { changedOutputsOf, upstreamAt } from "./forecast.js";

export const prefixIn = ({ config }) => /prefix = "(.*?)"/.exec(config)[1];

export const isTriggered = ({ action, before, after }) =>
  action === "replace" && !before.tainted && before.triggers !== after.triggers;

/** Looks references up. `idOf` gives a resource's id, if that is known. */
export const scopeOf =
  ({ variables, remoteOutputs, assumed }, idOf) =>
  (reference) => {
    const [root, ...steps] = reference.split(".");
    if (root === "terraform_data") return { value: idOf(`${root}.${steps[0]}`) };
    if (root === "var" && variables[steps[0]]) return variables[steps[0]];
    const planned = root === "data" ? assumed?.[steps[1]]?.outputs[steps[3]] : undefined;
    if (planned) return planned;
    // An output loses its sensitive mark on the way into another stack.
    const value = root === "data" && planned !== null ? remoteOutputs[steps[1]]?.[steps[3]] : undefined;
    if (value === undefined) throw new EngineError(`Unsupported attribute: ${reference}`);
    return { value };
  };

/** `outputsOf` gives a state's outputs. Returns the values of each `terraform_remote_state`, by its name. */
export const readRemoteStates = ({ remoteStates }, outputsOf) =>
  Object.fromEntries(
    Object.entries(remoteStates).map(([name, attributes]) => [
      name,
      Object.fromEntries(Object.entries(outputsOf(prefixIn(attributes))).map(([output, { value }]) => [output, value])),
    ]),
  );

/** By the name of each `terraform_remote_state` that reads one of these upstream stacks: what it is to give. */
const assumedBy = ({ remoteStates }, upstreams) =>
  Object.fromEntries(
    Object.entries(remoteStates).flatMap(([name, attributes]) => {
      const upstream = upstreamAt(upstreams, prefixIn(attributes));
      return upstream ? [[name, { outputs: changedOutputsOf(upstream), emptyState: upstream.emptyState }]] : [];
    }),
  );

/** The state's resources as they are live, and how they have drifted. */
function refresh(state, cloud) {
  const [resources, drift] = [{}, []];
  for (const [address, before] of Object.entries(state.resources)) {
    const live = cloud.objects.get(before.id);
    if (live) resources[address] = { ...before, input: live.value };
    if (live?.value !== before.input)
      drift.push({ address, action: live ? "update" : "delete", before, after: resources[address] });
  }
  return { resources, drift };
}

/** The engine lists a module's objects after the root's. */
const rankOf = ({ address }) => `${Number(address.startsWith("module."))} ${address}`;

function actionFor(before, after) {
  if (!before) return "create";
  if (!after.id) return "replace";
  return before.input === after.input ? "no-op" : "update";
}

/**
 * Each change is `{ address, action, before, after, command }`. An `after` has an id only if its object stays. With
 * `upstreams` the plan is a forecast, and has `assumed`.
 */
export function planOf(configuration, variables, state, cloud, options, upstreams) {
  const { destroy, refreshOnly, replace = [], targets = [] } = options;
  const assumed = upstreams && assumedBy(configuration, upstreams);
  const remoteOutputs = readRemoteStates(configuration, (name) =>
    upstreams && upstreamAt(upstreams, name)?.emptyState ? {} : cloud.state(name).outputs,
  );
  const { resources: prior, drift } = refresh(state, cloud);
  const triggersOf = (address) =>
    evaluate(configuration.resources.find((each) => each.address === address)?.triggers, valueOf).value;
  const stays = (address) =>
    !prior[address]?.tainted && !replace.includes(address) && prior[address]?.triggers === triggersOf(address);
  const idOf = (address) => (stays(address) ? prior[address]?.id : undefined);
  const valueOf = scopeOf({ variables, remoteOutputs, assumed }, idOf);

  // The destroy of an empty state evaluates nothing.
  const isEmptied = destroy && Object.keys(state.resources).length === 0;
  const declared = (isEmptied ? [] : configuration.resources).map(({ address, input, command }) => {
    const { value, sensitive = false } = evaluate(input, valueOf);
    const before = prior[address];
    const after = { id: idOf(address), input: value, triggers: triggersOf(address), sensitive };
    return { address, action: actionFor(before, after), before, after, command };
  });
  const kept = destroy ? [] : declared;
  const removed = Object.keys(prior).filter((address) => !kept.some((change) => change.address === address));
  const changes = [...kept, ...removed.map((address) => ({ address, action: "delete", before: prior[address] }))]
    .filter(({ address }) => !refreshOnly && (targets.length === 0 || targets.includes(address)))
    .sort((a, b) => (rankOf(a) < rankOf(b) ? -1 : 1));

  const outputs = targets.length > 0 ? [] : outputChanges(destroy ? {} : configuration.outputs, state.outputs, valueOf);
  const { lineage, serial } = state;
  const reads = targets.length > 0 ? state.reads : { remoteStates: configuration.remoteStates, remoteOutputs, assumed };
  const code = [configuration, ...configuration.modules].map(({ files }) => files);
  return {
    /** All that decides the plan, but for the outputs that it reads. */
    basis: hash("sha1", JSON.stringify([code, variables, serial, prior, options])),
    assumed,
    reads,
    lineage,
    serial,
    variables,
    remoteOutputs,
    prior,
    priorOutputs: state.outputs,
    drift,
    changes,
    outputs,
    destroy,
    refreshOnly,
  };
}

function outputChanges(declared, stored, valueOf) {
  return [...new Set([...Object.keys(declared), ...Object.keys(stored)])].sort().map((name) => {
    const { value: expression, sensitive } = declared[name] ?? {};
    const before = stored[name];
    const after = expression && { value: evaluate(expression, valueOf).value, sensitive: sensitive === "true" };
    const action = !after ? "delete" : !before ? "create" : before.value === after.value ? "no-op" : "update";
    return { name, action, before, after, expression };
  });
}
