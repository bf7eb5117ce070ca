// What the cloud should hold for a tree. This goes by the files alone, and shares no code with planlock.
import { basename } from "node:path/posix";
import { EngineError, evaluate, readConfiguration, valuesIn, variablesOf } from "../engine/configuration.js";
import { readRemoteStates, scopeOf } from "../engine/plan.js";
import { configOf, pathsIn, stacksOf, stepsOf } from "../team/code.js";

/** By state: the stack, its objects' `values` by address and its `outputs`. One that cannot be planned has neither. */
export function wantedBy({ objects, cloud, workflows, jobEnv }, treeOrCommit, standIns) {
  const files = standIns ? { ...objects.filesOf(treeOrCommit), ...standIns } : objects.filesOf(treeOrCommit);
  const config = configOf(files);
  const stacks = new Map(
    stacksOf(files, workflows.main).flatMap((stack) => (stack.state ? [[stack.state, stack]] : [])),
  );

  function filesIn(dir) {
    const own = Object.fromEntries(pathsIn(files, dir).map((path) => [basename(path), files[path]]));
    return stepsOf(config, dir)?.plan && own["extra.tf.in"] ? { ...own, "extra.tf": own["extra.tf.in"] } : own;
  }

  function evaluateStack({ dir, state, varFile }, depth = 0) {
    if (depth > stacks.size) throw new EngineError("Cycle");
    const configuration = readConfiguration(filesIn, dir);
    const given = { token: jobEnv.TF_VAR_token, ...(varFile && valuesIn(files[`${dir}/${varFile}`])) };
    const outputsOf = (other) =>
      stacks.has(other) ? evaluateStack(stacks.get(other), depth + 1).outputs : cloud.state(other).outputs;
    const known = {
      variables: variablesOf(configuration, given),
      remoteOutputs: readRemoteStates(configuration, outputsOf),
    };
    const valueOf = scopeOf(known, (address) => cloud.state(state).resources[address]?.id ?? "to come");
    return {
      values: Object.fromEntries(
        configuration.resources.map(({ address, input }) => [address, evaluate(input, valueOf).value]),
      ),
      outputs: Object.fromEntries(
        Object.entries(configuration.outputs).map(([name, { value }]) => [name, evaluate(value, valueOf)]),
      ),
    };
  }

  for (const stack of stacks.values()) {
    try {
      Object.assign(stack, evaluateStack(stack));
    } catch (error) {
      if (!(error instanceof EngineError)) throw error;
    }
  }
  return stacks;
}

/** The addresses at which two sets of values differ. */
export const differences = (a = {}, b = {}) =>
  Object.keys({ ...a, ...b }).filter((address) => a[address] !== b[address]);

/** An object that copies another stack's output changes without any edit of its own. */
export const isDerived = (address) => address.includes(".reads_");

export const isSandbox = (state) => state.includes("/");

export const describeValue = (value) => (value === undefined ? "absent" : JSON.stringify(value));
