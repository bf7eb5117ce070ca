// The smallest repository that these scenarios need: one stack, `app`, and a change to it.

export const files = (world) => ({ "app/backend.tf": world.backend("app") });

export const resource = (name, input = name) => `resource "terraform_data" "${name}" {\n  input = "${input}"\n}\n`;

export const change = { "app/main.tf": resource("cache") };

export const addresses = (world, state = "app") => Object.keys(world.resources(state));

export const activeLocks = (world) => world.deployments.filter(({ state }) => state !== "inactive");

export function apply(world, pull, { by = "mira", ...options } = {}) {
  pull.say(by, "planlock apply");
  return world.last(options);
}

/** A pull request whose plan is published, and then approved. */
export async function approvedPull(world, changed = change, options = {}) {
  const pull = world.openPull({ files: changed });
  const { result, summary } = await world.last(options);
  if (result !== "planned") throw new Error(`The plan ended as ${result}: ${summary}`);
  pull.approve("tomas");
  return pull;
}
