// The record where it meets kills, moves, a lost ledger, a new key and several workflows.
import { expect } from "@jest/globals";
import * as code from "../../simulator/team/code.js";
import { addRogue, alarmsIn, dashboardIn, deploy, empty, rowsIn, withDashboard } from "./record.js";
import { approved, extra, landed, rebuild, serverStack, settleWith, without } from "./steps.js";
import { config, server, stack, story } from "./story.js";

const MOVE = { ...without(serverStack("app")), ...serverStack("moved", "small", "app") };
const db = (v) => ({
  "app/db.tf": `resource "terraform_data" "db" {\n  input            = "${v}"\n  triggers_replace = "${v}"\n}\n`,
});
const servers = ({ cloud }) => [...cloud.objects.values()].filter(({ address }) => address.endsWith(".server")).length;
const twoWorkflows = {
  files: { "app/backend.tf": code.backend(), ...config({ dashboard: true }) },
  workflows: ["dev", "prod"].map((name) => ({
    name,
    inputs: { "working-directory": "app", "backend-config": `prefix=${name}` },
  })),
};
async function applyAgain(world, pull) {
  pull.approve("tomas");
  await world.settle();
  await world.command(pull, "mira", "apply");
}

story("a state that is deleted after a killed update is blocked", withDashboard(), async (world) => {
  await deploy(world);
  const pull = await approved(world, server("app", "large"));
  pull.say("mira", "planlock apply");
  await settleWith(world, "dies in an apply");
  world.cloud.locks.clear();
  world.cloud.states.delete("app");
  await world.command(pull, "mira", "plan");
  await applyAgain(world, pull);
  expect([servers(world), alarmsIn(world).length]).toEqual([1, 1]);
});

story("a rebuilt ledger keeps the block on an emptied state", withDashboard(), async (world) => {
  await deploy(world);
  empty(world);
  const pull = await approved(world, extra("app"));
  await rebuild(world, pull);
  await applyAgain(world, pull);
  expect(servers(world)).toBe(1);
});

story("a restore over an emptied state warns of what the last apply replaced", withDashboard(), async (world) => {
  await deploy(world);
  await landed(world, db("1"), "apply");
  const pull = await landed(world, db("2"), "apply");
  empty(world);
  await world.checkDrift();
  const [from] = /--from \w+/.exec(await world.command(pull, "mira", "restore app"));
  expect(await world.command(pull, "mira", `restore app ${from}`)).toMatch("also lacks `terraform_data.db`");
});

story("an empty plan of an emptied state does not pass once the state is put back", withDashboard(), async (world) => {
  await deploy(world);
  await landed(world, extra("app"), "apply");
  const good = world.cloud.state("app");
  empty(world);
  const pull = await approved(world, { "app/server.tf": null, "app/a.tf": null });
  world.cloud.states.set("app", good);
  await world.checkDrift();
  await world.sweep();
  expect(pull.gate.state).not.toBe("success");
});

story("a green gate does not outlast an outside write that a check has found", withDashboard(), async (world) => {
  await deploy(world);
  const pull = await approved(world, { "app/notes.tf": "# touched\n" });
  addRogue(world);
  await world.checkDrift();
  await world.sweep();
  expect([alarmsIn(world).length, pull.gate.state]).toEqual([1, "pending"]);
});

story("a rename that was never merged does not rename the record", withDashboard(), async (world) => {
  await deploy(world);
  const pull = await approved(world, MOVE);
  addRogue(world);
  await world.command(pull, "mira", "plan");
  pull.close("mira");
  await world.sweep();
  expect([rowsIn(world).map((row) => row.stack), dashboardIn(world).includes("`moved`")]).toEqual([
    ["app", "app"],
    false,
  ]);
});

story("both commands that are advised for a renamed stack work", withDashboard(), async (world) => {
  await deploy(world);
  await landed(world, server("app", "large"), "apply");
  empty(world);
  const pull = await approved(world, MOVE);
  expect(pull.comment).toContain("planlock restore moved");
  expect(await world.command(pull, "mira", "restore moved")).toContain("--approve");
  expect(await world.command(pull, "maya", "accept moved --reason known")).toContain("is accepted");
});

story(
  "the restore that is advised for a merged deletion works",
  withDashboard({ mode: "after-merge" }),
  async (world) => {
    await deploy(world, "");
    await landed(world, server("app", "large"));
    const pull = await approved(world, without(serverStack("app")), "destroy app");
    empty(world);
    pull.merge("mira");
    await world.settle();
    expect(alarmsIn(world)[0].body).toContain("planlock restore app");
    expect(await world.command(alarmsIn(world)[0], "mira", "restore app")).toContain("--approve");
  },
);

story("a rollback of a new stack names a commit that can be fetched", withDashboard(), async (world) => {
  await deploy(world);
  const pull = await approved(world, serverStack("net"));
  await world.command(pull, "mira", "apply");
  await world.command(pull, "mira", "rollback");
  expect(rowsIn(world).filter(({ commit }) => !world.hub.repository.commits.has(commit))).toEqual([]);
});

story("a backup that is pushed by hand after a rotation raises no alarm", withDashboard(), async (world) => {
  await deploy(world);
  const backup = world.cloud.state("app");
  await landed(world, server("app", "large"), "apply");
  const next = Buffer.alloc(32, 7).toString("base64");
  for (const key of [`${next}\n${world.key}`, next]) {
    world.key = key;
    await world.checkDrift();
  }
  world.cloud.states.set("app", { ...backup, serial: backup.serial + 1 });
  await world.checkDrift();
  expect(alarmsIn(world).length).toBe(0);
});

story("copying a state to its new backend, as advised, raises no alarm", withDashboard(), async (world) => {
  await deploy(world);
  const pull = await approved(world, stack("app", "new"));
  world.cloud.states.set("new", world.cloud.state("app"));
  await world.command(pull, "mira", "plan");
  expect(alarmsIn(world).length).toBe(0);
});

story("the history and the dashboard tell dev's workflow from prod's", twoWorkflows, async (world) => {
  await world.sweep();
  await landed(world, server("app", "small"), "apply");
  expect(
    rowsIn(world)
      .map(({ scope }) => scope)
      .sort(),
  ).toEqual(["dev.yml for app", "prod.yml for app"]);
  expect(dashboardIn(world)).toContain("| `app` (prod.yml for app) |");
});
