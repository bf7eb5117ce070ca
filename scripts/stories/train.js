// Eight pull requests on one stack land with one plan and one apply. Of two that interact, the later is held back.
import { availableParallelism } from "node:os";

export const needs = ["tofu"];
export const options = { settings: { requiredStatuses: ["planlock/gate"] } };

const SERVICES = ["api", "billing", "cache", "docs", "events", "files", "gateway", "hooks"];

const resource = (name, input) => `resource "terraform_data" "${name}" {\n  input = ${input}\n}\n`;
const region = (name) => `locals {\n  region = "${name}"\n}\n`;

export const files = (world) => ({
  ".github/planlock.yml": "mode: train\n",
  "app/backend.tf": world.backend("app"),
  "app/region.tf": region("north"),
  "app/network.tf": resource("network", "local.region"),
});

export async function play(world, stage) {
  world.seed("app", { network: { input: "north" } });
  const input = (name) => world.resources("app")[`terraform_data.${name}`]?.input.value;
  const open = (title, file, code) => world.openPull({ title, files: { [`app/${file}.tf`]: code } });
  const queue = (pull) => {
    pull.approve("tomas");
    pull.say("mira", "planlock queue");
  };

  stage.step("Mira opens eight pull requests. Each adds a service to the stack `app`.");
  const pulls = SERVICES.map((name) => open(`Add ${name}`, name, resource(name, `"${name}"`)));
  await runSideBySide(world);
  stage.show(pulls[0]);
  stage.expect("none holds a lock", world.deployments.length, 0);
  stage.expect("none may merge yet", [...new Set(pulls.map(({ gate }) => gate.state))], ["pending"]);

  stage.step("Tomas approves them, and Mira queues them.");
  pulls.forEach(queue);
  await runSideBySide(world);
  const places = pulls.map(({ gate }) => /^Number (\d) in line/.exec(gate.description)?.[1]);
  stage.expect("each is shown its place in line", places.sort().join(""), "12345678");

  stage.step("The train leaves.");
  const before = world.stateBackend.history.length;
  const [train, ...others] = await stage.settle();
  const applies = world.stateBackend.history.slice(before).filter(({ type }) => type === "lock");
  stage.expect("all eight are applied", SERVICES.map(input), SERVICES);
  stage.expect("all eight are merged", [...new Set(pulls.map(({ state }) => state))], ["merged"]);
  stage.expect("that took one run", others.length, 0);
  stage.expect("it saved one plan", plansOf(world, train), 1);
  stage.expect("the state backend saw one apply, where locks would take eight", applies.length, 1);

  stage.step("One pull request moves the region. Another, in another file, adds a backup in the region.");
  const move = open("Move south", "region", region("south"));
  const backup = open("Add a backup", "backup", resource("backup", "local.region"));
  await runSideBySide(world);
  for (const pull of [move, backup]) {
    queue(pull);
    await world.run(world.events.at(-1));
  }

  stage.step("The next train leaves. Together, they would put the backup in the south, which nobody reviewed.");
  await world.next();
  for (const pull of [move, backup]) stage.show(pull);
  stage.expect("the earlier rides", [move.state, input("network")], ["merged", "south"]);
  stage.expect("the later is held back", [backup.state, input("backup")], ["open", undefined]);
  stage.expect("it is told with whom and where", backup.replies[0], /Held back[^]*#9[^]*terraform_data\.backup/);
  stage.expect("a run is on its way to plan it again", world.events[0].payload.inputs["pull-request"], "10");
}

/** Runs the events that are queued now. The train that they call is left for later. */
function runSideBySide(world) {
  const events = [...world.events];
  const runner = async () => {
    while (events.length > 0) await world.run(events.shift());
  };
  return Promise.all(Array.from({ length: availableParallelism() }, runner));
}

/** The plans that a run sealed and uploaded. */
function plansOf(world, { id }) {
  const uploaded = world.artifacts.filter(({ job, name }) => job.run.id === id && name.includes("plans"));
  return uploaded.flatMap(({ files }) => Object.keys(files)).length;
}
