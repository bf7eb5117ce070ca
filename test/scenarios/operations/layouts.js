import { story } from "../../world/story.js";

export const resource = (name, input) => `resource "terraform_data" "${name}" {\n  input = "${input}"\n}\n`;
export const liveIn = (world, name) =>
  Object.values(world.resources(name))
    .map(({ input }) => input.value)
    .sort();

/** The stacks `dev` and `prod`, each with a server. */
export const twoStacks = (settings) => (world) => ({
  ".github/planlock.yml": JSON.stringify(settings),
  ...{ "dev/backend.tf": world.backend("dev"), "dev/server.tf": resource("server", "small") },
  ...{ "prod/backend.tf": world.backend("prod"), "prod/server.tf": resource("server", "small") },
});

/** Tells a story with one job on Terraform, and with split jobs on OpenTofu, which is the engine of that example. */
export function inBothLayouts(name, options, tell) {
  const seeded = (world) => {
    for (const stack of ["dev", "prod"]) world.seed(stack, { server: { input: "small" } });
    return tell(world);
  };
  story(`${name}, with one job`, { ...options, engine: "terraform" }, seeded);
  story(`${name}, with split jobs`, { ...options, example: "split-jobs.yml" }, seeded);
}

export async function open(world, files, author = "mira") {
  const pull = world.openPull({ author, files });
  await world.settle();
  return pull;
}

/** Returns the thread's last reply. */
export async function command(world, thread, by, text) {
  thread.say(by, `planlock ${text}`);
  await world.settle();
  return thread.replies.at(-1);
}

export async function applied(world, files) {
  const pull = await open(world, files);
  pull.approve("tomas");
  await command(world, pull, "mira", "apply");
  return pull;
}

export function sweep(world) {
  world.schedule();
  return world.settle();
}

/** Moves GitHub's clock to the next such hour in UTC. */
export function advanceTo(world, hour) {
  const now = world.hub.clock.now();
  world.advance((new Date(now).setUTCHours(hour + 24, 0, 0, 0) - now) % (24 * 3_600_000));
}
