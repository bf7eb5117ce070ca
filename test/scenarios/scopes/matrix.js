// One workflow file whose matrix gives `a` and `b` a job each. `a` has a live object.
import { A, B, resource, WORKFLOW } from "./workflows.js";

const MATRIX = `
on:
  pull_request:
  issue_comment:
  push:
  workflow_dispatch: { inputs: { command: { default: plan }, pull-request: {} } }
jobs:
  planlock:
    runs-on: ubuntu-latest
    strategy: { matrix: { dir: [a, b] } }
    steps:
      - uses: acme/planlock@v1
        with:
          working-directory: \${{ matrix.dir }}
`;

export const OTHER = 'resource "terraform_data" "other" {}\n';

export const matrix = (config = "") => ({
  files: (world) => ({
    [WORKFLOW]: MATRIX,
    ".github/planlock.yml": config,
    "a/backend.tf": world.backend("a"),
    "a/main.tf": resource('"live"'),
  }),
});

export const seedA = (world) => world.seed("a", { a: { input: "live" } });

/** A new stack in `b` that opens the state of that name. */
export const stackB = (world, state) => ({ "b/backend.tf": world.backend(state), "b/main.tf": OTHER });

/** Gives every queued event to both jobs. */
export async function settleBoth(world) {
  while (world.events.length > 0) {
    const event = world.events.shift();
    for (const job of [A, B]) await world.run(event, job);
  }
}

export function tell(world, thread, by, command) {
  thread.say(by, `planlock ${command}`);
  return settleBoth(world);
}
