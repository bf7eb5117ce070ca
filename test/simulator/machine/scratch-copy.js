// Stands in for `adapters/forecast/scratch-copy.ts`. The model engine cannot evaluate the rewritten code, so the copy
// holds only a note of where the stack is and which outputs to assume.
import { ASSUMPTIONS } from "../engine/forecast.js";
import { machine } from "./current.js";
import { notModelled } from "./not-modelled.js";

export async function makeScratchCopy({ workDir, scratch, inputs, upstreams: planned }) {
  if (inputs.length > 0) notModelled("a Terragrunt unit's inputs");
  const { disk } = machine.job;
  const readsState = (name) =>
    name.endsWith(".tf") && disk.read(`${workDir}/${name}`).includes("terraform_remote_state");
  if (planned.length === 0 || !disk.list(workDir).some(readsState)) return undefined;

  const dir = disk.mkdtemp(`${scratch}/forecast-`);
  const upstreams = planned.map((upstream, index) =>
    upstream.outputs.every(({ change }) => change === "added")
      ? { ...upstream, emptyState: `${dir}/${index}.tfstate` }
      : upstream,
  );
  disk.write(`${dir}/${ASSUMPTIONS}`, JSON.stringify({ workDir, upstreams }));
  return { kind: "copy", dir, upstreams, restore: (snapshot) => snapshot };
}
