// A pull request whose dependents are forecast, beside one whose dependents get plain previews.
import assert from "node:assert/strict";
import { range, sideBySide } from "./measure.js";
import { inWorld, timeStep } from "./world.js";

const CHAINS = 10;
const LAYERS = 3;

const nameOf = (chain, layer) => `chain-${chain}-${layer}`;
const STACKS = range(CHAINS).flatMap((chain) => range(LAYERS).map((layer) => ({ chain, layer })));

const reader = (world, upstream) => `data "terraform_remote_state" "upstream" {
  backend = "http"
  config  = { address = "${world.stateBackend.address(upstream)}" }
}
`;

/** A new `zone` replaces `server`, whose id is the output. A new `spare` replaces a resource that no output shows. */
function code(world, { chain, layer }, { zone = "a", spare = "a" }) {
  const trigger = layer === 0 ? `"${zone}"` : "data.terraform_remote_state.upstream.outputs.id";
  return `${world.backend(nameOf(chain, layer))}${layer === 0 ? "" : reader(world, nameOf(chain, layer - 1))}
resource "terraform_data" "server" {
  triggers_replace = ${trigger}
}

resource "terraform_data" "spare" {
  triggers_replace = "${layer === 0 ? spare : "a"}"
}

output "id" {
  value = terraform_data.server.id
}
`;
}

const files = (edit) => (world) =>
  Object.fromEntries(STACKS.map((stack) => [`${nameOf(stack.chain, stack.layer)}/main.tf`, code(world, stack, edit)]));

function seed(world) {
  for (const chain of range(CHAINS)) {
    let trigger = "a";
    for (const name of range(LAYERS).map((layer) => nameOf(chain, layer))) {
      world.seed(name, { server: { triggers_replace: trigger }, spare: { triggers_replace: "a" } });
      trigger = world.resources(name)["terraform_data.server"].id;
      world.stateBackend.write(name, { ...world.state(name), outputs: { id: { value: trigger, type: "string" } } });
    }
  }
}

const plan = (edit, expected) => () =>
  inWorld(files({}), async (world) => {
    seed(world);
    const pull = world.openPull({ files: files(edit) });
    const { result, log, seconds } = await timeStep(world);
    assert.equal(result, "planned", log);
    const plans = world.ledger().changes[`#${pull.number}`].stacks.map((stack) => stack.plan);
    const forecasts = plans.filter(({ forecast }) => forecast?.assumed).length;
    const replaced = plans.filter(({ counts }) => counts?.replace === 1).length;
    assert.deepEqual({ plans: plans.length, forecasts, replaced }, { plans: STACKS.length, ...expected });
    return seconds;
  });

export const prepare = () => async (round) => {
  const [forecast, preview] = await sideBySide(
    round,
    plan({ zone: "b" }, { forecasts: STACKS.length - CHAINS, replaced: STACKS.length }),
    plan({ spare: "b" }, { forecasts: 0, replaced: CHAINS }),
  );
  return { forecastOverhead: forecast / preview, forecastSeconds: forecast, forecastPreviewSeconds: preview };
};
