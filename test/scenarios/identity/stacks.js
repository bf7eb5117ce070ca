// Stacks whose code does not say where their states are.
import { marker } from "../monorepo/marker.js";

export const CONFIG = ".github/planlock.yml";
export const EMPTY_BACKEND = 'terraform {\n  backend "http" {}\n}\n';

/** Steps that could do anything to a backend, and do nothing to it. */
export const SMOKE_TEST = `
workflows:
  - tag_query: ""
    apply: [{ type: env, name: URL, cmd: [echo, somewhere] }, { type: init }, { type: apply }, { type: run, cmd: ["true"] }]
`;

export const stackIn = (dir, text = "live") => ({
  [`${dir}/backend.tf`]: EMPTY_BACKEND,
  [`${dir}/main.tf`]: marker("server", `"${text}"`),
});

export const without = (dir) => ({ [`${dir}/backend.tf`]: null, [`${dir}/main.tf`]: null });

/** A configuration that gives each directory the state of that name, through a variable of its own. */
export function pointing(world, states, more = {}) {
  const dirs = Object.entries(states).map(([dir, state]) => [
    dir,
    { env: { TF_CLI_ARGS_init: `-backend-config=address=${world.stateBackend.address(state)}` }, ...more[dir] },
  ]);
  return JSON.stringify({ mode: more.mode, dirs: Object.fromEntries(dirs) });
}

export const seedServer = (world, state) => world.seed(state, { server: { input: "live" } });
export const serverIn = (world, state) => world.resources(state)["terraform_data.server"]?.input?.value;
export const lockedStacks = (world) =>
  Object.values(world.ledger().locks).map(({ holder, stack, dirty }) => `${holder} ${stack}${dirty ? " dirty" : ""}`);
