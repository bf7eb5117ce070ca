// What the train's scenarios share. Events that need no run are dropped: runs are slow.
import { randomUUID } from "node:crypto";
import { decide } from "../../../src/core/domain/ledger/decide.js";
import { parseLedger, serialiseLedger } from "../../../src/core/domain/ledger/format.js";

export const resource = (name, input = `"${name}"`) => `resource "terraform_data" "${name}" {\n  input = ${input}\n}\n`;

/** The options of a world in `train` mode that has the stack `app`. */
export const station = (files = {}, config = "") => ({
  settings: { requiredStatuses: ["planlock/gate"] },
  files: (world) => ({
    ".github/planlock.yml": `mode: train\n${config}`,
    "app/backend.tf": world.backend("app"),
    ...world.resolveFiles(files),
  }),
});

export const objectsIn = (world, stack = "app") => Object.keys(world.resources(stack)).map((it) => it.split(".")[1]);

/** The stack of each apply, as the state backend saw them. */
export const applies = (world) => world.stateBackend.history.flatMap(({ type, name }) => (type === "lock" ? name : []));

export const lockRecords = (world) =>
  world.deployments.filter(({ environment, state }) => environment === "planlock" && state !== "inactive");

/** Opens a pull request for each set of files, and plans them side by side. */
export async function planned(world, ...changes) {
  world.events.splice(0);
  const pulls = changes.map((files) => world.openPull({ files }));
  await Promise.all([...world.events].map((event) => world.run(event)));
  return pulls;
}

/** Approves, and leaves in the ledger what `planlock queue` would, without its run. The train checks each rider again. */
export function seat(world, ...pulls) {
  for (const pull of pulls) {
    pull.approve("tomas");
    const job = { run: 1, attempt: 1, job: "planlock", runner: "none" };
    const stamp = { id: randomUUID(), at: world.hub.clock.now(), by: "mira", job };
    const event = { kind: "train-joined", holder: `#${pull.number}`, head: pull.head, ...stamp };
    world.rewriteLedger((ledger) => serialiseLedger(decide(parseLedger(JSON.stringify(ledger)), event).ledger));
  }
}

export function runTrain(world, options) {
  world.dispatch({ command: "apply" });
  return world.last(options);
}

export function command(world, thread, text, by = "mira") {
  thread.say(by, `planlock ${text}`);
  return world.last();
}
